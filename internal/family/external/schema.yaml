# The JSON Schema of game.players.
type: array
minItems: 1
items:
  type: object
  additionalProperties: false
  properties:
    name: {$ref: "#/$defs/player/properties/name"}
    count: {$ref: "#/$defs/player/properties/count"}
    table: {$ref: "#/$defs/player/properties/table"}
    params: {$ref: "#/$defs/player/properties/params"}
    actions: {$ref: "#/$defs/player/properties/actions"}
    choices: {type: array}
    reward: {$ref: "#/$defs/number"}
    cost: {$ref: "#/$defs/number"}
