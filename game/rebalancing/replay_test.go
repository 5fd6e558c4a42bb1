package rebalancing

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/testutil/shareddata"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
)

// generateRandomTrips has stations that are ever less busy, and one more location that trucks do not visit.
func generateRandomTrips(seed uint64, stations, days, tripsPerDay int) (r Records) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for i := range stations {
		r.Stations = append(r.Stations, Station{ID: strconv.Itoa(i)})
	}
	for i := range days * tripsPerDay {
		start := int64(i%days*secondsPerDay + 600*rng.IntN(100))
		r.Trips = append(r.Trips, Trip{
			From: int(float64(stations+1) * math.Pow(rng.Float64(), 3)), To: rng.IntN(stations+2) - 1, Start: start, End: start + int64(600*rng.IntN(6)),
		})
	}
	slices.SortStableFunc(r.Trips, func(a, b Trip) int { return cmp.Compare(a.Start, b.Start) })
	return r
}

func mustNewGame(t *testing.T, r Records, f Fleet) *Game {
	t.Helper()
	g, err := New(r, f)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// simulateReferenceDay simulates the trips in time order, and returns the trips served in all and from each location.
func simulateReferenceDay(r Records, bikes, day int, placement []int) (served int, from map[int]int) {
	freeAt, from := map[int][]int64{}, map[int]int{}
	for _, station := range placement {
		freeAt[station] = append(freeAt[station], make([]int64, bikes)...)
	}
	for _, trip := range r.Trips {
		if i := slices.IndexFunc(freeAt[trip.From], func(at int64) bool { return at <= trip.Start }); i >= 0 && int(trip.Start/secondsPerDay) == day {
			freeAt[trip.From] = slices.Delete(freeAt[trip.From], i, i+1)
			freeAt[trip.To] = append(freeAt[trip.To], trip.End)
			served++
			from[trip.From]++
		}
	}
	return served, from
}

func TestPayoffsAreThoseOfAPlainReplay(t *testing.T) {
	const stations, days, bikes = 6, 5, 3
	rng, records := rand.New(rand.NewPCG(1, 1)), generateRandomTrips(1, stations, days, 60)
	for trial := range 200 {
		reward, day := []Reward{Marginal, EqualShare}[trial%2], rng.IntN(days)
		placement, got := []int{rng.IntN(stations), rng.IntN(stations), rng.IntN(stations)}, make([]float64, stations)
		mustNewGame(t, records, Fleet{len(placement), bikes, reward}).newReplay().addDeviationPayoffs(got, 0, day, 0, placement)
		without, _ := simulateReferenceDay(records, bikes, day, placement[1:])
		for placement[0] = 0; placement[0] < stations; placement[0]++ {
			with, from := simulateReferenceDay(records, bikes, day, placement)
			expected := float64(with - without)
			if reward == EqualShare {
				expected = float64(from[placement[0]]) / float64(len(slices.DeleteFunc(slices.Clone(placement), func(s int) bool { return s != placement[0] })))
			}
			if got[placement[0]] != expected {
				t.Fatalf("%s pays %v at %v on day %d, expected %v", reward, got[placement[0]], placement, day, expected)
			}
		}
	}
}

func TestBenchmarksAreThoseOfEveryPlacement(t *testing.T) {
	const stations, days, bikes = 7, 9, 2
	records, best, mean := generateRandomTrips(2, stations, days, 40), 0, 0.0
	for i := range stations * stations {
		trips := 0
		for day := 6; day < days; day++ {
			served, _ := simulateReferenceDay(records, bikes, day, []int{i / stations, i % stations})
			trips += served
		}
		best, mean = max(best, trips), mean+float64(trips)/(stations*stations)
	}
	g := mustNewGame(t, records, Fleet{2, bikes, Marginal})
	if b := g.ComputeRecentBenchmark(days); b.BestTrips != best || b.Kind != game.Exact || math.Abs(b.RandomTrips/mean-1) > 0.02 {
		t.Errorf("got %+v, expected %d at best and %v at random", b, best, mean)
	}
	s := placementSearch{replay: g.newReplay(), period: g.findRecentPeriod(days)}
	if s.improveGreedily(); s.BestTrips != best {
		t.Errorf("the search finds %d trips of %d", s.BestTrips, best)
	}
}

func TestTheBestPlacementIsAnEquilibriumOfMarginalRewards(t *testing.T) {
	rest := mustNewGame(t, generateRandomTrips(3, 8, 6, 50), Fleet{3, 2, Marginal}).FindEquilibrium(t.Context())
	if rest.Gap != 0 || rest.Trips != rest.Benchmark.BestTrips {
		t.Errorf("got %+v", rest)
	}
}

func runLearners(t *testing.T, g *Game, replicates int, rule learn.Rule) (share, timesRandom float64) {
	t.Helper()
	result, err := settle.Run(t.Context(), settle.Experiment{
		Game: g, Learners: []learn.Rule{rule}, Feedback: feedback.Channel{Kind: feedback.Payoff}, Rounds: g.DayCount(), Replicates: replicates, Seed: 1, Threads: 1,
	})
	if err != nil {
		t.Fatal(err)
	}
	shares, _ := result.Final("share_of_best_fixed")
	times, _ := result.Final("times_random")
	return shares.Mean, times.Mean
}

func TestTrucksLearnTheBusyStations(t *testing.T) {
	g := mustNewGame(t, generateRandomTrips(4, 20, 60, 60), Fleet{3, 4, Marginal})
	if share, _ := runLearners(t, g, 8, regret.SharedUCB{Confidence: 1.5}); share < 0.85 {
		t.Errorf("learners serve %v of the best", share)
	}
	if _, times := runLearners(t, g, 8, learn.Uniform{}); math.Abs(times-1) > 0.1 {
		t.Errorf("trucks at random stations serve %v times the benchmark for them", times)
	}
}

func readPublicData(t *testing.T, name string) (string, []byte) {
	t.Helper()
	data, err := source.Read(shareddata.Dir(t, "trips", name))
	if err != nil {
		t.Fatal(err)
	}
	return name, data
}

func TestTrucksServeMoreTripsOnPittsburghData(t *testing.T) {
	stations, _, err := ReadStations(readPublicData(t, "healthyridestations2015Q4.csv"))
	if err != nil {
		t.Fatal(err)
	}
	name, data := readPublicData(t, "healthyride-rentals-2015-q4.csv")
	records, err := ReadTrips(name, data, stations, Layout{})
	if err != nil || len(records.Trips) != 15134 || len(records.Stations) != 50 {
		t.Fatal(len(records.Trips), len(records.Stations), err)
	}
	for _, reward := range []Reward{Marginal, EqualShare} {
		if share, times := runLearners(t, mustNewGame(t, records, Fleet{5, 8, reward}), 30, regret.SharedUCB{Confidence: 1.5}); share < 0.83 || times < 1.45 {
			t.Errorf("under %s the trucks serve %v of the best, and %v times random", reward, share, times)
		}
	}
}
