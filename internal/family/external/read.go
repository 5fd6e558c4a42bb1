package external

import (
	"encoding/json/v2"
	"fmt"
	"slices"
	"strconv"
	"time"

	"example.com/settle.git/external"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/base/jsonopt"
	dynamicfamily "example.com/settle.git/internal/family/dynamic"
	formulafamily "example.com/settle.git/internal/family/formula"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
)

func readGame(section spec.Node) game.Game {
	const maxProbes = 1_000_000
	feedbackKind := section.Document().Root().GetOrDefault("feedback", "{}").ExpandShorthand("kind")
	g := external.Game{SendsSeeds: section.GetOrDefault("seeds", "false").Bool()}
	if n := section.Get("timeout"); n.IsSet() {
		const minSeconds, maxSeconds = 1e-6, 1e6
		seconds := n.Number()
		if g.Timeout = time.Duration(seconds * float64(time.Second)); !(seconds >= minSeconds && seconds <= maxSeconds) {
			n.Failf("must be a number of seconds, from %g to %g", minSeconds, maxSeconds)
		}
	}
	if section.Get("state").IsSet() || section.Get("horizon").IsSet() {
		feedbackKind.GetOrDefault("kind", string(feedback.PayoffAndActions))
		return readDynamicGame(section, g)
	}
	feedbackKind.GetOrDefault("kind", string(feedback.Payoff))
	g.ProbeCount = section.GetOrDefault("probes", "0").Integer(0, maxProbes)
	g.BaseGame, g.Choices = readPlaceholderGame(section)
	g.Params = formatParams(section)
	if n := section.Get("context"); n.IsSet() {
		g.ContextSize = n.Integer(1, formula.MaxVectorSize)
	}
	if n := section.Get("episodes"); n.IsSet() {
		g.Episodes = readEpisodes(n, g.Choices)
	}
	if section.HasFailed() || !section.RecordError(g.Validate()) {
		return nil
	}
	return g
}

// readDynamicGame reads a dynamic game whose next states come from the program.
func readDynamicGame(section spec.Node, settings external.Game) game.Game {
	section.AllowKeys("type", "params", "horizon", "state", "players", "timeout", "seeds")
	environment := dynamicfamily.ReadEnvironment(section, func(name, n spec.Node) formula.StateVariable {
		n.Require(n.IsMapping(), "a mapping with range and start")
		n.AllowKeys("range", "size", "start", "known")
		v := formula.StateVariable{Name: name.Formula(), Size: n.Get("size").Formula(), Start: spec.RequireFormula(n.Get("start")), Known: n.Get("known").Formula()}
		v.Next = formula.Of("0 * " + v.Name.Source) // never evaluated; it differs from Known, so the dynamics count as unknown
		v.Low, v.High = spec.ReadInterval(n.Get("range"))
		return v
	})
	if environment == nil {
		return nil
	}
	settings.Params = formatParams(section)
	g, err := external.NewDynamic(environment, settings)
	section.RecordError(err)
	return g
}

// formatParams returns the game's scalar parameters as a JSON object, or "" if there are none.
func formatParams(section spec.Node) string {
	numbers := map[string]float64{}
	keys, _ := section.Get("params").Entries()
	for i := 0; i < len(keys) && !section.HasFailed(); i++ {
		if x, err := section.Document().Formulas.EvaluateNumber(keys[i].Formula()); err == nil {
			numbers[keys[i].Text()] = x
		}
	}
	text, err := json.Marshal(numbers, jsonopt.Exact)
	if !section.RecordError(err) || len(numbers) == 0 {
		return ""
	}
	return string(text)
}

// readPlaceholderGame reads the players as a formula game with zero rewards, and returns the names of their choices.
func readPlaceholderGame(section spec.Node) (game.Game, [][]string) {
	s := formula.Spec{Params: formulafamily.ReadParams(section.Get("params")), Seed: section.Document().Seed}
	players := section.Get("players")
	players.Require(players.IsList() && players.Len() > 0, "a list of players")
	var choices [][]string
	onGrid := false
	for i, n := range players.Items() {
		n.Require(n.IsMapping(), "a mapping with actions or choices")
		if n.AllowKeys("name", "count", "table", "params", "actions", "choices"); n.Get("actions").IsSet() == n.Get("choices").IsSet() {
			n.Failf("needs either actions or choices")
		}
		p := formulafamily.ReadPlayerEntry(n, i)
		p.Reward = formula.Of("0")
		onGrid = onGrid || slices.ContainsFunc(p.Actions, func(a formula.Action) bool { return a.Points.Source != "" })
		s.Players, choices = append(s.Players, p), append(choices, readChoices(n.Get("choices")))
	}
	if section.HasFailed() {
		return nil, nil
	}
	for i, names := range choices {
		choicesNode := players.Items()[i].Get("choices")
		placeholder := formula.Action{Name: spec.NewLocatedFormula(fmt.Sprint("choice", i+1), choicesNode), Low: formula.Of("0"), High: formula.Of(strconv.Itoa(len(names) - 1))}
		if count := spec.NewLocatedFormula(strconv.Itoa(len(names)), choicesNode); onGrid {
			placeholder.Points = count
		} else {
			placeholder.Size = count
		}
		if names != nil {
			s.Players[i].Actions = []formula.Action{placeholder}
		}
	}
	placeholderGame, err := formula.New(s)
	if section.RecordError(err) {
		section.Document().Formulas, err = formula.New(formula.Spec{Params: s.Params, Seed: s.Seed})
		section.RecordError(err)
	}
	return placeholderGame, choices
}

func readChoices(n spec.Node) (names []string) {
	if !n.IsSet() || !n.Require(n.IsList() && n.Len() > 1, "a list of two or more names") {
		return nil
	} else if n.Len() > formula.MaxChoices {
		n.Failf("has more than the limit of %d", formula.MaxChoices)
		return nil
	}
	for _, item := range n.Items() {
		if slices.Contains(names, item.Text()) {
			item.Failf("%s is given twice", source.QuoteTruncated(item.Text()))
		}
		names = append(names, item.Text())
	}
	return names
}

func readEpisodes(n spec.Node, choices [][]string) *external.Episodes {
	const maxSteps, maxEntries = 100_000, 1 << 20
	n.ExpandShorthand("states").AllowKeys("states", "steps", "discount")
	e := &external.Episodes{StateCount: n.Get("states").Integer(1, maxEntries), StepsPerRound: n.GetOrDefault("steps", "100").Integer(1, maxSteps), Discount: n.GetOrDefault("discount", "0.9").Number()}
	if !(e.Discount >= 0 && e.Discount < 1) {
		n.Get("discount").Failf("must be at least 0 and below 1")
	}
	if entries := e.StateCount * len(slices.Concat(choices...)); entries > maxEntries {
		n.Get("states").Failf("the policies have %d probabilities in total, and the limit is %d", entries, maxEntries)
	}
	return e
}
