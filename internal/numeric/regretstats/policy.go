package regretstats

import (
	"encoding/binary"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// The names of the metrics of a [PolicyRegret]. A game with private constraints has the last three.
const (
	ContextualRegretMetric  = "contextual_regret"
	ConstrainedRegretMetric = "constrained_regret"
	MeanViolationMetric     = "mean_violation"
	// NothingFeasibleMetric is the fraction of the players' rounds in which no choice met their constraints.
	NothingFeasibleMetric = "nothing_feasible"
)

// PolicyRegret measures a finite game's play against the best policy in hindsight: a choice for each
// context, among those that met the player's constraints whenever that context came up. Where there
// was no such choice, the player has no regret.
type PolicyRegret struct {
	sets                                  []*space.Set
	regrets, violations, infeasibleCounts []*tape.Var // totals, by group
	hasConstraints                        bool
	// hasOverflowed says that some context did not fit in its table. Each of its rounds then has a
	// best choice of its own, which overstates the regret if it returns.
	hasOverflowed bool
}

// gainsByContext holds one replicate's summed gains: by context, then group, player and choice.
type gainsByContext map[string][]float64

// NewPolicyRegret records adding a round. It returns nil for a game with no context and no constraints
// of the players' own.
func NewPolicyRegret(arena game.Arena, actions game.Profile, replies []game.Reply) *PolicyRegret {
	const maxContexts, maxValues = 4096, 1 << 22
	b, context := actions[0].Batch(), game.RecordContext(arena)
	zero := b.Number(0)
	p := &PolicyRegret{sets: arena.Sets()}
	for i := range p.sets {
		p.hasConstraints = p.hasConstraints || game.RecordPrivateConstraintExcess(arena, i) != nil
	}
	if !p.hasConstraints && context == nil {
		return nil
	} else if context == nil {
		context = zero
	}
	inputs, shapes, entries := []*tape.Value{context}, []tape.Shape(nil), 0
	for i, set := range p.sets {
		_, feasible := set.Bounds()
		violation := zero
		for _, excess := range game.RecordPrivateConstraintExcess(arena, i) {
			feasible, violation = feasible.Mul(excess.LessEqual(zero)), violation.Add(excess.MaxScalar(0))
		}
		gains := replies[i].Gradient.Sub(replies[i].Gradient.Dot(actions[i]))
		inputs = append(inputs, set.Crowd.Broadcast(tape.Where(feasible, gains, b.Number(math.Inf(-1))), set.Size()))
		shapes, entries = append(shapes, set.Crowd.Shape(1)), entries+set.Crowd.PlayerCount()*set.Size()
		p.regrets, p.violations, p.infeasibleCounts = append(p.regrets, set.Crowd.Var(1, zero)), append(p.violations, set.Crowd.Var(1, zero)), append(p.infeasibleCounts, set.Crowd.Var(1, zero))
		p.violations[i].Add(violation.Dot(actions[i]))
		p.infeasibleCounts[i].Add(feasible.MaxComponent().Not())
	}
	tables, capacity := make([]gainsByContext, b.ReplicateCount()), max(min(maxContexts, maxValues/entries), 16)
	for r := range tables {
		tables[r] = gainsByContext{}
	}
	var key []byte
	scratchTotals := make([]float64, entries)
	b.Remember(&tables)
	b.Remember(&p.hasOverflowed)
	increases := b.Apply(inputs, shapes, func(_ int, in, out []tape.Array) error {
		for r := range tables {
			key = key[:0]
			for k := range in[0].Size {
				key = binary.BigEndian.AppendUint64(key, math.Float64bits(in[0].At(0, k, r)))
			}
			totals := tables[r][string(key)]
			if totals == nil && len(tables[r]) < capacity {
				totals = make([]float64, entries)
				tables[r][string(key)] = totals
			} else if totals == nil {
				clear(scratchTotals)
				totals, p.hasOverflowed = scratchTotals, p.hasOverflowed || r == 0
			}
			accumulateGains(totals, in[1:], out, r)
		}
		return nil
	})
	for i, regret := range p.regrets {
		regret.Add(increases[i])
	}
	return p
}

// accumulateGains adds a replicate's gains to the totals of its context, and writes the increase of each
// player's maximum to increases.
func accumulateGains(totals []float64, gains, increases []tape.Array, replicate int) {
	best := func(totals []float64) float64 {
		if maximum := slices.Max(totals); !math.IsInf(maximum, -1) {
			return maximum
		}
		return 0
	}
	for i, group := range gains {
		for player := range group.Players {
			own := totals[:group.Size]
			before := best(own)
			for k := range own {
				own[k] += group.At(player, k, replicate)
			}
			increases[i].Data[increases[i].DataIndex(player, 0, replicate)], totals = best(own)-before, totals[group.Size:]
		}
	}
}

// EvaluateGap implements [game.GapEvaluator] for the play so far, whatever the profile. The gap is the largest
// regret a round, or the largest violation a round if that is more.
func (p *PolicyRegret) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	b := profile[0].Batch()
	recordMeanAndMax := func(totals []*tape.Var) (mean, maximum *tape.Value) {
		mean, maximum = b.Number(0), b.Number(math.Inf(-1))
		players := 0.0
		for i, set := range p.sets {
			mean, maximum = mean.Add(set.Crowd.SumOverPlayers(totals[i].Get())), maximum.Max(set.Crowd.MaxOverPlayers(totals[i].Get()))
			players += float64(set.Crowd.PlayerCount())
		}
		return mean.Div(b.Round().Times(players)), maximum.Div(b.Round())
	}
	regret, maxRegret := recordMeanAndMax(p.regrets)
	violation, maxViolation := recordMeanAndMax(p.violations)
	infeasibleShare, _ := recordMeanAndMax(p.infeasibleCounts)
	// The product is there to carry a NaN, which the maximum may overlook.
	gap := game.Gap{Value: maxRegret.Max(maxViolation).Add(regret.Add(violation).Times(0)), Measure: "contextual-cce", Kind: game.Exact}
	if !p.hasConstraints {
		return gap, []game.Metric{{Name: ContextualRegretMetric, Value: regret}, {Name: game.ContextualCCEGapMetric, Value: maxRegret}}
	}
	gap.Measure = "constrained-cce"
	return gap, []game.Metric{
		{Name: ConstrainedRegretMetric, Value: regret}, {Name: game.ConstrainedCCEGapMetric, Value: maxRegret},
		{Name: MeanViolationMetric, Value: violation}, {Name: NothingFeasibleMetric, Value: infeasibleShare},
	}
}

// GapKind labels the gap of the batch's first replicate, as it stands.
func (p *PolicyRegret) GapKind() game.Kind {
	if p.hasOverflowed {
		return game.UpperBound
	}
	return game.Exact
}
