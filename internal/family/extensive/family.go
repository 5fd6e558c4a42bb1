// Package extensive connects game trees to experiment files and commands.
package extensive

import (
	"context"

	"example.com/settle.git/game"
	"example.com/settle.git/game/extensive"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/family"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve/tree"
)

// Descriptor describes the family game.type: extensive.
var Descriptor = family.Descriptor{
	Name: "extensive",
	Keys: []spec.Key{
		{Name: "file", Type: "file", Description: "A Gambit .efg file."},
		{Name: "builtin", Description: "A built-in tree, in place of a file.", Schema: "enum: [kuhn, leduc, signalling]"},
		{Name: "players", Type: "count", Description: "The number of players of Kuhn poker."},
		{Name: "prior", Type: "number", Description: "The probability of the strong type in the signalling game."},
	},
	Read:         readGame,
	DetectFile:   detectTreeFile,
	Recommend:    recommendLearner,
	Analyze:      analyzeTree,
	AuditProfile: auditProfile,
	Solve:        spec.NewSolver(tree.Solve),
	BuildTable:   buildNormalForm,
	Figures:      figureBuilders,
	Tables:       tableStyles,
	Metrics:      metricDefinitions,
}

func detectTreeFile(path string) map[string]string {
	if source.Extension(path) != ".efg" {
		return nil
	}
	return map[string]string{"file": path}
}

func readGame(section spec.Node) game.Game {
	if section.Get("file").IsSet() == section.Get("builtin").IsSet() {
		section.Failf("give either file, a Gambit .efg file, or builtin, which is kuhn, leduc or signalling")
		return nil
	}
	var g *extensive.Game
	var err error
	name := ""
	if section.Get("builtin").IsSet() {
		name = spec.ReadEnum(section.Get("builtin"), "kuhn", "leduc", "signalling")
	}
	for _, setting := range [][2]string{{"players", "kuhn"}, {"prior", "signalling"}} {
		if n := section.Get(setting[0]); n.IsSet() && name != setting[1] {
			n.Failf("applies only to builtin: %s", setting[1])
		}
	}
	switch name {
	case "kuhn":
		g, err = extensive.NewKuhnPoker(section.GetOrDefault("players", "2").Integer(2, extensive.MaxKuhnPlayers))
	case "leduc":
		g, err = extensive.NewLeducPoker()
	case "signalling":
		g, err = extensive.NewSignallingGame(section.GetOrDefault("prior", "0.9").Number())
	default:
		g = spec.ParseFile(section.Get("file"), extensive.Read)
	}
	if section.RecordError(spec.PrefixErrorKey(err)); section.HasFailed() {
		return nil
	}
	section.AddNotices(g.Notices)
	return g
}

func buildNormalForm(ctx context.Context, g game.Game) (*finite.Table, error) {
	gameTree, ok := g.(*extensive.Game)
	if !ok {
		return nil, nil
	}
	normalForm, err := gameTree.BuildNormalForm(ctx)
	if err != nil {
		return nil, err
	}
	return normalForm.Table, nil
}
