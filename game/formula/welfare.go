package formula

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// Metric is a named formula of all the players' actions, which a run reports.
type Metric struct{ Name, Formula Text }

// WelfareMetric names the metric that, if it is given, is the game's welfare in place of the sum of
// the rewards.
const WelfareMetric = "social_welfare"

func (g *Game) defineMetrics() error {
	for _, m := range g.spec.Metrics {
		description := "the metric " + source.QuoteTruncated(m.Name.Source)
		n, err := g.global.compileScalar(m.Formula, description)
		if err != nil {
			return err
		} else if !g.IsOnGrid() && n.DependsOn(symbolic.OnDraws) && (!g.hasExactMean || !symbolic.IsLinearInDraws(n)) {
			return m.Formula.errorf(0, "%s may use what is drawn every round only if it and the rewards are linear in that", description)
		}
		g.metrics = append(g.metrics, n)
	}
	return nil
}

func (g *Game) findWelfareMetric() int {
	return slices.IndexFunc(g.spec.Metrics, func(m Metric) bool { return m.Name.Source == WelfareMetric })
}

// HasWelfareMetric reports whether the game has a [WelfareMetric].
func (g *Game) HasWelfareMetric() bool { return g.findWelfareMetric() >= 0 }

// HasPrivateConstraints reports whether any player has constraints of its own to learn.
func (g *Game) HasPrivateConstraints() bool {
	return slices.ContainsFunc(g.groups, func(p *group) bool { return p.privateExcesses != nil })
}

// isStochastic reports whether any reward uses a parameter that is drawn every round.
func (g *Game) isStochastic() bool {
	return slices.ContainsFunc(g.groups, func(p *group) bool { return p.reward.payoff.DependsOn(symbolic.OnDraws) })
}

// BuildTeamGame returns the game in which every player's reward is the welfare.
func (g *Game) BuildTeamGame() (*Game, error) { return compileGame(g.spec, true) }

func (g *Game) setWelfareRewards() (err error) {
	welfare := g.graph.Number(0)
	for _, p := range g.groups {
		if p.family == symbolic.Shared {
			welfare = g.graph.Apply(symbolic.Add, welfare, p.reward.payoff)
		} else {
			welfare = g.graph.Apply(symbolic.Add, welfare, g.graph.SumOverPlayers(p.reward.payoff, p.family))
		}
	}
	if g.HasWelfareMetric() {
		welfare = g.metrics[g.findWelfareMetric()]
	}
	if !g.IsOnGrid() {
		g.hasExactMean = g.hasExactMean && symbolic.IsLinearInDraws(welfare)
		replies, err := g.buildReplies(welfare, g.groups...)
		for i, p := range g.groups {
			p.reward = replies[i]
		}
		return err
	}
	for i, p := range g.groups {
		if err := g.setReward(i, p, welfare); err != nil {
			return err
		}
	}
	return nil
}

// CachedTable returns the table that a run on a small grid keeps, or nil.
func (g *Game) CachedTable() *finite.Table {
	table, _ := g.smallTable() // opening the game reports the error
	return table
}

func (s *evaluator) recordMetrics() []game.Metric {
	metrics := make([]game.Metric, len(s.metrics))
	for i, n := range s.metrics {
		metrics[i] = game.Metric{Name: s.spec.Metrics[i].Name.Source, Value: s.recordNode(n)}
	}
	return metrics
}

// ProfileMetrics implements [game.ProfileMetricSource]. A mixed strategy has no one action to measure.
func (a *arena) ProfileMetrics(profile game.Profile) []game.Metric {
	if a.IsOnGrid() {
		return nil
	}
	s := a.newEvaluator(profile)
	s.sample = a.batch.Number(0)
	return s.recordMetrics()
}

// RoundMetrics implements [game.RoundMetricSource], at choices drawn from the strategies.
func (a gridArena) RoundMetrics(strategies game.Profile) []game.Metric {
	if a.metrics == nil {
		return nil
	}
	choices := make([]*tape.Value, len(strategies))
	for i, strategy := range strategies {
		choices[i] = strategy.SampleIndex(a.crowds[i].Draws("surveyed choice", 1).Uniform()).OneHot(a.sets[i].Size())
	}
	return a.newEvaluator(choices).recordMetrics()
}
