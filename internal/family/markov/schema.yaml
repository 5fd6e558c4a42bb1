# The JSON Schema of game.state.
type: object
additionalProperties:
  type: object
  additionalProperties: false
  properties:
    range: {$ref: "#/$defs/interval"}
    points: {$ref: "#/$defs/numbers", description: "How many points, or a list of them."}
    start: {$ref: "#/$defs/number", description: "By default, uniform over the points."}
    next: {$ref: "#/$defs/number", description: "A formula of the state, the actions and draws."}
