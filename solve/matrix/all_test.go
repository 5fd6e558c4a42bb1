package matrix_test

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"example.com/settle.git/game/finite"
	"example.com/settle.git/solve"
)

// formatEquilibria lists a solution's equilibria as sorted text.
func formatEquilibria(found *solve.Solution) []string {
	var list []string
	for _, e := range found.Equilibria {
		list = append(list, fmt.Sprint(e.Exact))
	}
	slices.Sort(list)
	return list
}

func TestDegenerateGamesHaveKnownExtremeEquilibria(t *testing.T) {
	data, err := os.ReadFile("testdata/awkward-bimatrix-games.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		What    string         `json:"what"`
		Payoffs [2][][]float64 `json:"payoffs"`
		Extreme [][][]string   `json:"extreme_equilibria"`
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		g := mustNewTable(t, []int{len(c.Payoffs[0]), len(c.Payoffs[0][0])}, slices.Concat(c.Payoffs[0]...), slices.Concat(c.Payoffs[1]...))
		var expected []string
		for _, e := range c.Extreme {
			expected = append(expected, fmt.Sprint(e))
		}
		slices.Sort(expected)
		if found := mustSolve(t, g, solve.Options{All: true}); !slices.Equal(formatEquilibria(found), expected) || !*found.Complete {
			t.Errorf("%s: got %v, expected %v", c.What, formatEquilibria(found), expected)
		}
		if one := mustSolve(t, g, solve.Options{}); !slices.Contains(expected, fmt.Sprint(one.Exact)) {
			t.Errorf("%s: %v is not among %v", c.What, one.Exact, expected)
		}
	}
}

// solveLinearSystem solves an augmented system by elimination, or returns nil if it is singular.
func solveLinearSystem(rows [][]*big.Rat) []*big.Rat {
	for j := range rows {
		i := slices.IndexFunc(rows[j:], func(row []*big.Rat) bool { return row[j].Sign() != 0 })
		if i < 0 {
			return nil
		}
		rows[j], rows[j+i] = rows[j+i], rows[j]
		for i, row := range rows {
			if factor := new(big.Rat).Quo(row[j], rows[j][j]); i != j {
				for k := range row {
					row[k] = new(big.Rat).Sub(row[k], new(big.Rat).Mul(factor, rows[j][k]))
				}
			}
		}
	}
	var solution []*big.Rat
	for j, row := range rows {
		solution = append(solution, new(big.Rat).Quo(row[len(rows)], row[j]))
	}
	return solution
}

// enumerateVertices tries every way to fix a player's strategy x and the opponent's best payoff v by equations
// xₐ = 0 and (payoff of b) = v. It returns the feasible ones, with a bit for each equation that holds.
func enumerateVertices(g *finite.Table, player int) map[string]uint {
	sizes, strides := g.ActionCounts(), g.Strides()
	own, number := sizes[player], func(n int64) *big.Rat { return big.NewRat(n, 1) }
	forms := make([][]*big.Rat, sizes[0]+sizes[1]) // of x, v and a constant; none may be positive
	for label := range forms {
		forms[label] = slices.Repeat([]*big.Rat{number(0)}, own+2)
		owner := min(label/sizes[0], 1)
		if action := label - owner*sizes[0]; owner == player {
			forms[label][action] = number(-1)
		} else {
			forms[label][own] = number(-1)
			for a := range own {
				forms[label][a] = g.ExactPayoff(owner, a*strides[player]+action*strides[owner])
			}
		}
	}
	found := map[string]uint{}
	for chosen := range uint(1) << len(forms) {
		if bits.OnesCount(chosen) != own {
			continue
		}
		system := [][]*big.Rat{append(slices.Repeat([]*big.Rat{number(1)}, own), number(0), number(1))}
		for label, form := range forms {
			if chosen>>label&1 == 1 {
				system = append(system, slices.Clone(form))
			}
		}
		point := solveLinearSystem(system)
		feasible, tightMask := point != nil, uint(0)
		for label, form := range forms {
			value := number(0)
			for k, x := range point {
				value.Add(value, new(big.Rat).Mul(form[k], x))
			}
			if feasible = feasible && value.Sign() <= 0; value.Sign() == 0 {
				tightMask |= 1 << label
			}
		}
		if feasible {
			var text []string
			for _, x := range point[:own] {
				text = append(text, x.RatString())
			}
			found[fmt.Sprint(text)] = tightMask
		}
	}
	return found
}

