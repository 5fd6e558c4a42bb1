package market

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// An arena is a [game.Finite]. For mixed strategies it draws the others' bids, unless it has a table.
type arena struct {
	*Game
	*profitEvaluator
	batch      *tape.Batch
	sets       []*space.Set
	table      *tabulation // of a small market
	tableArena game.Arena
	strata     strata
	choiceLog  choiceLog // nil unless there is a context
}

// Open implements [game.Game].
func (g *Game) Open(b *tape.Batch) (game.Arena, error) {
	a := &arena{Game: g, profitEvaluator: g.WithThreads(b.WorkerCount()).newProfitEvaluator(), batch: b}
	for _, crowd := range game.NewCrowds(b, g.Groups()) {
		a.sets = append(a.sets, space.MixedStrategies(crowd, len(g.choiceBids)))
	}
	if slices.Min(g.netDemands) != slices.Max(g.netDemands) {
		a.choiceLog = make(choiceLog, g.countOutcomeScenarios()*len(g.firms))
		b.Remember(&a.choiceLog)
	}
	var err error
	if a.table, err = g.getSmallTable(); a.table != nil {
		a.tableArena, err = a.table.Open(b)
	} else {
		a.strata = g.newStrata(a.SampleCount())
	}
	return a, err
}

func (a *arena) Sets() []*space.Set { return a.sets }

// PayoffRange implements [game.Finite].
func (a *arena) PayoffRange() float64 {
	if a.usesTable() {
		return a.tableArena.(game.Finite).PayoffRange()
	}
	return a.getProfitRange()
}

// Context implements [game.Contextual], with the round's net demand.
func (a *arena) Context() *tape.Value {
	if a.choiceLog == nil {
		return nil
	}
	return a.batch.Transform([]*tape.Value{a.batch.Round()}, tape.Shape{Size: 1}, func(in []tape.Array, out tape.Array) {
		out.Data[0] = a.netDemands[a.findPeriod(int(in[0].Data[0]))]
	})
}

// HideContext implements [game.Periodic]. A strategy then holds in every period, and says what is bid.
func (a *arena) HideContext() { a.choiceLog = nil }

func (g *Game) findPeriod(round int) int { return max(round-1, 0) % len(g.Demand) }

// forEachFirm calls f for each player of the arrays, one for each group.
func forEachFirm(groups []tape.Array, f func(firm int, group tape.Array, player int)) {
	firm := 0
	for _, group := range groups {
		for player := range group.Players {
			f(firm, group, player)
			firm++
		}
	}
}

// recordFirmValues adds a call that takes a profile and fills a value for each firm, of some size.
func (a *arena) recordFirmValues(inputs []*tape.Value, size int, f func(round int, in []tape.Array) (byFirm []float64, err error)) []*tape.Value {
	shapes := make([]tape.Shape, len(a.sets))
	for i, set := range a.sets {
		shapes[i] = set.Crowd.Shape(size)
	}
	return a.batch.Apply(inputs, shapes, func(round int, in, out []tape.Array) error {
		values, err := f(round, in)
		if err == nil {
			forEachFirm(out, func(firm int, group tape.Array, player int) { group.WritePlayer(values[firm*size:][:size], player, 0) })
		}
		return err
	})
}

// broadcastProfileToPlayers gives each player its own entries, as [forEachFirm] needs.
func (a *arena) broadcastProfileToPlayers(profile game.Profile, size int) []*tape.Value {
	values := make([]*tape.Value, len(profile))
	for i, v := range profile {
		values[i] = a.sets[i].Crowd.Broadcast(v, size)
	}
	return values
}

// recordOnChoices records a value for each firm that the evaluator computes from a round's choices.
func (a *arena) recordOnChoices(choices game.Profile, size int, work func() ([]float64, error)) []*tape.Value {
	return a.recordFirmValues(a.broadcastProfileToPlayers(choices, 1), size, func(round int, in []tape.Array) ([]float64, error) {
		a.setChoices(a.findPeriod(round), in)
		return work()
	})
}

// usesTable reports whether there is a table, and every round is like it.
func (a *arena) usesTable() bool { return a.table != nil && len(a.Demand) == 1 }

