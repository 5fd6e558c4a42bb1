package formula_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/random"
)

// A weightedValue is a type's value with its probability.
type weightedValue struct{ value, probability float64 }

var (
	enumeratedBids   = []float64{0, 0.1, 0.2, 0.3}
	enumeratedShocks = []weightedValue{{0.2, 0.3}, {0.7, 0.7}}
	enumeratedScales = []float64{1, 1.5, 2}
)

// listEnumeratedTypes gives the types of newEnumeratedSpec, whose probabilities depend on the shock.
func listEnumeratedTypes(shock float64) []weightedValue {
	return []weightedValue{{0.1, shock / 2}, {0.3, shock / 2}, {0.9, 1 - shock}}
}

// newEnumeratedSpec has three bidders with correlated types and their own scales, and a single seller with a hidden cost.
func newEnumeratedSpec(reward string) formula.Spec {
	of := formula.Of
	bid := []formula.Action{{Name: of("b"), Low: of("0"), High: of("0.3"), Points: of("4")}}
	network := func(int) (formula.Network, error) {
		return formula.Network{Links: []formula.Link{{From: 0, To: 1, Weight: 2}, {From: 2, To: 1, Weight: 1}, {From: 1, To: 0, Weight: 3}}}, nil
	}
	bidders := formula.Player{
		Name: of("bidder"), Count: of("3"), Actions: bid, Reward: of(reward), Network: network,
		Params:  []formula.Param{{Name: of("scale"), Value: formula.Rows{enumeratedScales}}},
		Private: []formula.Param{{Name: of("v"), Value: formula.Discrete{Values: of("[0.1, 0.3, 0.9]"), Probabilities: of("[shock / 2, shock / 2, 1 - shock]")}}},
	}
	seller := formula.Player{
		Name: of("seller"), Actions: []formula.Action{{Name: of("r"), Points: of("[0.1, 0.3]")}}, Reward: of("0 * r"),
		Params: []formula.Param{{Name: of("cost"), Value: formula.Draw{Distribution: "bernoulli", Args: []formula.Text{of("0.25")}}}},
	}
	shock := formula.Param{Name: of("shock"), Value: formula.Discrete{Values: of("[0.2, 0.7]"), Probabilities: of("[0.3, 0.7]")}}
	return formula.Spec{Params: []formula.Param{shock}, Players: []formula.Player{bidders, seller}}
}

// An outcome is one joint realisation of newEnumeratedSpec.
type outcome struct {
	shock, cost, reserve float64
	values, bids         [3]float64
}

func computeShare(terms [3]float64, player int) float64 {
	highest, tieCount := slices.Max(terms[:]), 0.0
	for _, x := range terms {
		if x > highest-1e-12 {
			tieCount++
		}
	}
	return convertBool(terms[player] > highest-1e-12) / tieCount
}

func findHighestOther(terms [3]float64, player int) float64 {
	return max(terms[(player+1)%3], terms[(player+2)%3])
}

func addTerms(terms [3]float64) float64 { return terms[0] + terms[1] + terms[2] }

func convertBool(isTrue bool) float64 {
	if isTrue {
		return 1
	}
	return 0
}

// enumerateOutcomes calls visit with every outcome, each bidder's type and choice, the probability of everything
// but the bids, and that of each bid.
func enumerateOutcomes(profile [][]float64, visit func(o outcome, types, choices [3]int, probability float64, bidProbabilities [3]float64)) {
	for code := range 2 * 2 * 2 * 12 * 12 * 12 {
		shock, cost, reserve := enumeratedShocks[code%2], code/2%2, code/4%2
		o := outcome{shock: shock.value, cost: float64(cost), reserve: []float64{0.1, 0.3}[reserve]}
		probability := shock.probability * []float64{0.75, 0.25}[cost] * profile[3][reserve]
		var types, choices [3]int
		var bidProbabilities [3]float64
		for player, rest := 0, code/8; player < 3; player, rest = player+1, rest/12 {
			types[player], choices[player] = rest%12/4, rest%4
			drawn := listEnumeratedTypes(o.shock)[types[player]]
			o.values[player], o.bids[player], bidProbabilities[player] = drawn.value, enumeratedBids[choices[player]], profile[player][rest%12]
			probability *= drawn.probability
		}
		visit(o, types, choices, probability, bidProbabilities)
	}
}

