package markov

import (
	"context"
	"slices"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/game/markov"
	formulafamily "example.com/settle.git/internal/family/formula"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/social"
	"example.com/settle.git/solve/stochastic"
)

// applyConstraints returns g under game.constraints. s is the spec of g, and model is nil unless it came from formulas.
func applyConstraints(section spec.Node, g *markov.Game, s markov.Spec, model *formula.MarkovModel) game.Game {
	n := section.Get("constraints")
	texts := formulafamily.ReadFormulas(n)
	switch {
	case len(texts) == 0:
		return g
	case len(texts) > min(markov.MaxConstraints, markov.MaxEntries/g.OutcomeCount()):
		n.Failf("there are %d, and the limit for this game is %d", len(texts), min(markov.MaxConstraints, markov.MaxEntries/g.OutcomeCount()))
	case model == nil && len(s.Quantities) == 0:
		n.Failf("a constraint needs formulas, or a table with a column such as c_effort for each value that it names")
	}
	constraints := make([]markov.Constraint, len(texts))
	for k := 0; k < len(texts) && !section.HasFailed(); k++ {
		var err error
		if model != nil {
			constraints[k].Name = texts[k].Source
			constraints[k].Values, err = model.TabulateConstraint(texts[k])
		} else if constraints[k], err = formula.TabulateTableConstraint(texts[k], s.Quantities); err == nil {
			constraints[k].Values = repeatForHistories(constraints[k].Values, s, g.OutcomeCount()/max(s.Horizon, 1))
		}
		section.RecordError(err)
	}
	if section.HasFailed() {
		return nil
	}
	constrained, err := markov.NewConstrained(g, constraints)
	if !section.RecordError(spec.PrefixErrorKey(err)) {
		return nil
	}
	return constrained
}

// repeatForHistories extends values, by outcome of a table, to the outcomeCount outcomes of the game with memory.
func repeatForHistories(values []float64, s markov.Spec, outcomeCount int) (repeated []float64) {
	historyCount := outcomeCount / len(values)
	for _, state := range s.States {
		repeated, values = append(repeated, slices.Repeat(values[:len(state.Outcomes)], historyCount)...), values[len(state.Outcomes):]
	}
	return repeated
}

// listConstrainedLearners lists the learners that are known to converge under constraints, the best first.
func listConstrainedLearners(e settle.Experiment) (names []string, reason string) {
	switch {
	case len(e.Game.Groups()) == 1:
		return []string{"feasible-response", "primal-dual"}, "there is one player, whose problem is a linear program"
	case game.ProveProperties(e.Game, game.Potential, false).Holds:
		return []string{"feasible-response"}, "the game has a potential, which each response raises without violating the constraints"
	}
	return []string{}, "the game has constraints, and is not proved potential"
}

func recommendConstrainedLearner(e settle.Experiment) spec.Recommendation {
	if names, reason := listConstrainedLearners(e); len(names) > 0 {
		return spec.Recommendation{Learner: names[0], Reason: reason}
	}
	return spec.Recommendation{Learner: "feasible-response", Reason: "it keeps the constraints" + spec.UnprovedCaveat}
}

func solveGame(ctx context.Context, g game.Game, options solve.Options) (*solve.Solution, error) {
	if constrained, ok := g.(*markov.Constrained); ok {
		return stochastic.SolveConstrained(ctx, constrained, options)
	}
	return spec.NewSolver(stochastic.Solve)(ctx, g, options)
}

func measureEfficiency(ctx context.Context, g game.Game, outcome social.Outcome, options social.Options) *social.Efficiency {
	if constrained, ok := g.(*markov.Constrained); ok {
		return social.MeasureConstrainedMarkovEfficiency(ctx, constrained, outcome, options)
	}
	return spec.NewEfficiencyMeasurer(social.MeasureMarkovEfficiency)(ctx, g, outcome, options)
}