// PlayChoices implements [game.Finite].
func (a *arena) PlayChoices(choices game.Profile) []game.Reply {
	if a.usesTable() {
		return a.tableArena.(game.Finite).PlayChoices(choices)
	}
	replies, gradients := make([]game.Reply, len(choices)), a.recordOnChoices(choices, len(a.choiceBids), a.computeCounterfactualProfits)
	for i, payoff := range a.recordOnChoices(choices, 1, a.computeProfits) {
		replies[i] = game.Reply{Payoff: payoff, Gradient: gradients[i]}
	}
	return replies
}

// EquivalentChoices implements [game.EquivalenceSource].
func (a *arena) EquivalentChoices(choices game.Profile) []*tape.Value {
	if !a.Reveal {
		return nil
	}
	return a.recordOnChoices(choices, len(a.choiceBids), a.computeRejections)
}

func (a *arena) drawChoices(strategies game.Profile) game.Profile {
	choices := make(game.Profile, len(strategies))
	for i, strategy := range strategies {
		choices[i] = strategy.SampleIndex(a.sets[i].Crowd.Draws("markup", 1).Uniform())
	}
	return choices
}

func (a *arena) Play(strategies game.Profile) []game.Reply {
	if a.usesTable() {
		return a.tableArena.Play(strategies)
	}
	return buildMixedReplies(strategies, a.recordOnChoices(a.drawChoices(strategies), len(a.choiceBids), a.computeCounterfactualProfits))
}

func buildMixedReplies(strategies game.Profile, payoffs []*tape.Value) []game.Reply {
	replies := make([]game.Reply, len(strategies))
	for i, payoff := range payoffs {
		replies[i] = game.Reply{Payoff: payoff.Dot(strategies[i]), Gradient: payoff}
	}
	return replies
}

// SampleCount implements [game.ExpectationSampler]. It takes every period equally often, unless they are too many.
func (a *arena) SampleCount() int {
	if a.table != nil {
		return 1
	}
	samples := a.countAffordableClearings(1<<18/a.countDeviations(), 4, 64)
	if periods := len(a.Demand); periods <= 8*samples {
		return (samples + periods - 1) / periods * periods
	}
	return samples
}

// SampleExpectation implements [game.ExpectationSampler].
func (a *arena) SampleExpectation(strategies game.Profile, sample *tape.Value) []game.Reply {
	if a.table != nil {
		return a.tableArena.Play(strategies)
	}
	size := len(a.choiceBids)
	strategy := make([]float64, size)
	return buildMixedReplies(strategies, a.recordFirmValues(append(a.broadcastProfileToPlayers(strategies, size), sample), size, func(_ int, in []tape.Array) ([]float64, error) {
		sample := int(in[len(a.sets)].Data[0]) % len(a.strata)
		a.period = (2*sample + 1) * len(a.Demand) / (2 * len(a.strata))
		forEachFirm(in[:len(a.sets)], func(firm int, group tape.Array, player int) {
			a.choices[firm] = byte(random.QuantileIndex(group.ReadPlayer(strategy, player, 0), a.strata[sample][firm]))
		})
		return a.computeCounterfactualProfits()
	}))
}

// ComputeBestResponse implements [game.BestResponder] for the profile as it now stands, which decides whether that is exact.
func (a *arena) ComputeBestResponse(profile game.Profile) (best game.Profile, gains []*tape.Value, kind game.Kind) {
	var arrays []tape.Array
	for i, set := range a.sets {
		arrays = append(arrays, set.Var(profile[i]).Array())
	}
	strategies := tape.CopyRows(arrays, 0)
	profits, kind, err := a.base.ComputeProfits(context.Background(), strategies)
	for _, set := range a.sets {
		own := profits[set.Crowd.FirstPlayer():]
		best = append(best, set.Crowd.Table(1, func(p, _ int) float64 { return float64(floats.MaxIdx(own[p])) }).OneHot(set.Size()))
		gains = append(gains, set.Crowd.Table(1, func(p, _ int) float64 {
			if err != nil {
				return math.Inf(1)
			}
			return floats.Max(own[p]) - floats.Dot(own[p], strategies[set.Crowd.FirstPlayer()+p])
		}))
	}
	return best, gains, kind
}
