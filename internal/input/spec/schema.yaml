# The part of the JSON Schema of an experiment that no family or learner contributes.
schema:
  $schema: https://json-schema.org/draft/2020-12/schema
  title: A Settle experiment
  type: object
  required: [game]
  additionalProperties: false
  properties:
    game: {$ref: "#/$defs/game", description: "The game. Its type says which keys follow."}
    start: {$ref: "#/$defs/per_player", description: "Each player's first action, centre, random, or equilibrium."}
    reference: {$ref: "#/$defs/per_player", description: "A profile to measure distance and energy from."}
    feedback:
      description: The feedback that players receive, and how it is lost, delayed and perturbed by noise.
      anyOf:
        - $ref: "#/$defs/feedback_kind"
        - type: object
          additionalProperties: false
          properties:
            kind:
              description: What the players receive, or a list with a kind for each entry of players.
              default: full
              anyOf: [{$ref: "#/$defs/feedback_kind"}, {type: array, minItems: 1, items: {$ref: "#/$defs/feedback_kind"}}]
            loss:
              description: The probability that a player's feedback is lost. It may be a formula of the actions and the round t.
              anyOf:
                - $ref: "#/$defs/per_player"
                - type: object
                  additionalProperties: false
                  properties:
                    rate: {$ref: "#/$defs/per_player"}
                    shared: &number {$ref: "#/$defs/number"}
                    burst: {<<: *number, description: "The mean length of an outage."}
                    trace: {$ref: "#/$defs/rows", description: "A measured record: a row for each round, with 1 for lost."}
            delay:
              description: The delay in rounds.
              anyOf:
                - $ref: "#/$defs/per_player"
                - type: object
                  additionalProperties: false
                  properties:
                    law: {$ref: "#/$defs/delay_law"}
                    mean: {$ref: "#/$defs/per_player"}
                    limit: &count {$ref: "#/$defs/count"}
            noise:
              description: The standard deviation of the noise.
              anyOf:
                - $ref: "#/$defs/per_player"
                - {type: object, additionalProperties: false, properties: {law: {$ref: "#/$defs/noise_law"}, sd: {$ref: "#/$defs/per_player"}}}
    learner:
      description: A name, a mapping with type and settings, or a list with one for each entry of players. By default Settle picks one.
      anyOf: [{$ref: "#/$defs/learner"}, {type: array, minItems: 1, items: {$ref: "#/$defs/learner"}}]
    stable_rounds: {$ref: "#/$defs/count", description: "Stops a replicate when no greedy action has changed for so many rounds."}
    updates: {enum: [simultaneous, alternating], description: "alternating lets each player learn against the earlier ones' new strategies."}
    rounds: {<<: *count, description: "The maximum number of rounds."}
    until: {<<: *number, exclusiveMinimum: 0, description: "Each replicate stops when its gap is this small."}
    replicates: {<<: *count, default: 1, description: "How many times to play, independently."}
    seed: {type: [integer, string], minimum: 0, default: 1, description: "Decides every random draw."}
    record: {enum: [sampled, exact], description: "exact adds up payoff and regret in every round; sampled may sample long runs."}
    iterates:
      description: Writes the strategies after every so many rounds to iterates.npy.
      anyOf: [{$ref: "#/$defs/count"}, {type: object, additionalProperties: false, properties: {every: {<<: *count, default: 1}}}]
    efficiency: {enum: [auto, true, false, "yes", "no"], description: "Whether to compute the social optimum. auto does if that costs little."}
    design:
      description: What settle design chooses, and what it improves.
      type: object
      additionalProperties: false
      properties:
        choose: {type: object, description: "Keys such as game.params.tax, each with [low, high] or {range, whole}."}
        maximise: &objective {type: string, description: "A metric, or a formula of the metrics or of the actions."}
        minimise: *objective
        maximize: *objective
        minimize: *objective
        trials: {<<: *count, description: "The maximum number of runs. By default 60 for each key."}
    sweep: {$ref: "#/$defs/sweep", description: "Keys such as feedback.loss, each with its values. Keys with commas between them change together."}
    figures:
      description: Figures for the page, each also written as SVG, PDF and CSV.
      anyOf: [{$ref: "#/$defs/figure"}, {type: array, items: {$ref: "#/$defs/figure"}}]
  $defs:
    number: {type: [number, string], description: "A number, or a formula."}
    count: {type: [integer, string], minimum: 1}
    flag: {enum: [true, false, "yes", "no"]}
    name: {type: [string, number, boolean]}
    file: {type: string, description: "A path from the experiment's directory, or the file's text as a block."}
    numbers: {type: [number, string, array], items: {$ref: "#/$defs/numbers"}}
    rows: {type: [string, array], items: {$ref: "#/$defs/numbers"}}
    interval: {type: array, minItems: 2, maxItems: 2, items: *number}
    formulas: {type: [string, array], items: *number}
    per_player:
      type: [number, string, array, object]
      items: {$ref: "#/$defs/numbers"}
      additionalProperties: false
      properties: {from: *number, to: *number, file: {$ref: "#/$defs/rows"}}
    sweep:
      type: object
      additionalProperties:
        anyOf:
          - {type: array, minItems: 1}
          - {type: object, required: [from, to, count], additionalProperties: false, properties: {from: *number, to: *number, count: *count, scale: {enum: [linear, log]}}}
          - $ref: "#/$defs/sweep"
    learner: {anyOf: [{$ref: "#/$defs/learner_name"}, {$ref: "#/$defs/learner_mapping"}]}
    schedule:
      type: [number, string, object]
      examples: [adaptive, 0.1, "1 / (t * log(t + 1))", {initial: 0.5, decay: 0.6}]
      additionalProperties: false
      properties: {initial: *number, decay: {<<: *number, description: "The value in round n is initial × n^-decay."}}

# The keys of a figure that take more than a text.
figures:
  metric: {type: [string, array], items: {type: string}}
  where: {type: object}
  fit: {anyOf: [{$ref: "#/$defs/flag"}, {$ref: "#/$defs/interval"}]}
  reference: {$ref: "#/$defs/numbers"}
  statistic: {enum: [median, mean]}
  palette: {type: [string, array], items: {type: string, pattern: "^#[0-9a-fA-F]{6}$"}}
  x_scale: {enum: [linear, log]}
  y_scale: {enum: [linear, log]}
  colour_scale: {enum: [linear, log]}
  x_range: {$ref: "#/$defs/interval"}
  y_range: {$ref: "#/$defs/interval"}
  colour_range: {$ref: "#/$defs/interval"}
