package spec

import (
	"context"
	"fmt"
	"slices"
	"strings"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
)

func (d *Document) readLearners(ctx context.Context, n Node, e settle.Experiment) []learn.Rule {
	kinds := e.Feedback.GroupKinds
	if len(kinds) > 1 && n.IsMapping() && !n.resolveLearnerType() { // each group's kind has its own default
		d.repeatInList(n.yaml, len(kinds))
	}
	entries := []Node{n}
	if n.IsList() {
		if entries = n.Items(); len(entries) == 0 {
			n.Failf("the list is empty")
		}
	}
	var rules []learn.Rule
	var choices []string
	for group, entry := range entries {
		if entry.Require(entry.IsSet() && !entry.IsList(), "a learner's name, or a mapping with its type"); n.HasFailed() {
			return nil
		}
		if !entry.resolveLearnerType() {
			groupExperiment := e
			groupExperiment.Feedback = e.Feedback.ForGroup(group)
			recommendation := d.RecommendLearner(ctx, groupExperiment)
			if !slices.Contains(choices, d.LearnerChoice) {
				choices = append(choices, d.LearnerChoice)
			}
			d.LearnerChoice = strings.Join(choices, "; and ")
			if entry.GetOrDefault("type", recommendation.Learner); recommendation.SetDefaults != nil {
				recommendation.SetDefaults(entry)
			}
		}
		if rule := d.readLearner(ctx, entry, group, len(entries)); rule != nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// readLearner reads a mapping that has a type, and is at index in a list of entryCount learners. It returns nil once
// a node has failed.
func (d *Document) readLearner(ctx context.Context, entry Node, index, entryCount int) learn.Rule {
	if entryCount > 1 && index < len(d.Game.Groups()) {
		d.currentGroup = &index
		defer func() { d.currentGroup = nil }()
	}
	learner := d.Catalog.FindLearner(ReadEnum(entry.Get("type"), d.Catalog.ListLearnerNames()...))
	if entry.AllowKeys(AppendKeyNames([]string{"type"}, learner.Keys)...); entry.HasFailed() {
		return nil
	}
	for _, family := range d.Catalog.Families {
		if family.SetLearnerDefaults != nil {
			family.SetLearnerDefaults(ctx, entry)
		}
	}
	return learner.Read(entry)
}

// readChannel reads the feedback section, whose kind follows the named learners unless it is given.
func (d *Document) readChannel(ctx context.Context) feedback.Channel {
	channel := d.Root().GetOrDefault("feedback", "{}").ExpandShorthand("kind")
	if !channel.Get("kind").IsSet() {
		channel.GetOrDefault("kind", d.inferFeedbackKind(ctx, d.Root().Get("learner")))
	}
	return d.readFeedback(channel)
}

// inferFeedbackKind returns, as YAML, the kind of feedback that the named learners imply, or a list of kinds.
func (d *Document) inferFeedbackKind(ctx context.Context, n Node) string {
	if game.ResolveTraits(d.Game).Continuing {
		return string(feedback.Payoff)
	}
	entries := []Node{n}
	if n.IsList() {
		entries = n.Items()
	}
	var rules []learn.Rule
	for index, entry := range entries {
		if entry.resolveLearnerType() {
			if rule := d.readLearner(ctx, entry, index, len(entries)); rule != nil {
				rules = append(rules, rule)
			}
		}
	}
	if kinds := learn.InferGroupKinds(rules); len(kinds) == len(entries) && !n.HasFailed() && len(kinds) == len(d.Game.Groups()) {
		return strings.ReplaceAll(fmt.Sprint(kinds), " ", ", ")
	}
	return string(learn.InferFeedbackKind(rules))
}
