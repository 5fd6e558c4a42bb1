// Package rebalancing is the game of trucks that restock a bike-sharing system.
//
// A round is a day. The system is emptied overnight, and each truck leaves its bikes at one station.
// The day's recorded trips are then replayed in order: a trip is served if a bike stands at its start,
// and that bike is free again at its destination when it ends.
package rebalancing

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"sync"

	"example.com/settle.git/game"
)

// Reward says what a truck is paid, in trips.
type Reward string

const (
	// Marginal pays the trips, anywhere in the system, that would be lost without the truck.
	Marginal Reward = "marginal"
	// EqualShare divides the trips served from a station among the trucks that filled it.
	EqualShare Reward = "equal-share"
)

// Station is a location that a truck may fill. Its position is NaN if it is not known.
type Station struct {
	ID, Name            string
	Latitude, Longitude float64
}

// UnknownLocation is the location of a trip's end that was not recorded.
const UnknownLocation = -1

// Trip is one recorded ride. A location is the index of a station, a higher number for a location that trucks
// do not visit, or [UnknownLocation]. Times are in seconds, and a day starts at each multiple of 86,400.
type Trip struct {
	From, To   int
	Start, End int64
}

const secondsPerDay = 24 * 60 * 60

// Records are a system's stations and trips.
type Records struct {
	Stations []Station
	// Unlisted are the locations that trucks do not visit, which are numbered after the stations.
	Unlisted []Station
	Trips    []Trip
	// Notices lists what the reader ignored in the trips, or found suspect.
	Notices []string
}

// Fleet describes the trucks.
type Fleet struct {
	Trucks, Bikes int // Bikes is the load of one truck
	Reward        Reward
}

// Limits of a game.
const (
	MaxTruckCount    = 200
	MaxBikeCount     = 200
	maxStationDays   = 1 << 24
	maxTruckStations = 1 << 17
)

// Game is a fleet applied to trip records. Days without a trip are left out, and play that outlasts the
// days starts them over.
type Game struct {
	Fleet
	stations []Station
	unlisted game.Table
	dayCount int
	// firstRides has, by day and then station, the earliest ride from there.
	firstRides []int32
	// nextRides has, by ride, the first from its destination that day once it has ended.
	nextRides []int32
	// benchmarks has a func() Benchmark for each period that has been asked about.
	benchmarks sync.Map
}

// A ride is a trip, by its index. The rides from one location on one day are in order, and are followed by
// an index whose next ride is noRide. The index 0 is such an end too.
const noRide = -1

// New returns a game, or a [game.InputError].
func New(r Records, f Fleet) (*Game, error) {
	switch {
	case f.Trucks < 1 || f.Trucks > MaxTruckCount:
		return nil, game.NewInputError("game.trucks", "must be from 1 to %d", MaxTruckCount)
	case f.Bikes < 1 || f.Bikes > MaxBikeCount:
		return nil, game.NewInputError("game.bikes", "must be from 1 to %d", MaxBikeCount)
	case f.Reward != Marginal && f.Reward != EqualShare:
		return nil, game.NewInputError("game.reward", "must be %s or %s", Marginal, EqualShare)
	case !slices.ContainsFunc(r.Trips, func(t Trip) bool { return t.From >= 0 && t.From < len(r.Stations) }):
		return nil, game.NewInputError("game.trips", "no trip starts at any of the %d stations; the trips and the stations must name them alike", len(r.Stations))
	case f.Trucks*len(r.Stations) > maxTruckStations:
		return nil, game.NewInputError("game.trucks", "%d trucks times %d stations is more than the limit of %d", f.Trucks, len(r.Stations), maxTruckStations)
	}
	trips := slices.DeleteFunc(slices.Clone(r.Trips), func(t Trip) bool { return t.From < 0 })
	slices.SortStableFunc(trips, func(a, b Trip) int { return cmp.Compare(a.Start, b.Start) })
	g := &Game{Fleet: f, stations: slices.Clone(r.Stations), unlisted: buildUnlistedStartsTable(r), nextRides: []int32{noRide}}
	for len(trips) > 0 {
		if (g.dayCount+1)*len(g.stations) > maxStationDays {
			return nil, game.NewInputError("game.trips", "the days times the %d stations are more than the limit of %d", len(g.stations), maxStationDays)
		}
		today := trips[0].Start / secondsPerDay
		count := sort.Search(len(trips), func(i int) bool { return trips[i].Start/secondsPerDay > today })
		g.addDay(trips[:count])
		trips = trips[count:]
	}
	return g, nil
}

// addDay links a day's trips, which are in order.
func (g *Game) addDay(trips []Trip) {
	leaving, first := map[int][]int{}, map[int]int{}
	for i, t := range trips {
		leaving[t.From] = append(leaving[t.From], i)
	}
	for _, location := range slices.Sorted(maps.Keys(leaving)) {
		first[location] = len(g.nextRides)
		g.nextRides = append(append(g.nextRides, make([]int32, len(leaving[location]))...), noRide)
	}
	for station := range g.stations {
		g.firstRides = append(g.firstRides, int32(first[station]))
	}
	for location, rides := range leaving {
		for k, i := range rides {
			there := leaving[trips[i].To]
			next := sort.Search(len(there), func(j int) bool { return there[j] > i && trips[there[j]].Start >= trips[i].End })
			g.nextRides[first[location]+k] = int32(first[trips[i].To] + next)
		}
	}
	g.dayCount++
}

// DayCount returns the number of days that have trips.
func (g *Game) DayCount() int { return g.dayCount }

// Groups implements [game.Game].
func (g *Game) Groups() []game.Group {
	ids := make([]string, len(g.stations))
	for i, s := range g.stations {
		ids[i] = s.ID
	}
	return []game.Group{game.NewFiniteGroup("truck", g.Trucks, "station", ids)}
}

// ProveProperties implements [game.Prover].
func (g *Game) ProveProperties(p game.Property, _ bool) game.Proof {
	if p == game.Potential && g.Reward == Marginal {
		return game.Proof{Holds: true, Reason: "a truck that moves gains just what the system gains, in trips served"}
	}
	return game.Proof{}
}

// A period is a run of days, which may wrap round from the last to the first.
type period struct{ first, length int }

// findRecentPeriod returns the days of the last third of the rounds so far, each once.
func (g *Game) findRecentPeriod(round int) period {
	if length := (round + 2) / 3; length < g.dayCount {
		return period{(round - length) % g.dayCount, length}
	}
	return period{0, g.dayCount}
}

// findDay returns the i-th day of a period, which repeats.
func (g *Game) findDay(p period, i int) int { return (p.first + i%p.length) % g.dayCount }