// enumerateGapAndWelfare returns the highest gain of a bidder from a best response, and the sum of the bidders' payoffs.
func enumerateGapAndWelfare(profile [][]float64, reward func(o outcome, player int) float64) (gap, welfare float64) {
	var payoffs [3][3][4]float64 // by player, type and choice
	enumerateOutcomes(profile, func(o outcome, types, choices [3]int, probability float64, bidProbabilities [3]float64) {
		for i := range 3 {
			payoffs[i][types[i]][choices[i]] += probability * bidProbabilities[(i+1)%3] * bidProbabilities[(i+2)%3] * reward(o, i)
		}
	})
	for i, byType := range payoffs {
		mean, best := 0.0, 0.0
		for typeIndex, byChoice := range byType {
			best += slices.Max(byChoice[:])
			for choice, payoff := range byChoice {
				mean += payoff * profile[i][4*typeIndex+choice]
			}
		}
		gap, welfare = max(gap, best-mean), welfare+mean
	}
	return gap, welfare
}

func drawRandomProfile(groups []game.Group) (profile [][]float64) {
	for _, g := range groups {
		for range g.Players {
			strategy := make([]float64, g.ComponentCount())
			for i := range strategy {
				strategy[i] = random.Seed(uint64(len(profile))).With(uint64(i)).Uniform()
			}
			for mix := range slices.Chunk(strategy, len(g.TypeChoices)) {
				total := 0.0
				for _, weight := range mix {
					total += weight
				}
				for i := range mix {
					mix[i] /= total
				}
			}
			profile = append(profile, strategy)
		}
	}
	return profile
}

