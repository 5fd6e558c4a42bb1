package engine

import (
	"math"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/random"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// regretAccumulator sums payoffs and regret. That costs as much as a round, so after the first rounds it
// counts one round, chosen by key, from each window of rounds, with the window's length as its weight.
type regretAccumulator struct {
	state  *stage.State
	stages []stage.Stage

	exactRounds int
	key         random.Key
	window      samplingWindow

	weight        *tape.Var
	totals        stage.Totals
	recordRegrets func()        // records setting totals.Regrets
	regretProgram *tape.Program // compiled from that when first needed
}

type samplingWindow struct{ firstRound, length, countedRound int }

// newRegretAccumulator records adding count to the totals.
func newRegretAccumulator(state *stage.State, stages []stage.Stage, detector *nonFiniteDetector, count stage.Count) *regretAccumulator {
	b, zero := state.Batch, state.Batch.Number(0)
	a := &regretAccumulator{state: state, stages: stages, exactRounds: state.CountExactRounds(), key: random.Seed(state.Seed).For("ledger"), weight: b.Var(1, zero)}
	a.window = samplingWindow{firstRound: a.exactRounds + 1}
	totals := &a.totals
	totals.Weight, totals.TotalWeight = a.weight.Get(), b.Var(1, zero)
	totals.TotalWeight.Add(state.ZeroAfterStop(totals.Weight))
	for i, g := range state.GroupStates {
		payoff := b.Var(1, zero)
		payoff.Add(g.Set.Crowd.SumOverPlayers(count.Replies[i].Payoff).Mul(totals.Weight))
		detector.watchValue(i, rewardQuantity, count.Replies[i].Payoff, count.Actions)
		totals.Payoffs, totals.Regrets = append(totals.Payoffs, payoff), append(totals.Regrets, b.Var(1, zero))
	}
	for _, s := range stages {
		if a.recordRegrets = s.AccumulateRegret(totals, count); a.recordRegrets != nil {
			return a
		}
	}
	a.recordRegrets = a.countTangentRegret(count)
	return a
}

// countTangentRegret is the default for a stage's AccumulateRegret. It measures regret along the tangents of
// the rewards: the maximum of Σ ⟨gradient, y - action⟩ over a fixed y.
func (a *regretAccumulator) countTangentRegret(count stage.Count) (recordRegrets func()) {
	b, weight := a.state.Batch, a.totals.Weight
	var gradientSums, productSums []*tape.Var
	for i, g := range a.state.GroupStates {
		gradient := count.Replies[i].Gradient
		gradientSums, productSums = append(gradientSums, g.Set.Var(b.Number(0))), append(productSums, b.Var(1, b.Number(0)))
		gradientSums[i].Add(gradient.Mul(weight))
		productSums[i].Add(g.Set.Crowd.SumOverPlayers(gradient.Dot(count.Actions[i])).Mul(weight))
	}
	return func() {
		for i, g := range a.state.GroupStates {
			best := g.Set.MaxLinearGain(gradientSums[i].Get(), b.Number(0))
			a.totals.Regrets[i].Set(g.Set.Crowd.SumOverPlayers(best).Sub(productSums[i].Get()))
		}
	}
}

// beginSegment sets the weight of round, and returns it with the last consecutive round that shares it.
// The weight of a round that is not counted is 0. Rounds must be asked for in order.
func (a *regretAccumulator) beginSegment(round int) (lastRound int, weight float64) {
	// A window is √round/2 long, or baseLength or the counterfactual cost if more, and at most
	// 1/minWindowCount of the rounds so far.
	const baseLength, minWindowCount = 32, 8
	w := &a.window
	for round >= w.firstRound+w.length && round > a.exactRounds {
		w.firstRound += w.length
		length := max(baseLength, a.state.Traits.CounterfactualCost, int(math.Sqrt(float64(w.firstRound))/2))
		w.length = max(min(w.firstRound/minWindowCount, length), 1)
		w.countedRound = w.firstRound + int(a.key.With(uint64(w.firstRound)).Uniform()*float64(w.length))
	}
	switch {
	case round <= a.exactRounds:
		lastRound, weight = a.exactRounds, 1
	case round < w.countedRound:
		return w.countedRound - 1, 0
	case round > w.countedRound:
		return w.firstRound + w.length - 1, 0
	default:
		lastRound, weight = round, float64(w.length)
	}
	a.weight.Edit(func(weights tape.Array) {
		for lane := range weights.Width {
			weights.Data[lane] = weight
		}
	})
	return lastRound, weight
}

// updateRegrets computes the regrets after round.
func (a *regretAccumulator) updateRegrets(round int) error {
	if a.regretProgram == nil {
		a.regretProgram = a.state.Batch.Record(a.recordRegrets)
	}
	return a.regretProgram.Run(round, 1)
}

// computePayoffStats returns the means per player and round, as of the last updateRegrets, of the
// replicate in lane, which has played roundCount rounds.
func (a *regretAccumulator) computePayoffStats(lane, roundCount int) []rundata.PayoffStats {
	all := make([]rundata.PayoffStats, len(a.state.Groups))
	for i, g := range a.state.Groups {
		count := max(a.totals.TotalWeight.Array().Data[lane], 1) * float64(g.Players)
		stats := &all[i]
		*stats = rundata.PayoffStats{Name: g.Name, PayoffKind: game.Exact, RegretKind: certify.ClassifyTangentGap(g.Curvature)}
		stats.Payoff, stats.Regret = a.totals.Payoffs[i].Array().Data[lane]/count, a.totals.Regrets[i].Array().Data[lane]/count
		if roundCount > a.exactRounds {
			stats.PayoffKind, stats.RegretKind = game.Estimate, game.Estimate
		} else if a.state.HasExactRegret {
			stats.RegretKind = game.Exact
		}
		// Tangents bound nothing across a jump, on an unbounded set, or if one is vertical.
		if !tape.IsFinite(stats.Regret) || game.HasDiscontinuity(a.state.Game) {
			stats.Regret, stats.RegretKind = math.Inf(1), game.UpperBound
		}
		for _, s := range a.stages {
			s.AdjustPayoffStats(stats, i, lane)
		}
	}
	return all
}
