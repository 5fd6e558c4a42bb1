package formula

import (
	"context"
	"strings"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/solve/social"
)

var bayesianMetrics = metric.Definitions{
	{Name: formula.OffGridGapMetric, Role: metric.Secondary, Description: "What one player gains, at least, if it may also take actions between the points of the grid."},
}

func compileBayesianGame(section spec.Node, s formula.Spec) game.Game {
	g, err := formula.NewBayesian(s)
	if !section.RecordError(err) {
		return nil
	}
	scope, err := g.BuildParamScope()
	if !section.RecordError(err) {
		return nil
	}
	section.Document().RejectShadowedColumns(s.Params)
	section.Document().Formulas = scope
	section.AddNotices(g.Notices())
	return g
}

// readPrivateValues reads the key private of a player. Each entry is a law, a list of equally likely values, or a
// mapping with values and probabilities.
func readPrivateValues(n spec.Node) (params []formula.Param) {
	keys, values := n.Entries()
	for i, key := range keys {
		p := formula.Param{Name: key.Formula()}
		switch value := values[i]; {
		case value.IsList():
			p.Value = formula.Discrete{Values: readVectorFormula(value)}
		case !value.Require(value.IsMapping(), "a list of values, or a law such as {law: uniform, low: 0, high: 1, points: 64}; a noisy signal is {law: gaussian, mean: PARAMETER, sd: 0.1}"):
		case value.Get("law").IsSet():
			p.Value = readDistribution(value)
		default:
			p.Value = readDiscrete(value)
		}
		params = append(params, p)
	}
	return params
}

// readDiscrete reads a mapping with values, which may be called points, and optional probabilities.
func readDiscrete(n spec.Node) formula.Discrete {
	n.AllowKeys("values", "points", "probabilities", "law")
	values := n.Get("values")
	if points := n.Get("points"); points.IsSet() && (values.IsSet() || !points.IsList()) {
		points.Failf("give either a law with a number of points, or one list of values")
	} else if points.IsSet() {
		values = points
	}
	d := formula.Discrete{Values: readVectorFormula(values)}
	if probabilities := n.Get("probabilities"); probabilities.IsSet() {
		d.Probabilities = readVectorFormula(probabilities)
	}
	return d
}

// readVectorFormula reads a list of numbers or formulas, or one formula of a vector.
func readVectorFormula(n spec.Node) formula.Text {
	if !n.IsList() {
		return spec.RequireFormula(n)
	}
	var entries []string
	for _, item := range n.Items() {
		entries = append(entries, spec.RequireFormula(item).Source)
	}
	return spec.NewLocatedFormula("["+strings.Join(entries, ", ")+"]", n)
}

func isBayesian(g game.Game) bool { return game.ResolveTraits(g).Bayesian }

// recommendBayesianLearner returns the learner that came nearest to the equilibria of auctions.
func recommendBayesianLearner(channel feedback.Channel) spec.Recommendation {
	if channel.EffectiveKind() != feedback.Full {
		return spec.Recommendation{Learner: "thompson-sampling", Reason: "each type has few samples, and it needs the fewest; it has no guarantee against players who adapt"}
	}
	// A type that seldom wins has payoffs far below those of the first rounds, which it must forget to resolve them.
	return spec.Recommendation{
		Learner: "regret-matching+", Reason: "each type's regret vanishes quickly, even on late or noisy feedback",
		SetDefaults: func(learner spec.Node) { learner.GetOrDefault("forgetting", "{power: 3}") },
	}
}

// listBayesianGuarantees returns the learners whose regret vanishes in each type.
func listBayesianGuarantees(channel feedback.Channel) (names []string, reason string) {
	reason = "each type's regret vanishes, so the joint play nears a Bayes coarse correlated equilibrium; the gap says whether it is a Bayes–Nash one"
	if channel.EffectiveKind() != feedback.Full {
		return []string{"tsallis-inf", "exp3-ix", "exp3-p", "exp3"}, reason
	}
	return []string{"regret-matching+", "optimistic-hedge", "hedge", "regret-matching", "swap-regret"}, reason
}

func measureEfficiency(ctx context.Context, g game.Game, outcome social.Outcome, o social.Options) *social.Efficiency {
	if isBayesian(g) {
		return spec.NewEfficiencyMeasurer(social.MeasureAuctionEfficiency)(ctx, g, outcome, o)
	}
	return spec.NewEfficiencyMeasurer(social.MeasureFormulaEfficiency)(ctx, g, outcome, o)
}