func TestExtremeEquilibriaMatchBruteForce(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(families)) {
		for seed, sizes := range [][]int{{2, 2}, {3, 3}, {3, 3}, {2, 5}, {5, 3}, {3, 4}, {4, 4}, {4, 4}} {
			g := families[name].generateRandomGame(t, uint64(seed), float64(seed%3/2), sizes...)
			var expected []string
			columns := enumerateVertices(g, 1)
			for x, xTight := range enumerateVertices(g, 0) {
				for y, yTight := range columns {
					if bits.OnesCount(xTight|yTight) == sizes[0]+sizes[1] {
						expected = append(expected, "["+x+" "+y+"]")
					}
				}
			}
			slices.Sort(expected)
			if found := mustSolve(t, g, solve.Options{All: true}); !slices.Equal(formatEquilibria(found), expected) || !*found.Complete {
				t.Errorf("%s, seed %d: got %v, expected %v", name, seed, formatEquilibria(found), expected)
			}
		}
	}
}

func newCoordinationPayoff(*rand.Rand, []int) func(int, []int) float64 {
	return func(_ int, actions []int) float64 {
		if slices.Min(actions) == slices.Max(actions) {
			return 1
		}
		return 0
	}
}

func TestCoordinationHasAnEquilibriumForEachSetOfActions(t *testing.T) {
	if found := mustSolve(t, family(newCoordinationPayoff).generateRandomGame(t, 0, 0, 9, 9), solve.Options{All: true}); len(found.Equilibria) != 511 || !*found.Complete {
		t.Errorf("got %d equilibria, expected 511", len(found.Equilibria))
	}
}

// The count is odd in a game without ties. These are large enough to overflow int64 midway.
func TestGenericGamesHaveOddEquilibriumCount(t *testing.T) {
	for seed := range uint64(10) {
		found := mustSolve(t, newIndependentFamily(newIntegerSampler(9999)).generateRandomGame(t, seed, 0, 9, 10), solve.Options{All: true})
		if len(found.Equilibria)%2 != 1 || !*found.Complete {
			t.Errorf("seed %d: got %d equilibria", seed, len(found.Equilibria))
		}
	}
}

func TestSearchFindsTheMixedEquilibriaOfThreePlayers(t *testing.T) {
	found := mustSolve(t, family(newCoordinationPayoff).generateRandomGame(t, 0, 0, 2, 2, 2), solve.Options{All: true})
	isUniform := func(e solve.Equilibrium) bool {
		return !slices.ContainsFunc(e.Profile, func(s []float64) bool { return !isClose(s[0], 0.5) })
	}
	if len(found.Equilibria) != 3 || !slices.ContainsFunc(found.Equilibria, isUniform) || *found.Complete {
		t.Errorf("expected two pure equilibria and the uniform one, in an incomplete list; got %+v", found)
	}
}

func TestTruncatedListsAreMarkedIncomplete(t *testing.T) {
	indifferent := newIndependentFamily(newIntegerSampler(0)).generateRandomGame(t, 0, 0, 2, 1500)
	for _, g := range []*finite.Table{families["uniform"].generateRandomGame(t, 0, 0, 30, 30), indifferent} {
		found := mustSolve(t, g, solve.Options{All: true})
		if n := len(found.Equilibria); *found.Complete || n < 2 || n*len(g.Actions[1]) > 1<<22 {
			t.Errorf("%v: %d equilibria, complete: %v; %s", g.ActionCounts(), n, *found.Complete, found.Reason)
		}
	}
}

func TestDominanceEliminationAllowsEnumeration(t *testing.T) {
	// Each of three players does best by naming a number just under half of the next one's.
	guessing := family(func(*rand.Rand, []int) func(int, []int) float64 {
		return func(player int, actions []int) float64 {
			distance := float64(actions[player]) - 0.45*float64(actions[(player+1)%3])
			return -distance * distance
		}
	})
	if found := mustSolve(t, guessing.generateRandomGame(t, 0, 0, 20, 20, 20), solve.Options{All: true}); len(found.Equilibria) != 1 || !*found.Complete {
		t.Errorf("got %+v, expected only the profile of zeros", found)
	}
}
