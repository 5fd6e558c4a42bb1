package feedback

import (
	"errors"
	"fmt"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Loss specifies when a player's feedback fails to arrive. Give at most one of Rate, Formula and Trace.
type Loss struct {
	// Rate is each player's probability of loss.
	Rate game.PerPlayer
	// Formula is a probability of loss that depends on the actions and the round.
	Formula game.Quantity
	// Trace is a measured record: a row for each round, and a column for each player or one for
	// all. True is lost. It repeats cyclically.
	Trace [][]bool
	// Shared is the fraction of the loss that affects all players at once: 0 is independent loss, and 1
	// is synchronous.
	Shared float64
	// Burst is the mean length of an outage, in rounds. At 0 the rounds are independent.
	Burst float64
}

func (g Loss) validate(groups []game.Group) error {
	minimum, maximum := g.Rate.Range()
	switch players, _ := game.CountPlayersAndEntries(groups); {
	case minimum < 0 || maximum > 1:
		return errors.New("a probability of loss lies between 0 and 1")
	case !(g.Shared >= 0 && g.Shared <= 1):
		return errors.New("shared is a fraction of the loss, between 0 and 1")
	case g.Burst != 0 && !(g.Burst >= 1 && tape.IsFinite(g.Burst)):
		return errors.New("burst is the mean length of an outage, at least 1 round")
	case g.Burst != 0 && g.Formula != nil:
		return errors.New("burst needs a constant rate, not a formula of the actions or the round")
	case g.Burst != 0 && maximum > g.Burst/(g.Burst+1)+1e-12:
		return fmt.Errorf("outages of %v rounds cannot lose %v of the rounds; burst must be at least rate / (1 - rate)", g.Burst, maximum)
	case g.Formula != nil && g.Rate.IsSet():
		return errors.New("give a rate or a formula, not both")
	case g.Trace != nil && (g.Rate.IsSet() || g.Formula != nil || g.Shared != 0 || g.Burst != 0):
		return errors.New("a trace says everything about the loss, so give nothing beside it")
	case g.Trace != nil && len(g.Trace) == 0:
		return errors.New("the trace is empty")
	default:
		for i, row := range g.Trace {
			if len(row) != len(g.Trace[0]) || len(row) != 1 && len(row) != players {
				return fmt.Errorf("round %d of the trace has %d columns; it needs one for each of the %d players, or one for all", i+1, len(row), players)
			}
		}
	}
	return g.Rate.Validate(groups, false)
}

// ApplyLoss records whether each player's message of this round is delivered, as 1 or 0, and the probability
// that it arrives: the long-run probability, under bursts or a trace. rate is the value of [Loss.Formula], or
// nil.
func (g *GroupChannel) ApplyLoss(rate *tape.Value) (isDelivered, reception *tape.Value) {
	if rate == nil {
		rate = g.newPlayerTable(g.Loss.Rate)
	}
	switch reception = rate.Not(); {
	case g.Loss.Trace != nil:
		isDelivered, reception = g.replayLossTrace()
	case g.Loss.Burst > 0:
		// A two-state chain for each player, which starts in its stationary distribution.
		b := rate.Batch()
		recovery := b.Number(1 / g.Loss.Burst)
		next := tape.Where(g.lastDelivered.Get(), rate.Div(reception).Mul(recovery), recovery.Not())
		isDelivered = g.lastDelivered.Set(g.drawDelivery(tape.Where(b.Round().Equal(b.Number(1)), rate, next)))
	default:
		isDelivered = g.drawDelivery(rate)
	}
	return isDelivered, reception.Mul(g.onTimeProbability())
}

// drawDelivery draws losses at the given rate: an outage that all players share, or else an independent loss.
func (g *GroupChannel) drawDelivery(rate *tape.Value) *tape.Value {
	independent, common := g.crowd.Draws("loss", 1), rate.Batch().Draws("outage", 1)
	if g.Loss.Shared == 0 {
		return independent.Bernoulli(rate.Not())
	}
	noOutageProbability := rate.Times(g.Loss.Shared).Not()
	if g.Loss.Shared == 1 {
		return common.Bernoulli(noOutageProbability)
	}
	return common.Bernoulli(noOutageProbability).Mul(independent.Bernoulli(rate.Not().Div(noOutageProbability.MaxScalar(space.MinDivisor))))
}

func (g *GroupChannel) replayLossTrace() (isDelivered, reception *tape.Value) {
	trace := g.Loss.Trace
	column := func(player int) int { return min(g.crowd.FirstPlayer()+player, len(trace[0])-1) }
	deliveredCounts := make([]float64, len(trace[0]))
	for _, row := range trace {
		for i, lost := range row {
			if !lost {
				deliveredCounts[i]++
			}
		}
	}
	reception = g.crowd.Table(1, func(p, _ int) float64 { return deliveredCounts[column(p)] / float64(len(trace)) })
	isDelivered = g.crowd.Batch().Apply(nil, []tape.Shape{g.crowd.Shape(1)}, func(round int, _, out []tape.Array) error {
		row, a := trace[(round-1)%len(trace)], out[0]
		for lane := range a.Players * a.Width {
			a.Data[lane] = 1
			if row[column(lane/a.Width)] {
				a.Data[lane] = 0
			}
		}
		return nil
	})[0]
	return isDelivered, reception
}
