package finite

import (
	"context"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix"
)

// payoffsSchema is that of game.payoffs: a table, or the law of a random one.
const payoffsSchema = `
anyOf:
  - {$ref: "#/$defs/rows"}
  - type: object
    required: [law, size]
    additionalProperties: false
    properties:
      law: {enum: [uniform, gaussian, normal]}
      size: {type: array, minItems: 1, items: {$ref: "#/$defs/count"}, description: "Each player's number of choices."}
      structure: {enum: [independent, zero-sum, common]}
      every: {enum: [replicate, once]}
      low: {$ref: "#/$defs/number"}
      high: {$ref: "#/$defs/number"}
      mean: {$ref: "#/$defs/number"}
      sd: {$ref: "#/$defs/number"}`

// readRandomPayoffs reads the law of random payoffs. It returns the first replicate's table, and the random game unless the
// payoffs are drawn once. Both are nil after an error.
func readRandomPayoffs(n spec.Node) (*finite.Table, *finite.Random) {
	law := finite.PayoffLaw{IsGaussian: spec.ReadEnum(n.Get("law"), "uniform", "gaussian", "normal") != "uniform"}
	if law.IsGaussian {
		n.AllowKeys("law", "size", "structure", "every", "mean", "sd")
		law.Location, law.Scale = n.GetOrDefault("mean", "0").Number(), n.GetOrDefault("sd", "1").Number()
	} else {
		n.AllowKeys("law", "size", "structure", "every", "low", "high")
		law.Location = n.GetOrDefault("low", "0").Number()
		law.Scale = n.GetOrDefault("high", "1").Number() - law.Location
	}
	law.Structure = spec.ReadEnum(n.GetOrDefault("structure", string(finite.Independent)), finite.Independent, finite.ZeroSum, finite.Common)
	isDrawnOnce := spec.ReadEnum(n.GetOrDefault("every", "replicate"), "replicate", "once") == "once"
	size := n.Get("size")
	size.Require(size.IsList() && size.Len() > 0, "a list of each player's number of choices, such as [3, 3]")
	var sizes []int
	for _, item := range size.Items() {
		sizes = append(sizes, item.Integer(1, finite.MaxPayoffs))
	}
	if n.HasFailed() {
		return nil, nil
	}
	random, err := finite.NewRandom(sizes, law, n.Document().Seed)
	switch {
	case !n.RecordError(spec.PrefixErrorKey(err)):
		return nil, nil
	case isDrawnOnce:
		return random.First, nil
	}
	return random.First, random
}

// findTable returns the table of g, which is the first replicate's if it is random. It returns nil for another family.
func findTable(g game.Game) *finite.Table {
	if random, ok := g.(*finite.Random); ok {
		return random.First
	}
	t, _ := g.(*finite.Table)
	return t
}

func solveGame(ctx context.Context, g game.Game, options solve.Options) (*solve.Solution, error) {
	if t := findTable(g); t != nil {
		return matrix.Solve(ctx, t, options)
	}
	return nil, nil
}
