# Entries for the $defs of the JSON Schema. The dynamic and external families refer to them too.
params:
  type: object
  additionalProperties:
    anyOf:
      - $ref: "#/$defs/per_player"
      - $ref: "#/$defs/draw"
      - $ref: "#/$defs/discrete"
      - {type: object, additionalProperties: false, properties: {series: {$ref: "#/$defs/rows", description: "A row for each round."}}}
discrete:
  type: object
  additionalProperties: false
  properties:
    values: {$ref: "#/$defs/numbers"}
    points: {type: array, description: "Another name for values."}
    probabilities: {$ref: "#/$defs/numbers", description: "One for each value. They are equal by default."}
action:
  type: [array, object]
  minItems: 2
  maxItems: 2
  additionalProperties: false
  properties:
    range: {$ref: "#/$defs/interval"}
    size: {<<: &count {$ref: "#/$defs/count"}, description: "Makes a vector."}
    total: {anyOf: [&number {$ref: "#/$defs/number"}, {$ref: "#/$defs/interval"}], description: "The sum of the components, or its bounds."}
    radius: {<<: *number, description: "Makes a ball."}
    points: {$ref: "#/$defs/numbers", description: "Makes a grid: how many points, or a list of them."}
player:
  type: object
  additionalProperties: false
  properties:
    name: {$ref: "#/$defs/name"}
    count: {<<: *count, description: "Makes a family of so many players."}
    table: {$ref: "#/$defs/file", description: "Makes a family: a row for each player, and a column for each parameter."}
    params: {$ref: "#/$defs/params", description: "Each member's own parameters."}
    private:
      description: "The random values that the player sees before it acts."
      type: object
      additionalProperties: {anyOf: [{$ref: "#/$defs/draw"}, {$ref: "#/$defs/discrete"}, {type: array}]}
    actions: {type: object, additionalProperties: {$ref: "#/$defs/action"}, description: "Each action's name, with its range or a mapping."}
    reward: {<<: *number, description: "The formula that the player maximises."}
    cost: {<<: *number, description: "The formula that the player minimises."}
    constraints: {$ref: "#/$defs/formulas", description: "The player's own constraints."}
    network:
      description: Who is whose neighbour, as an edge list or a matrix.
      type: [string, array, object]
      additionalProperties: false
      properties:
        edges: {type: [string, array]}
        first: {type: [integer, string], description: "The number of the first player."}
        undirected: &flag {$ref: "#/$defs/flag"}
        matrix: {$ref: "#/$defs/rows"}
        diagonal: {type: string, description: "The name of the parameter that the diagonal becomes."}
