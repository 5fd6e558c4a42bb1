package rebalancing

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// RecentTrips names the metric that counts the trips served in the last third of the days.
const RecentTrips = "recent_trips"

// A serviceLog is one replicate's record of the trucks.
type serviceLog struct {
	Round      int     // the latest
	Total      int     // of the trips served in all rounds
	Served     []int   // by day, when it was last played
	Placements [][]int // the same
}

// recordServiceLog records updating the service logs. A round that is played again replaces its entry.
func (a *arena) recordServiceLog(choices *tape.Value) {
	a.batch.Apply([]*tape.Value{choices}, nil, func(round int, in, _ []tape.Array) error {
		day := max(round-1, 0) % a.dayCount
		for r := range a.serviceLogs {
			log := &a.serviceLogs[r]
			if log.Served == nil {
				log.Served, log.Placements = make([]int, a.dayCount), make([][]int, a.dayCount)
			} else if round == log.Round {
				log.Total -= log.Served[day]
			}
			log.Placements[day] = append(log.Placements[day][:0], a.readPlacement(in[0], r)...)
			log.Round, log.Served[day] = round, a.countServedTrips(day, a.placement)
			log.Total += log.Served[day]
		}
		return nil
	})
}

func (a *arena) countRecentTrips(log serviceLog) (trips int) {
	p := a.findRecentPeriod(log.Round)
	for i := range p.length {
		trips += log.Served[a.findDay(p, i)]
	}
	return trips
}

// computeServedShare is 1 on days when there was nothing to serve.
func computeServedShare(trips, of float64) float64 {
	if of == 0 {
		return 1
	}
	return trips / of
}

// EvaluateGap implements [game.GapEvaluator]. The gap is that of a day drawn from the last third.
func (a *arena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	names := []string{"trips_served", RecentTrips, "share_of_best_fixed", "times_random"}
	gap := a.batch.Apply(profile, []tape.Shape{{Size: 1}}, func(round int, in, out []tape.Array) error {
		strategies := make([][]float64, a.Trucks)
		for r := range a.batch.ReplicateCount() {
			for truck := range strategies {
				strategies[truck] = in[0].ReadPlayer(make([]float64, len(a.stations)), truck, r)
			}
			out[0].Data[r] = a.estimateGap(strategies, a.findRecentPeriod(max(round, 1)))
		}
		return nil
	})[0]
	figures := a.batch.Apply(profile, slices.Repeat([]tape.Shape{{Size: 1}}, len(names)), func(round int, _, out []tape.Array) error {
		b := a.ComputeRecentBenchmark(max(round, 1))
		for r, log := range a.serviceLogs {
			recent := float64(a.countRecentTrips(log))
			for i, x := range []float64{float64(log.Total), recent, computeServedShare(recent, float64(b.BestTrips)), computeServedShare(recent, b.RandomTrips)} {
				out[i].Data[r] = x
			}
		}
		return nil
	})
	metrics := make([]game.Metric, len(names))
	for i, name := range names {
		metrics[i] = game.Metric{Name: name, Value: figures[i]}
	}
	return game.Gap{Value: gap, Measure: "nash", Kind: game.Estimate}, metrics
}

// buildSampleKey is the draw of a truck's station in a sample of the expected game.
func buildSampleKey(sample, truck int) random.Key {
	return random.Seed(uint64(sample)).With(uint64(truck))
}

// estimateGap estimates the most that one truck gains in a day by keeping to another station.
func (a *arena) estimateGap(strategies [][]float64, p period) (gap float64) {
	samples, payoffs := countSamplingPasses(p.length)*p.length, make([]float64, a.Trucks*len(a.stations))
	byTruck := slices.Collect(slices.Chunk(payoffs, len(a.stations)))
	for i := range samples {
		for truck, strategy := range strategies {
			a.placement[truck] = buildSampleKey(i, truck).SampleIndex(strategy)
		}
		for truck := range strategies {
			a.addDeviationPayoffs(byTruck[truck], 0, a.findDay(p, i), truck, a.placement)
		}
	}
	for truck, strategy := range strategies {
		gap = max(gap, (floats.Max(byTruck[truck])-floats.Dot(byTruck[truck], strategy))/float64(samples))
	}
	return gap
}

// BuildResultTables implements [game.TableSource], for the last third of the days.
func (a *arena) BuildResultTables([]tape.Array) []game.Table {
	log := a.serviceLogs[0]
	p, filled := a.findRecentPeriod(log.Round), make([]float64, len(a.stations))
	for i := range p.length {
		for _, station := range log.Placements[a.findDay(p, i)] {
			filled[station]++
		}
	}
	floats.Scale(1/float64(p.length), filled)
	return a.buildTables(p, "these learners", a.countRecentTrips(log), filled)
}
