package rebalancing

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/game"
)

// WorstRatio is the share of the best fixed placement's trips that trucks with no regret are sure of,
// if each further bike adds no more than the one before (Vetta, 2002). A replay has exceptions: a bike
// that finds the first trip taken may take one to a busier location.
const WorstRatio = 0.5

// buildTables compares a way to place the trucks with the benchmarks, and lists the stations, those that
// it fills most often first. filled has the trucks that each station gets in a night, on average.
func (r *replay) buildTables(p period, label string, trips int, filled []float64) []game.Table {
	b := r.computePlacementBenchmark(p)
	best := float64(b.BestTrips)
	comparison := game.Table{Name: "comparison", Columns: []string{"placement", "days", "trips", "share_of_best_fixed", "kind"}}
	add := func(name string, trips float64, kind game.Kind) {
		comparison.Rows = append(comparison.Rows, []any{name, p.length, trips, computeServedShare(trips, best), string(kind)})
	}
	add("best fixed in hindsight", best, b.Kind)
	add(label, float64(trips), game.Exact)
	add("random stations", b.RandomTrips, game.Estimate)
	add("efficiency bound", WorstRatio*best, b.Kind)

	stations := game.Table{Name: "stations", Columns: []string{"station", "trucks", "best_fixed", "demand", "latitude", "longitude", "name"}}
	order, demand, inBest := make([]int, len(r.stations)), make([]int, len(r.stations)), make([]int, len(r.stations))
	for station := range order {
		order[station] = station
		for i := range p.length {
			requested, _ := r.countDepartures(r.findDay(p, i), station)
			demand[station] += requested
		}
	}
	for _, station := range b.Best {
		inBest[station]++
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(filled[j], filled[i]), demand[j]-demand[i]) })
	for _, i := range order {
		s := r.stations[i]
		row := []any{s.ID, filled[i], inBest[i], float64(demand[i]) / float64(p.length), s.Latitude, s.Longitude, s.Name}
		if math.IsNaN(s.Latitude + s.Longitude) {
			row[4], row[5] = "", ""
		}
		stations.Rows = append(stations.Rows, row)
	}
	if r.unlisted.Rows != nil {
		return []game.Table{comparison, stations, r.unlisted}
	}
	return []game.Table{comparison, stations}
}

// buildUnlistedStartsTable counts the trips that start where trucks may not go, the busiest location first.
func buildUnlistedStartsTable(r Records) game.Table {
	starts := make([]int, len(r.Unlisted))
	for _, trip := range r.Trips {
		if i := trip.From - len(r.Stations); i >= 0 && i < len(starts) {
			starts[i]++
		}
	}
	t := game.Table{Name: "unlisted_stations", Columns: []string{"station", "name", "trips"}}
	for i, s := range r.Unlisted {
		if starts[i] > 0 {
			t.Rows = append(t.Rows, []any{s.ID, s.Name, starts[i]})
		}
	}
	slices.SortStableFunc(t.Rows, func(a, b []any) int { return b[2].(int) - a[2].(int) })
	return t
}
