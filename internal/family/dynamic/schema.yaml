# The JSON Schema of game.state.
type: object
additionalProperties:
  type: object
  additionalProperties: false
  properties: {range: {$ref: "#/$defs/interval"}, size: &count {$ref: "#/$defs/count"}, start: &number {$ref: "#/$defs/number"}, next: *number, known: {$ref: "#/$defs/name"}}
