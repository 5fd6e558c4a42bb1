package catalog

import (
	"encoding/json/v2"

	"example.com/settle.git/external"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
)

var externalLearner = spec.Learner{
	Name: "external",
	Keys: []spec.Key{
		{Name: "answer", Description: "Which play the gap is measured at.", Schema: "enum: [last, average]"},
		{Name: "settings", Description: "Passed to the program unchanged."},
	},
	Read: readExternalLearner,
}

func readExternalLearner(n spec.Node) learn.Rule {
	rule := external.Rule{
		ObservesActions: n.Document().Root().Get("feedback").Get("kind").HasText(string(feedback.PayoffAndActions)) && game.HasFiniteActionSets(n.Document().Game.Groups()),
		ReportsAverage:  spec.ReadEnum(n.GetOrDefault("answer", "last"), "last", "average") == "average",
	}
	if settings := n.Get("settings"); settings.IsSet() {
		var value any
		var text []byte
		err := settings.Decode(&value)
		if err == nil {
			text, err = json.Marshal(value, jsonopt.Exact)
		}
		if rule.Settings = string(text); err != nil {
			settings.Failf("cannot be written as JSON: %v", err)
		}
	}
	return rule
}
