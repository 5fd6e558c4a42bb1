# An entry for the $defs of the JSON Schema.
kernel:
  anyOf:
    - $ref: "#/$defs/kernel_name"
    - type: object
      additionalProperties: false
      properties:
        type: {$ref: "#/$defs/kernel_name"}
        inputs: {type: array, items: {type: [integer, string]}}
        variance: &number {$ref: "#/$defs/number"}
        length: {$ref: "#/$defs/numbers"}
        smoothness: *number
        degree: &count {$ref: "#/$defs/count"}
        parts: {type: array, items: {$ref: "#/$defs/kernel"}}
