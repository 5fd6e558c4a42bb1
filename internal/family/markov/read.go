package markov

import (
	"io"
	"os"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/input/table"
)

var markovHeader = lazyregexp.New(`(?im)(^|[,;|\t"])\s*(to[_ -]?state\s*([,;|\t"]|$)|(phi|u)_)`)

// detectMarkovFile distinguishes a Markov game's table from a payoff matrix by its header.
func detectMarkovFile(path string) map[string]string {
	const maxHeaderBytes = 16 << 10
	var header string
	switch source.Extension(path) {
	case ".csv", ".tsv":
		if file, err := os.Open(path); err == nil { // the reader of the complete file reports any error
			defer file.Close()
			data, _ := io.ReadAll(io.LimitReader(file, maxHeaderBytes))
			header = source.DecodeText(data)
		}
	case ".xlsx", ".xlsm":
		data, _ := source.Read(path)
		if sheet, err := table.Parse(path, data); err == nil {
			if columns, err := sheet.ReadColumns(); err == nil {
				header = strings.Join(columns.Names(), ",")
			}
		}
	}
	if markovHeader().MatchString(header) && strings.Contains(strings.ToLower(header), "state") {
		return map[string]string{"file": path}
	}
	return nil
}

// readSource reads the states and outcomes from game.file, game.stage or formulas. The model is nil unless
// they are formulas.
func readSource(section spec.Node) (s markov.Spec, model *formula.MarkovModel) {
	memory := 0
	if n := section.Get("memory"); n.IsSet() {
		memory = n.Integer(0, markov.MaxMemory)
	}
	keys := slices.DeleteFunc([]string{"file", "stage", "players"}, func(key string) bool { return !section.Get(key).IsSet() })
	switch {
	case len(keys) != 1:
		section.Failf("a Markov game needs exactly one of file (a table), players (formulas) and stage (a finite game to repeat)")
	case keys[0] == "players":
		return readFormulas(section, memory)
	case section.Get("state").IsSet() || section.Get("params").IsSet():
		section.Failf("state and params belong to a game that has players, and not %s", keys[0])
	case keys[0] == "stage":
		s = readStageGame(section.Get("stage"))
	default:
		read := markov.Read
		if section.Get("constraints").IsSet() || section.Get("metrics").IsSet() {
			read = markov.ReadWithQuantities
		}
		s = spec.ParseFile(section.Get("file"), read)
		section.AddNotices(s.Notices)
	}
	s.Memory = memory
	return s, nil
}

func readGame(section spec.Node) game.Game {
	s, model := readSource(section)
	readOptionalInteger := func(key string, maximum int) int {
		if !section.Get(key).IsSet() {
			return 0
		}
		return section.Get(key).Integer(1, maximum)
	}
	s.Horizon = readOptionalInteger("horizon", markov.MaxEntries)
	s.Episodes, s.Steps = readOptionalInteger("episodes", markov.MaxTransitions), readOptionalInteger("steps", markov.MaxTransitions)
	if continuing := section.Get("continuing"); continuing.IsSet() {
		s.Continuing = continuing.Bool()
	}
	if benchmarks := section.Get("benchmarks"); benchmarks.IsSet() {
		benchmarks.AllowKeys("competitive", "collusive")
		s.Benchmarks = &markov.Benchmarks{Competitive: benchmarks.Get("competitive").Number(), Collusive: benchmarks.Get("collusive").Number()}
	}
	switch discount := section.Get("discount"); {
	case discount.IsSet():
		s.Discounts = discount.Numbers()
	case s.Discounts == nil && s.Horizon > 0:
		s.Discounts = section.GetOrDefault("discount", "1").Numbers()
	case s.Discounts == nil && !section.Get("file").IsSet():
		section.Failf("set game.discount or game.horizon")
	case s.Discounts == nil:
		section.Failf("the table has no row of discounts, whose state is delta; add one, or set game.discount or game.horizon")
	}
	if section.HasFailed() {
		return nil
	}
	if len(s.Discounts) == 1 {
		s.Discounts = slices.Repeat(s.Discounts, len(s.Players))
	}
	g, err := markov.New(s)
	if !section.RecordError(spec.PrefixErrorKey(err)) {
		return nil
	}
	return applyConstraints(section, applyMetrics(section, g, s, model), s, model)
}
