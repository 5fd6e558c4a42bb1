openapi: 3.1.0
info:
  title: Settle live learners
  version: "1"
  description: Agents that learn from feedback which may come late, twice, out of order or never. A reply is sent once its change is on disk.
security: [{token: []}]
paths:
  /v1/agents:
    get:
      operationId: list
      summary: List agents, by name
      parameters:
        - {name: after, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 100}}
      responses:
        "200": {description: A page of agents, content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}}
        default: &problem {$ref: "#/components/responses/Problem"}
  /v1/agents/{agent}:
    parameters: [&agent {name: agent, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}]
    put:
      operationId: create
      summary: Create an agent, unless it exists
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Creation"}}}}
      responses:
        "200": {description: It exists with these settings, content: &shown {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}}
        "201": {description: It is new, content: *shown}
        default: *problem
    get:
      operationId: show
      summary: Show an agent
      responses:
        "200": {description: The agent, content: *shown}
        default: *problem
    delete:
      operationId: delete
      summary: Delete an agent and its open decisions
      responses:
        "204": {description: It is gone}
        default: *problem
  /v1/agents/{agent}/decisions:
    parameters: [*agent]
    post:
      operationId: decide
      summary: Ask for a decision
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Question"}}}}
      responses:
        "200": {description: What to play, content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}}
        default: *problem
  /v1/agents/{agent}/decisions/{id}/feedback:
    parameters: [*agent, {name: id, in: path, required: true, schema: {type: string}}]
    put:
      operationId: feedback
      summary: Report the result of a decision; repeating it changes nothing
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Feedback"}}}}
      responses:
        "200": {description: It is on disk, content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}}
        default: *problem
  /v1/batch/agents:
    post:
      operationId: batch_create
      summary: Create many agents
      requestBody:
        required: true
        content: {application/json: {schema: {type: array, maxItems: 10000, items: {allOf: [{$ref: "#/components/schemas/Creation"}, {required: [agent]}]}}}}
      responses:
        "200":
          description: Each one's reply or error, in order
          content: {application/json: {schema: {type: array, items: {oneOf: [{$ref: "#/components/schemas/Agent"}, &error {$ref: "#/components/schemas/Problem"}]}}}}
        default: *problem
  /v1/batch/decisions:
    post:
      operationId: batch_decide
      summary: Ask for many decisions
      requestBody:
        required: true
        content: {application/json: {schema: {type: array, maxItems: 10000, items: {allOf: [{$ref: "#/components/schemas/Question"}, {required: [agent]}]}}}}
      responses:
        "200":
          description: Each one's reply or error, in order
          content: {application/json: {schema: {type: array, items: {oneOf: [{$ref: "#/components/schemas/Decision"}, *error]}}}}
        default: *problem
  /v1/batch/feedback:
    post:
      operationId: batch_feedback
      summary: Report on many decisions
      requestBody:
        required: true
        content: {application/json: {schema: {type: array, maxItems: 10000, items: {allOf: [{$ref: "#/components/schemas/Feedback"}, {required: [agent, id]}]}}}}
      responses:
        "200":
          description: Each one's reply or error, in order
          content: {application/json: {schema: {type: array, items: {oneOf: [{$ref: "#/components/schemas/Receipt"}, *error]}}}}
        default: *problem
  /v1/backup:
    get:
      operationId: backup
      summary: Copy all agents and open decisions, for settle serve --restore
      responses:
        "200": {description: The backup, content: {application/gzip: {}}}
        default: *problem
  /:
    get:
      operationId: status
      summary: Show the status page
      security: [{token: []}, {password: []}]
      responses:
        "200": {description: The page, content: {text/html: {}}}
        default: *problem
  /metrics:
    get:
      operationId: metrics
      summary: Read the Prometheus metrics
      responses:
        "200": {description: The metrics, content: {text/plain: {}}}
        default: *problem
  /openapi.json:
    get:
      operationId: openapi
      summary: Read this description
      responses:
        "200": {description: The description, content: {application/json: {}}}
        default: *problem
  /healthz:
    get:
      operationId: health
      summary: See whether the server is up
      security: []
      responses:
        "200": {description: It is, content: {text/plain: {}}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    password: {type: http, scheme: basic, description: The token with any user name}
  responses:
    Problem:
      description: >-
        Nothing was changed. 400 wrong request, 401 wrong token, 404 no such agent or decision, 405 wrong method, 409 other settings,
        410 too late, 413 too large, 429 a limit is reached, 507 the disk could not be written
      content: {application/json: {schema: *error}}
  schemas:
    Name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.:@-]{0,127}$"}
    Numbers:
      oneOf:
        - {type: number}
        - {type: array, items: {oneOf: [{type: number}, &vector {type: array, items: {type: number}}]}}
    Creation:
      type: object
      additionalProperties: false
      description: It has either actions or choices.
      properties:
        agent: &name {$ref: "#/components/schemas/Name"}
        actions: {type: object, description: As in a formula game, examples: [{price: [1, 5]}]}
        choices: {type: array, minItems: 1, maxItems: 1024, items: {type: [string, number]}}
        start: {description: The first strategy, oneOf: [{type: [number, string]}, *vector]}
        feedback: {oneOf: [{enum: [payoff, full, payoff-and-actions]}, {type: object}], default: payoff}
        learner: {type: [string, object], description: As in an experiment}
        seed: {type: integer, minimum: 0, description: Derived from the name by default}
        player: {type: integer, minimum: 0, default: 0}
        timeout: {type: number, minimum: 0.001, description: Seconds after which an open decision counts as lost}
        context: &size {type: integer, minimum: 0, maximum: 1024, description: How many numbers it has; by default as many as the first}
        others: *size
    Agent:
      type: object
      required: [name, learner, decisions, feedbacks, lost, open, reception, strategy, seed, player, timeout, settings]
      properties:
        name: *name
        learner: {type: string}
        decisions: {type: integer}
        feedbacks: {type: integer}
        lost: {type: integer}
        open: {type: integer}
        reception: {type: number, description: The estimated probability that feedback arrives}
        strategy: *vector
        seed: {type: integer}
        player: {type: integer}
        timeout: {type: number}
        settings: {type: object, description: With every default filled in}
    Page:
      type: object
      required: [agents]
      properties:
        agents: {type: array, items: {$ref: "#/components/schemas/Agent"}}
        next: {type: string, description: The after of the next page}
    Question:
      type: object
      additionalProperties: false
      properties:
        agent: *name
        context: &numbers {$ref: "#/components/schemas/Numbers"}
    Decision:
      type: object
      required: [id, action]
      properties:
        id: {type: string}
        action: *vector
        choice: {type: string, description: The name of the choice whose index is the action}
    Feedback:
      type: object
      additionalProperties: false
      description: It has a reward, a cost or a gradient, or says that it is lost.
      properties:
        agent: *name
        id: {type: string}
        reward: {type: number}
        cost: {type: number}
        gradient: *numbers
        others: *numbers
        lost: {type: boolean}
    Receipt:
      type: object
      required: [outcome]
      properties:
        outcome: {enum: [applied, lost, repeated, closed]}
    Problem:
      type: object
      required: [status, error]
      properties:
        status: {type: integer}
        error: {type: string}
