package extensive

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/extensive"
	"example.com/settle.git/internal/input/spec"
)

// listGuaranteedLearners returns the learners whose regret vanishes in a tree, the best first, and what that implies.
func listGuaranteedLearners(g *extensive.Game, channel feedback.Channel) (names []string, reason string) {
	switch _, maxLossRate := channel.Loss.Rate.Range(); {
	case channel.EffectiveKind() != feedback.Full:
		names = []string{"mccfr", "ixomd"}
	case channel.Noise.IsEnabled(): // the others turn zero-mean noise into positive regret
		names = []string{"cfr", "dcfr", "cfr+", "pcfr+"}
	case channel.Delay.IsEnabled() || maxLossRate > 0 || channel.Loss.Formula != nil || channel.Loss.Trace != nil:
		names = []string{"pcfr+", "dcfr", "cfr+", "cfr"}
	default:
		names = []string{"dcfr", "pcfr+", "cfr+", "cfr"}
	}
	if len(g.Players) == 1 || len(g.Players) == 2 && g.IsConstantSum() {
		return names, "regret vanishes at every infoset and the sum is constant, so the average play nears a Nash equilibrium"
	}
	return names, "regret vanishes at every infoset, so the joint play nears a coarse correlated equilibrium; the average need not near a Nash equilibrium"
}

func recommendLearner(_ context.Context, _ *spec.Document, e settle.Experiment) spec.Recommendation {
	g, ok := e.Game.(*extensive.Game)
	if !ok {
		return spec.Recommendation{}
	}
	names, reason := listGuaranteedLearners(g, e.Feedback)
	return spec.Recommendation{Learner: names[0], Reason: reason}
}

// treeFacts is the part of `settle check --json` that describes a tree.
type treeFacts struct {
	Players            int       `json:"players"`
	Nodes              int       `json:"nodes"`
	Terminals          int       `json:"terminals"`
	Infosets           []int     `json:"infosets"`
	PerfectRecall      bool      `json:"perfect_recall"`
	PerfectInformation bool      `json:"perfect_information"`
	ConstantSum        bool      `json:"constant_sum"`
	PayoffRange        float64   `json:"payoff_range"`
	UniformPayoffs     []float64 `json:"uniform_payoffs"`
	UniformGap         *float64  `json:"uniform_gap"` // nil under imperfect recall
}

func (f treeFacts) String() string {
	return fmt.Sprintf("%d nodes, of which %d are terminal; infosets by player: %v", f.Nodes, f.Terminals, f.Infosets)
}

func analyzeTree(g game.Game, channel feedback.Channel) *spec.Analysis {
	t, ok := g.(*extensive.Game)
	if !ok {
		return nil
	}
	facts := treeFacts{
		Players: len(t.Players), Nodes: t.NodeCount(), Terminals: t.TerminalCount(), Infosets: t.InfosetCounts(),
		PerfectRecall: t.CheckRecall() == nil, PerfectInformation: t.HasPerfectInformation(), ConstantSum: t.IsConstantSum(),
		PayoffRange: t.PayoffRange(), UniformPayoffs: t.ComputeExpectedPayoffs(t.NewUniformProfile()),
	}
	a, recallReason := &spec.Analysis{Recommended: []string{}, Reason: "run, solve and gap need perfect recall"}, "no player forgets its own moves or what it knew"
	if recallError, isRefused := errors.AsType[*game.InputError](t.CheckRecall()); isRefused {
		recallReason = recallError.Cause.Error()
	} else {
		facts.UniformGap = new(t.NewEvaluator().Evaluate(t.NewUniformProfile()).Gap())
		a.Recommended, a.Reason = listGuaranteedLearners(t, channel)
	}
	verdicts := map[bool]certify.Verdict{true: certify.Proved, false: certify.Refuted}
	a.Facts, a.Properties = facts, map[game.Property]certify.Assessment{
		game.PerfectRecall:      {Verdict: verdicts[facts.PerfectRecall], Reason: recallReason},
		game.PerfectInformation: {Verdict: verdicts[facts.PerfectInformation], Reason: t.DescribeInformation()},
		game.ZeroSum:            {Verdict: verdicts[facts.ConstantSum], Reason: t.DescribePayoffSum()},
	}
	return a
}

// auditProfile needs no search, and so bypasses [certify.AuditProfile]. It also accepts what other tools write for the
// infosets that a strategy avoids.
func auditProfile(g game.Game, profile [][]float64) (*certify.Audit, error) {
	t, ok := g.(*extensive.Game)
	if !ok {
		return nil, nil
	}
	if err := t.CheckRecall(); err != nil {
		return nil, err
	}
	if len(profile) != len(t.Players) {
		return nil, &certify.ProfileError{Player: -1, Cause: fmt.Sprintf("the profile has %d entries for %d players; give a list of probabilities for each player", len(profile), len(t.Players))}
	}
	plans, responses := t.NewPackedVectors(), t.NewPackedVectors()
	for player, strategy := range profile {
		normalized, err := t.NormalizeStrategy(player, strategy)
		if err != nil {
			return nil, &certify.ProfileError{Player: player, Cause: err.Error()}
		}
		t.Treeplex(player).ComputePlan(plans[player], t.Treeplex(player).Pack(responses[player], normalized))
	}
	evaluation := t.NewEvaluator().EvaluatePlans(plans, responses)
	audit := &certify.Audit{Payoffs: evaluation.Payoffs, Metrics: evaluation.ComputeMetrics()}
	audit.Gap = certify.Gap{Value: evaluation.Gap(), Measure: "nash", Kind: game.Exact}
	if player := floats.MaxIdx(evaluation.Gains); audit.Gap.Value > t.EstimateRoundingError() {
		response := t.Treeplex(player).Flatten(t.NewUniformProfile()[player], responses[player], 1)
		audit.Deviation = &certify.Deviation{Player: player, Name: t.Groups()[player].Name, Action: response, Choice: t.DescribePureStrategy(player, response), Gain: audit.Gap.Value}
	}
	return audit, nil
}
