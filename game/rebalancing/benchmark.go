package rebalancing

import (
	"slices"
	"sync"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
)

// Benchmark is what other ways to place the trucks serve on some days.
type Benchmark struct {
	DayCount int
	// Best is the best fixed placement in hindsight: a station for each truck. Kind says whether all
	// placements were tried.
	Best      []int
	BestTrips int
	Kind      game.Kind
	// RandomTrips is the mean over a sample of placements in which each truck takes any station.
	RandomTrips float64
}

// ComputeRecentBenchmark returns the benchmark for the last third of the days, in a run of so many rounds.
func (g *Game) ComputeRecentBenchmark(rounds int) Benchmark {
	return g.computePlacementBenchmark(g.findRecentPeriod(rounds))
}

// computePlacementBenchmark is computed once for all replicates.
func (g *Game) computePlacementBenchmark(p period) Benchmark {
	once, _ := g.benchmarks.LoadOrStore(p, sync.OnceValue(func() Benchmark {
		const maxExhaustiveFills = 1 << 18
		s := placementSearch{replay: g.newReplay(), period: p}
		s.RandomTrips, s.DayCount, s.Kind = s.estimateRandomTrips(), p.length, game.Estimate
		if countPlacements(len(g.stations), g.Trucks)*float64(p.length) <= maxExhaustiveFills {
			s.Kind = game.Exact
			s.tryAllPlacements(make([]int, 0, g.Trucks), 0)
		} else {
			s.improveGreedily()
		}
		return s.Benchmark
	}))
	return once.(func() Benchmark)()
}

// countPlacements counts the ways to put trucks that are all alike at stations.
func countPlacements(stations, trucks int) float64 {
	ways := 1.0
	for k := range trucks {
		ways *= float64(stations+k) / float64(k+1)
	}
	return ways
}

// A placementSearch has the same trucks placed on all the days of a period.
type placementSearch struct {
	*replay
	Benchmark
	period period
}

func (s *placementSearch) addTruck(station int) {
	for i := range s.period.length {
		s.addTruckloadToStation(s.findDay(s.period, i), station)
	}
}

func (s *placementSearch) estimateRandomTrips() float64 {
	const sampledTrucks = 1 << 14
	passes, total, placement := sampledTrucks/s.Trucks/s.period.length+1, 0, make([]int, s.Trucks)
	for i := range passes * s.period.length {
		for truck := range placement {
			placement[truck] = int(random.Seed(uint64(i)).With(uint64(truck)).Uniform() * float64(len(s.stations)))
		}
		total += s.countServedTrips(s.findDay(s.period, i), placement)
	}
	return float64(total) / float64(passes)
}

// tryAllPlacements completes a placement in every way that uses no station before the given one.
func (s *placementSearch) tryAllPlacements(placement []int, from int) {
	before := len(s.served)
	if len(placement) == s.Trucks {
		if before > s.BestTrips || s.Best == nil {
			s.Best, s.BestTrips = slices.Clone(placement), before
		}
		return
	}
	for station := from; station < len(s.stations); station++ {
		s.addTruck(station)
		s.tryAllPlacements(append(placement, station), station)
		s.undoTruckloads(before)
	}
}

// improveGreedily adds the trucks greedily, and then moves one at a time while that serves more trips.
func (s *placementSearch) improveGreedily() {
	for len(s.Best) < s.Trucks {
		station, trips := s.findBestAddition(s.Best)
		s.Best, s.BestTrips = append(s.Best, station), trips
	}
	for truck, unmoved := 0, 1; unmoved < s.Trucks; truck, unmoved = (truck+1)%s.Trucks, unmoved+1 {
		if station, trips := s.findBestAddition(slices.Delete(slices.Clone(s.Best), truck, truck+1)); trips > s.BestTrips {
			s.Best[truck], s.BestTrips, unmoved = station, trips, 0
		}
	}
}

// findBestAddition returns the best station for one more truck, and the trips that all then serve.
func (s *placementSearch) findBestAddition(others []int) (best, trips int) {
	totals := make([]int, len(s.stations))
	for i := range s.period.length { // a day at a time stays in the cache
		day := s.findDay(s.period, i)
		for _, station := range others {
			s.addTruckloadToStation(day, station)
		}
		without := len(s.served)
		for station := range totals {
			totals[station] += without + s.addTruckloadToStation(day, station)
			s.undoTruckloads(without)
		}
		s.undoTruckloads(0)
	}
	trips = slices.Max(totals)
	return slices.Index(totals, trips), trips
}
