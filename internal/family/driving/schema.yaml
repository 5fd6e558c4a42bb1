# The JSON Schema of game.scenario.
anyOf:
  - enum: [merge, overtake]
  - type: object
    additionalProperties: false
    properties:
      lanes: &count {$ref: "#/$defs/count"}
      goal: &number {$ref: "#/$defs/number"}
      seconds: *number
      step: *number
      heedless: &flag {$ref: "#/$defs/flag"}
      closed: {type: array, items: {type: object, additionalProperties: false, properties: {lane: *count, from: *number, to: *number}}}
      penalties: {type: object, additionalProperties: false, properties: {collision: *number, closeness: *number, off_lane: *number}}
      cars:
        type: array
        items:
          type: object
          additionalProperties: false
          properties:
            <<: &start {lane: *count, at: {$ref: "#/$defs/numbers"}, speed: {$ref: "#/$defs/numbers"}}
            name: {$ref: "#/$defs/name"}
            top_speed: *number
      human:
        type: object
        additionalProperties: false
        properties: {<<: *start, wants: *number, hurry: *number, hurry_distance: *number, headway: *number, courtesy: *number, noise: *number}
