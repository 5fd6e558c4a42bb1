package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/internal/testutil/randomgame"
	"example.com/settle.git/random"
)

func generateFormula(r *rand.Rand, leaves []string, depth int) string {
	forms := []string{
		"(@ + @)", "(@ - @)", "(@ - @)", "(@ * @)", "(@ * @)", "(@ / @)", "(-@)", "(-@^2)", "(@^3)", "(@^0.5)", "(@^1.5)", "(@^-1)", "(@^a)",
		"log(@)", "exp(@)", "abs(@)", "min(@, @)", "max(@, @)", "tanh(@)", "sin(@)", "cos(@)", "sum(@)", "mean(@)", "neighbours(@)", "total(@)",
		"where(s > 0, @, @)", "(@ - x^2)", "(x * @)",
	}
	if depth == 0 || r.IntN(6) == 0 {
		return leaves[r.IntN(len(leaves))]
	}
	text := forms[r.IntN(len(forms))]
	for strings.Contains(text, "@") {
		text = strings.Replace(text, "@", generateFormula(r, leaves, depth-1), 1)
	}
	return text
}

// TestProvedPropertiesHold tests the claims about random formulas at random profiles.
func TestProvedPropertiesHold(t *testing.T) {
	r, claims := rand.New(rand.NewPCG(1, 2)), 0
	for trial := range max(randomgame.GameCount(0), 600) {
		actions, leaves := []string{positive, signed, pair, vector}[trial%4], []string{"x", "x", "x", "sum(x)", "v", "s", "1", "3", "0.2"}
		leaves = append(leaves, [][]string{nil, nil, {"y", "y", "mean(y)"}, {"w", "x[1]"}}[trial%4]...)
		reward := fmt.Sprintf("total(%s)", generateFormula(r, leaves, 2+trial%3))
		if strings.Count(reward, "neighbours") > 1 {
			continue
		}
		g := loadPlayerFamilyGame(t, 3, actions, reward)
		curvature, monotone, zeroSum := g.Groups()[0].Curvature, game.ProveProperties(g, game.Monotone, false).Holds, game.ProveProperties(g, game.ZeroSum, false).Holds
		modulus, potential := game.ProveProperties(g, game.StronglyMonotone, false).Modulus, game.ProveProperties(g, game.Potential, false).Holds
		if curvature == game.Unknown && !monotone && !potential && !zeroSum {
			continue
		}
		claims++
		f, err := field.Open(g, 1, 1, 1)
		if err != nil {
			t.Fatal(err)
		}
		for i := range 24 {
			a, b, player := f.SamplePoint(random.Seed(uint64(i))), f.SamplePoint(random.Seed(uint64(100+i))), i%3
			move := func(z []float64, p int) []float64 { return f.Player(p%3).WithAction(z, f.Player(p%3).Action(b)) }
			unilateral, other, both := move(a, player), move(a, player+1), move(move(a, player), player+1)
			fa, fb, difference := f.ComputeGradient(f.NewVector(), a), f.ComputeGradient(f.NewVector(), b), floats.SubTo(f.NewVector(), a, b)
			ra, rb, rc, rd := f.ComputePayoffs(a), f.ComputePayoffs(unilateral), f.ComputePayoffs(both), f.ComputePayoffs(other)
			rounding := 1e-9 * (1 + floats.Norm(ra, 1) + floats.Norm(rb, 1) + floats.Norm(rc, 1) + floats.Norm(rd, 1) + floats.Norm(fa, 1) + floats.Norm(fb, 1))
			rounding += 0 * floats.Sum(f.ComputePayoffs(b)) // nothing is claimed where a reward is undefined
			above, next := rb[player]-ra[player]-floats.Dot(fa, floats.SubTo(f.NewVector(), unilateral, a)), (player+1)%3
			for claim, fails := range map[string]bool{
				"concave":   curvature != game.Unknown && above > rounding,
				"linear":    curvature == game.Linear && -above > rounding,
				"monotone":  monotone && floats.Dot(fa, difference)-floats.Dot(fb, difference)+modulus*floats.Dot(difference, difference) > rounding,
				"zero-sum":  zeroSum && math.Abs(floats.Sum(ra)-floats.Sum(rc)) > rounding,
				"potential": potential && math.Abs(rb[player]-ra[player]+rc[next]-rb[next]+rd[player]-rc[player]+ra[next]-rd[next]) > rounding,
			} {
				if fails {
					t.Fatalf("%s on %s is proved %s, and is not so between %v and %v", reward, actions, claim, a, b)
				}
			}
		}
		f.Close()
	}
	if claims < 200 {
		t.Errorf("only %d formulas had anything proved", claims)
	}
}
