package catalog

import (
	"fmt"

	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/hmarl"
)

var hmarlLearner = spec.Learner{
	Name: "hmarl",
	Keys: []spec.Key{
		{Name: "model", Description: "The dynamics to plan in.", Schema: "enum: [optimistic, mean, thompson, known, none]"},
		confidenceKey,
		{Name: "iterations", Type: "count", Description: "The steps of planning in a round."},
		anchorsKey,
		stepKey,
		widthKey,
	},
	Read: readHMARL,
}

func readHMARL(n spec.Node) learn.Rule {
	const none hmarl.Model = "none"
	d := hmarl.Defaults
	readScheduleOrDefault := func(key string, fallback learn.Schedule) learn.Schedule {
		n.GetOrDefault(key, fmt.Sprintf("{initial: %g, decay: %g}", fallback.Initial, fallback.Decay))
		return readSchedule(n, key)
	}
	model := spec.ReadEnum(n.GetOrDefault("model", string(d.Model)), hmarl.Optimistic, hmarl.Mean, hmarl.Thompson, hmarl.Known, none)
	if model == none {
		return hmarl.ModelFree{Step: readScheduleOrDefault("step", hmarl.ModelFreeDefaults.Step), Width: readScheduleOrDefault("width", hmarl.ModelFreeDefaults.Width)}
	}
	rule := hmarl.Rule{
		Model: model, Confidence: n.GetOrDefault("confidence", fmt.Sprint(d.Confidence)).Number(),
		Iterations: n.GetOrDefault("iterations", fmt.Sprint(d.Iterations)).Integer(1, hmarl.MaxIterations),
		Anchors:    n.GetOrDefault("anchors", fmt.Sprint(d.Anchors)).Integer(1, hmarl.MaxAnchors),
		Step:       readScheduleOrDefault("step", d.Step), Width: readScheduleOrDefault("width", d.Width),
	}
	if rule.Confidence <= 0 {
		n.Get("confidence").Failf("must be positive; to plan without optimism, set model to mean")
	}
	return rule
}
