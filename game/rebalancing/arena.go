package rebalancing

import (
	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// An arena is a [game.Finite]. For mixed strategies it draws the others' stations.
type arena struct {
	*replay
	batch       *tape.Batch
	set         *space.Set
	serviceLogs []serviceLog // by replicate
	isDrawn     bool         // the engine draws the stations, so the draws of Play are hypothetical
	placement   []int
	payoffs     []float64 // by station
}

// Open implements [game.Game].
func (g *Game) Open(b *tape.Batch) (game.Arena, error) {
	a := &arena{
		replay: g.newReplay(), batch: b, serviceLogs: make([]serviceLog, b.ReplicateCount()),
		set:       space.MixedStrategies(game.NewCrowds(b, g.Groups())[0], len(g.stations)),
		placement: make([]int, g.Trucks), payoffs: make([]float64, len(g.stations)),
	}
	b.Remember(&a.serviceLogs)
	return a, nil
}

func (a *arena) Sets() []*space.Set { return []*space.Set{a.set} }

// PayoffRange implements [game.Finite], with the maximum that a single truck serves in a day.
func (a *arena) PayoffRange() float64 {
	maxTrips := 0
	for i := range a.firstRides {
		maxTrips = max(maxTrips, a.countServedTrips(i/len(a.stations), []int{i % len(a.stations)}))
	}
	return float64(maxTrips)
}

// PlayChoices implements [game.Finite].
func (a *arena) PlayChoices(choices game.Profile) []game.Reply {
	a.isDrawn = true
	a.recordServiceLog(choices[0])
	today := a.batch.Round().Plus(-1)
	return []game.Reply{{Payoff: a.recordPayoffs(choices[0], today, 1), Gradient: a.recordPayoffs(choices[0], today, len(a.stations))}}
}

func (a *arena) Play(strategies game.Profile) []game.Reply {
	choices := strategies[0].SampleIndex(a.set.Crowd.Draws("station", 1).Uniform())
	if !a.isDrawn {
		a.recordServiceLog(choices)
	}
	return a.buildReplies(strategies[0], choices, a.batch.Round().Plus(-1))
}

// SampleCount implements [game.ExpectationSampler]. The expected game is that of a day drawn from all the records.
func (a *arena) SampleCount() int { return countSamplingPasses(a.dayCount) * a.dayCount }

// countSamplingPasses returns the number of passes over the days for an adequate sample of the others' stations.
func countSamplingPasses(days int) int {
	const minSampleCount = 16
	return (minSampleCount + days - 1) / days
}

// SampleExpectation implements [game.ExpectationSampler].
func (a *arena) SampleExpectation(strategies game.Profile, sample *tape.Value) []game.Reply {
	uniforms := a.batch.Transform([]*tape.Value{sample}, a.set.Crowd.Shape(1), func(in []tape.Array, out tape.Array) {
		for r := range a.batch.ReplicateCount() {
			for truck := range a.Trucks {
				out.Data[out.DataIndex(truck, 0, r)] = buildSampleKey(int(in[0].At(0, 0, r)), truck).Uniform()
			}
		}
	})
	return a.buildReplies(strategies[0], strategies[0].SampleIndex(uniforms), sample)
}

func (a *arena) buildReplies(strategies, choices, day *tape.Value) []game.Reply {
	payoffs := a.recordPayoffs(choices, day, len(a.stations))
	return []game.Reply{{Payoff: payoffs.Dot(strategies), Gradient: payoffs}}
}

// recordPayoffs records what each truck is paid on a day: at its own station if the size is 1, or else at each.
func (a *arena) recordPayoffs(choices, day *tape.Value, size int) *tape.Value {
	return a.batch.Transform([]*tape.Value{choices, day}, a.set.Crowd.Shape(size), func(in []tape.Array, out tape.Array) {
		payoffs := a.payoffs[:size]
		for r := range a.batch.ReplicateCount() {
			for truck, from := range a.readPlacement(in[0], r) {
				if clear(payoffs); size > 1 {
					from = 0
				}
				a.addDeviationPayoffs(payoffs, from, max(int(in[1].At(0, 0, r)), 0)%a.dayCount, truck, a.placement)
				out.WritePlayer(payoffs, truck, r)
			}
		}
	})
}

// readPlacement returns the stations that a replicate's trucks chose, which last until the next call.
func (a *arena) readPlacement(choices tape.Array, replicate int) []int {
	for truck := range a.placement {
		a.placement[truck] = int(choices.At(truck, 0, replicate))
	}
	return a.placement
}
