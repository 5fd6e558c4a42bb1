package spec

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/input/source"
)

// MaxAgentSize is the maximum dimension of a live agent's action, and its maximum number of choices.
const MaxAgentSize = 1024

// ReadAgent parses the JSON settings of a live agent into an experiment for package live. complete is the canonical
// JSON of the settings with every default added, independent of the order of their keys.
func (c *Catalog) ReadAgent(settings []byte) (e settle.Experiment, complete []byte, err error) {
	return c.readAgent(settings, true)
}

// CompleteFormat1Agent returns the canonical settings as format 1 stored them, without forgetting in the default
// learner.
func (c *Catalog) CompleteFormat1Agent(settings []byte) (complete []byte, err error) {
	_, complete, err = c.readAgent(settings, false)
	return complete, err
}

func (c *Catalog) readAgent(settings []byte, forgetsByDefault bool) (e settle.Experiment, complete []byte, err error) {
	d := &Document{Catalog: c, file: "settings", flags: map[*yaml.Node]string{}, cache: &gameCache{}} // files is nil: a request must not read local files
	if d.tree, err = d.parseText(string(settings)); err != nil {
		return e, nil, err
	}
	d.lines = nil // errors quote no line, since the caller has no file
	if d.Formulas, err = formula.New(formula.Spec{}); err != nil {
		return e, nil, err
	}
	root := d.Root()
	root.AllowKeys("actions", "choices", "start", "feedback", "learner")
	e.Game = readAgentSet(root)
	if d.Game = e.Game; root.HasFailed() {
		return e, nil, d.err
	}
	if start := root.GetOrDefault("start", "centre"); start.IsList() && len(start.Items()) > 0 && !start.Items()[0].IsList() {
		e.Start = game.Rows([][]float64{start.Numbers()})
	} else if !start.HasText("centre") && !start.HasText("center") {
		e.Start = readPerPlayer(start)
	}
	channel := root.GetOrDefault("feedback", "{}").ExpandShorthand("kind")
	channel.GetOrDefault("kind", "payoff")
	e.Feedback = d.readFeedback(channel)
	learner := root.GetOrDefault("learner", "{}")
	learner.resolveLearnerType()
	if !game.HasFiniteActionSets(e.Game.Groups()) { // there is no game to analyse
		learner.GetOrDefault("type", GetBaselineLearner(e.Feedback).Learner)
	} else if forgetsByDefault && learner.IsMapping() && !learner.Get("type").IsSet() && !learner.Get("step").IsSet() {
		// Live payoffs are non-stationary. A learner with a type or a step keeps the defaults of an experiment.
		if name := learner.GetOrDefault("type", d.RecommendLearner(context.Background(), e).Learner).Text(); c.FindLearner(name).HasKey("forgetting") {
			learner.GetOrDefault("forgetting", "adaptive")
		}
	}
	if e.Learners = d.readLearners(context.Background(), learner, e); root.HasFailed() {
		return e, nil, d.err
	}
	complete, err = json.Marshal(canonicalNode{node: d.tree}, jsonopt.Exact)
	return e, complete, err
}

// opaqueGame exposes only the action sets of a game. It hides the placeholder payoffs, so that no recommendation
// depends on them.
type opaqueGame struct{ game.Game }

func readAgentSet(root Node) game.Game {
	var g game.Game
	switch actions, choices := root.Get("actions"), root.Get("choices"); {
	case actions.IsSet() == choices.IsSet():
		root.RecordError(game.NewInputError("", `an agent needs either actions, such as {"price": [0, 1]}, or choices, such as ["a", "b"]`))
	case choices.IsSet():
		g = readAgentChoices(choices)
	default:
		player := formula.Player{Name: NewLocatedFormula("agent", actions), Reward: formula.Of("0")}
		keys, values := actions.Entries()
		for i, key := range keys {
			player.Actions = append(player.Actions, ReadAction(key, values[i]))
		}
		if !root.HasFailed() {
			var err error
			g, err = formula.New(formula.Spec{Players: []formula.Player{player}})
			root.RecordError(err)
		}
	}
	if !root.HasFailed() && g.Groups()[0].ComponentCount() > MaxAgentSize {
		root.RecordError(game.NewInputError("", "the agent has %d numbers or choices, and the limit is %d", g.Groups()[0].ComponentCount(), MaxAgentSize))
	}
	return opaqueGame{g}
}

func readAgentChoices(n Node) game.Game {
	names, seen := ReadTexts(n), map[string]bool{}
	for _, name := range names {
		if name == "" || seen[name] {
			n.Failf("the name %s is empty, or given twice", source.QuoteTruncated(name))
		}
		seen[name] = true
	}
	if !n.Require(len(names) > 0, "a list of names") {
		return nil
	}
	t, err := finite.NewTable([]int{len(names)}, [][]float64{make([]float64, len(names))})
	if n.RecordError(err) {
		n.RecordError(t.SetNames([]string{"agent"}, [][]string{names}))
	}
	return t
}

// A canonicalNode is marshalled with the keys of its mappings sorted, unless their order has a meaning.
type canonicalNode struct {
	node      *yaml.Node
	isOrdered bool
}

// MarshalJSONTo implements [json.MarshalerTo].
func (c canonicalNode) MarshalJSONTo(encoder *jsontext.Encoder) error {
	y := c.node
	switch y.Kind {
	case yaml.MappingNode:
		pairs := slices.Collect(slices.Chunk(y.Content, 2))
		if !c.isOrdered {
			slices.SortFunc(pairs, func(a, b []*yaml.Node) int { return strings.Compare(a[0].Value, b[0].Value) })
		}
		err := encoder.WriteToken(jsontext.BeginObject)
		for _, pair := range pairs {
			key := pair[0].Value
			err = cmp.Or(err, encoder.WriteToken(jsontext.String(key)), canonicalNode{pair[1], key == "actions" || isAssignmentBlock(y, key)}.MarshalJSONTo(encoder))
		}
		return cmp.Or(err, encoder.WriteToken(jsontext.EndObject))
	case yaml.SequenceNode:
		items := make([]canonicalNode, len(y.Content))
		for i, item := range y.Content {
			items[i].node = item
		}
		return json.MarshalEncode(encoder, items)
	}
	if value := jsontext.Value(y.Value); y.ShortTag() != "!!str" && value.IsValid() {
		return encoder.WriteValue(value)
	}
	return encoder.WriteToken(jsontext.String(y.Value))
}
