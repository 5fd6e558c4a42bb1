package catalog

import (
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
)

// Keys that learners in several files share.
var (
	stepKey       = spec.Key{Name: "step", Type: "schedule", Description: "The step: adaptive, a constant, a formula of t, or {initial, decay}."}
	widthKey      = spec.Key{Name: "width", Type: "schedule", Description: "The size of the action's perturbation."}
	exploreKey    = spec.Key{Name: "explore", Type: "schedule", Description: "The share of uniform play."}
	confidenceKey = spec.Key{Name: "confidence", Type: "number", Description: "The standard deviations of optimism."}
	anchorsKey    = spec.Key{Name: "anchors", Type: "count", Description: "The maximum number of the model's anchor points."}
)

// readSchedule reads a step or a width: the word adaptive, a constant, a formula, or {initial, decay}.
func readSchedule(settings spec.Node, key string) learn.Schedule {
	n := settings.GetOrDefault(key, "adaptive")
	if n.HasText("adaptive") {
		return learn.Schedule{}
	}
	if formula, ranges := n.ReadPlayerFormula("the " + key); formula != nil {
		return learn.NewFormulaSchedule(formula, ranges)
	}
	n.ExpandShorthand("initial").AllowKeys("initial", "decay")
	s := learn.Schedule{Initial: n.Get("initial").Number(), Decay: n.GetOrDefault("decay", "0").Number()}
	if s.Initial <= 0 || s.Decay < 0 {
		n.Failf("must be positive, with a decay that is not negative")
	}
	return s
}

// readOptionalSchedule is [readSchedule] that writes no default into the document.
func readOptionalSchedule(settings spec.Node, key string) learn.Schedule {
	if !settings.Get(key).IsSet() {
		return learn.Schedule{}
	}
	return readSchedule(settings, key)
}