func auditRandomProfile(t *testing.T, spec formula.Spec) ([][]float64, *certify.Audit) {
	t.Helper()
	g, err := formula.NewBayesian(spec)
	if err != nil {
		t.Fatal(err)
	}
	profile := drawRandomProfile(g.Groups())
	audit, err := certify.AuditProfile(t.Context(), g, profile, certify.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	return profile, audit
}

var enumeratedRewards = map[string]func(o outcome, i int) float64{
	"wins(b) * (v - b)": func(o outcome, i int) float64 { return computeShare(o.bids, i) * (o.values[i] - o.bids[i]) },
	"wins(b) * (shock - rival(b))": func(o outcome, i int) float64 {
		return computeShare(o.bids, i) * (o.shock - findHighestOther(o.bids, i))
	},
	"wins(b) * (mean(v) - b)":    func(o outcome, i int) float64 { return computeShare(o.bids, i) * (addTerms(o.values)/3 - o.bids[i]) },
	"exp(v * max_others(b)) - b": func(o outcome, i int) float64 { return math.Exp(o.values[i]*findHighestOther(o.bids, i)) - o.bids[i] },
	"b * (scale - sum(b) - v)": func(o outcome, i int) float64 {
		return o.bids[i] * (enumeratedScales[i] - addTerms(o.bids) - o.values[i])
	},
	"(sum(b) >= 0.3) * v - b":        func(o outcome, i int) float64 { return convertBool(addTerms(o.bids) > 0.29)*o.values[i] - o.bids[i] },
	"wins(b) * sqrt(sum(b)) - b":     func(o outcome, i int) float64 { return computeShare(o.bids, i)*math.Sqrt(addTerms(o.bids)) - o.bids[i] },
	"sum(b) * sum(v) - total([b,v])": func(o outcome, i int) float64 { return addTerms(o.bids)*addTerms(o.values) - o.bids[i] - o.values[i] },
	"wins(scale * b) * wins(v) - b": func(o outcome, i int) float64 {
		return computeShare([3]float64{o.bids[0], 1.5 * o.bids[1], 2 * o.bids[2]}, i)*computeShare(o.values, i) - o.bids[i]
	},
	"wins(b) * (b >= r) * (v - max(r, rival(b)) - cost)": func(o outcome, i int) float64 {
		return computeShare(o.bids, i) * convertBool(o.bids[i] >= o.reserve) * (o.values[i] - max(o.reserve, findHighestOther(o.bids, i)) - o.cost)
	},
	"where(b > 0, v * b / sum(b), 0.01)": func(o outcome, i int) float64 {
		if o.bids[i] == 0 {
			return 0.01
		}
		return o.values[i] * o.bids[i] / addTerms(o.bids)
	},
	"wins(b) * v - sum(wins(b) * b) / 3": func(o outcome, i int) float64 { return computeShare(o.bids, i)*o.values[i] - slices.Max(o.bids[:])/3 },
	"b * sum(b > r) - b": func(o outcome, i int) float64 {
		return o.bids[i] * (convertBool(o.bids[0] > o.reserve) + convertBool(o.bids[1] > o.reserve) + convertBool(o.bids[2] > o.reserve) - 1)
	},
	"b * (neighbours(b * v) - b)": func(o outcome, i int) float64 {
		return o.bids[i] * ([]float64{3 * o.bids[1] * o.values[1], 2*o.bids[0]*o.values[0] + o.bids[2]*o.values[2], 0}[i] - o.bids[i])
	},
}

func TestBayesianGapMatchesEnumeration(t *testing.T) {
	for source, reward := range enumeratedRewards {
		t.Run(source, func(t *testing.T) {
			profile, audit := auditRandomProfile(t, newEnumeratedSpec(source))
			expectedGap, expectedWelfare := enumerateGapAndWelfare(profile, reward)
			if actual := audit.Metrics[game.WelfareMetric]; math.Abs(audit.Gap.Value-expectedGap) > 1e-12 || math.Abs(actual-expectedWelfare) > 1e-12 || audit.Gap.Kind != game.Exact {
				t.Errorf("the gap is %v and the welfare %v, expected an exact %v and %v", audit.Gap, actual, expectedGap, expectedWelfare)
			}
		})
	}
}

func TestBayesianMetricsMatchEnumeration(t *testing.T) {
	spec := newEnumeratedSpec("wins(b) * (v - b)")
	spec.Metrics = []formula.Metric{{Name: formula.Of("mixed"), Formula: formula.Of("2 * sum(wins(b) * b) - mean(b)^2 + r")}}
	profile, audit := auditRandomProfile(t, spec)
	expected := 0.0
	enumerateOutcomes(profile, func(o outcome, _, _ [3]int, probability float64, bids [3]float64) {
		expected += probability * bids[0] * bids[1] * bids[2] * (2*slices.Max(o.bids[:]) - math.Pow(addTerms(o.bids)/3, 2) + o.reserve)
	})
	if actual := audit.Metrics["mixed"]; math.Abs(actual-expected) > 1e-12 {
		t.Errorf("the metric is %v, expected %v", actual, expected)
	}
}

// newUniformSpec has a family with values and bids on the same grid.
func newUniformSpec(count, points int, reward string) formula.Spec {
	of := formula.Of
	pointCount := of(fmt.Sprint(points))
	return formula.Spec{Players: []formula.Player{{
		Name: of("bidder"), Count: of(fmt.Sprint(count)), Reward: of(reward),
		Actions: []formula.Action{{Name: of("b"), Low: of("0"), High: of("1"), Points: pointCount}},
		Private: []formula.Param{{Name: of("v"), Value: formula.Draw{Distribution: "uniform", Args: []formula.Text{of("0"), of("1")}, Points: pointCount}}},
	}}}
}

// The second moment of a sum is known from its terms, and a lattice of 512 points adds a negligible variance to it.
func TestSumWithTooManyValuesIsEstimated(t *testing.T) {
	const count, points = 12, 24
	profile, audit := auditRandomProfile(t, newUniformSpec(count, points, "sum(b^0.7)^2"))
	totalMean, totalVariance := 0.0, 0.0
	for _, strategy := range profile {
		mean, meanSquare := 0.0, 0.0
		for i, probability := range strategy {
			term := math.Pow(float64(i%points)/(points-1), 0.7)
			mean, meanSquare = mean+probability*term/points, meanSquare+probability*term*term/points
		}
		totalMean, totalVariance = totalMean+mean, totalVariance+meanSquare-mean*mean
	}
	if actual, expected := audit.Metrics[game.WelfareMetric]/count, totalMean*totalMean+totalVariance; math.Abs(actual-expected) > 1e-4 || audit.Gap.Kind != game.Estimate {
		t.Errorf("the mean reward is %v with a gap of kind %s, expected %v and an estimate", actual, audit.Gap.Kind, expected)
	}
}

// Against bids of 0, the value 1 gains by bidding just above 0, and not by the next point of the grid.
func TestOffGridGapBreaksTies(t *testing.T) {
	g, err := formula.NewBayesian(newUniformSpec(2, 2, "wins(b) * (v - b)"))
	if err != nil {
		t.Fatal(err)
	}
	audit, err := certify.AuditProfile(t.Context(), g, [][]float64{{1, 0, 1, 0}, {1, 0, 1, 0}}, certify.Options{Threads: 1})
	if err != nil || audit.Gap.Value != 0 || math.Abs(audit.Metrics[formula.OffGridGapMetric]-0.25) > 1e-5 {
		t.Errorf("the audit is %+v with error %v, expected a gap of 0 on the grid and 0.25 off it", audit, err)
	}
}

func TestOptimalWelfareIsTheExpectedHighestValue(t *testing.T) {
	const count, points = 10, 16
	expected := 0.0
	for i := 1.0; i < points; i++ {
		expected += (1 - math.Pow(i/points, count)) / (points - 1)
	}
	riskAverse := newUniformSpec(count, points, "wins(b) * (1 - exp(b - v))")
	riskAverse.Metrics = []formula.Metric{{Name: formula.Of(formula.WelfareMetric), Formula: formula.Of("sum(wins(b) * v)")}}
	for name, c := range map[string]struct {
		spec     formula.Spec
		expected float64
	}{
		"all-pay": {newUniformSpec(count, points, "wins(b) * v - b"), expected}, "stated welfare": {riskAverse, expected},
		"common value": {newUniformSpec(3, 4, "wins(b) * (mean(v) - b)"), 0.5}, "no auction": {newUniformSpec(2, 4, "b * (1 - sum(b) - v)"), math.NaN()},
	} {
		g, err := formula.NewBayesian(c.spec)
		if err != nil {
			t.Fatal(err)
		}
		if actual, kind := g.ComputeOptimalWelfare(); math.Abs(actual-c.expected) > 1e-12 || (kind == game.Exact) == math.IsNaN(c.expected) {
			t.Errorf("%s: the optimum is %v (%s), expected %v", name, actual, kind, c.expected)
		}
	}
}

func TestInvalidBayesianGamesAreRefused(t *testing.T) {
	for expected, spec := range map[string]formula.Spec{
		"can be NaN, as at v=0 b=0.25": newUniformSpec(2, 5, "wins(b) * sqrt(v - b)"),
		"the same in every round":      newUniformSpec(2, 5, "wins(b) * (v - b) * t"),
		"no sum or contest inside":     newUniformSpec(10, 64, "v - sum(wins(b) * b)"),
		"may have 1000 players":        newUniformSpec(1001, 2, "v * b"),
		"players × types × choices is": newUniformSpec(2, 4096, "v * b"),
	} {
		if _, err := formula.NewBayesian(spec); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("the error is %v, expected %q", err, expected)
		}
	}
}

func FuzzBayesianReward(f *testing.F) {
	for source := range enumeratedRewards {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		g, err := formula.NewBayesian(newEnumeratedSpec(source))
		if err != nil {
			return
		}
		if audit, err := certify.AuditProfile(t.Context(), g, drawRandomProfile(g.Groups()), certify.Options{Threads: 1}); err == nil && audit.Gap.Value < 0 {
			t.Errorf("the gap is %v", audit.Gap.Value)
		}
	})
}
