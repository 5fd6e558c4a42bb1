package certify_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/testutil/randomgame"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
)

// TestRandomGamesGetNoFalseVerdictOrGap tests solve, check and gap against a reference implementation, with one subtest per
// seed. SETTLE_RANDOM_GAMES=2000 runs it in full.
func TestRandomGamesGetNoFalseVerdictOrGap(t *testing.T) {
	claimCounts := map[string]int{}
	for seed := range uint64(randomgame.GameCount(60)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			reference := randomgame.Generate(seed, randomgame.Options{Jumps: true})
			c := &randomCase{t, &refuter{reference, rand.New(rand.NewPCG(seed, 1))}, spectest.Open(t, reference.YAML()), claimCounts}
			const allEquilibriaPeriod = 25 // a search for all equilibria costs as much as that many games
			c.testCheck(c.testSolve(seed%allEquilibriaPeriod == 0))
			if c.testGap(); t.Failed() {
				t.Log("\n" + reference.YAML())
			}
		})
	}
	t.Log("claims tested:", claimCounts)
}

type randomCase struct {
	*testing.T
	*refuter
	doc         *spec.Document
	claimCounts map[string]int
}

// testSolve returns the equilibria that the solver reports.
func (c *randomCase) testSolve(all bool) (equilibria [][][]float64) {
	solution, err := c.doc.Solve(c.Context(), solve.Options{All: all, Seed: 1, Threads: 1})
	if err != nil { // the rewards are not finite at any start
		c.claimCounts["solve error"]++
		return nil
	}
	c.testCertificate("solve", solution.Gap, solution.Profile)
	if solution.Status != certify.Converged {
		return nil
	}
	c.claimCounts["converged"]++
	switch best := c.FindBestDeviation(solution.Profile); {
	case best.Gain <= c.computeNegligibleGain(solution.Profile, best.Player):
	case solution.Gap.Kind == game.Estimate && c.isNarrowPeak(solution.Profile, best): // a documented limit of estimates
		c.claimCounts["converged, missing a narrow peak"]++
		c.Logf("solve converged at %v, and misses the narrow peak %+v\n%s", solution.Profile, best, c.YAML())
	default:
		c.Errorf("solve converged at %v with %+v, and brute force finds %+v", solution.Profile, solution.Gap, best)
	}
	for _, equilibrium := range solution.Equilibria {
		equilibria = append(equilibria, equilibrium.Profile)
	}
	if equilibria == nil {
		return [][][]float64{solution.Profile}
	}
	return equilibria
}

func (c *randomCase) testCheck(equilibria [][][]float64) {
	assessments, err := certify.Check(c.Context(), c.doc.Game, certify.Options{Seed: 1, Threads: 1}, func() [][][]float64 { return equilibria })
	if err != nil {
		c.Fatal(err)
	}
	for _, property := range certify.Properties {
		if assessment := assessments[property]; assessment.Verdict == certify.Proved {
			c.claimCounts[string(property)]++
			if counterexample := c.findCounterexample(property, assessment.Modulus, equilibria); counterexample != "" {
				c.Errorf("%s is proved (%s), and fails: %s", property, assessment.Reason, counterexample)
			}
		}
	}
}

func (c *randomCase) testGap() {
	const profileCount = 4
	for range profileCount {
		profile := c.SampleProfile(c.rng)
		audit, err := certify.AuditProfile(c.Context(), c.doc.Game, profile, certify.Options{Seed: 1, Threads: 1})
		if err == nil {
			c.testCertificate("gap", audit.Gap, profile)
		} else if c.sumRewards(profile).IsFinite() {
			c.Errorf("gap rejects %v, where the rewards are finite: %v", profile, err)
		}
	}
}

func (c *randomCase) testCertificate(command string, gap certify.Gap, profile [][]float64) {
	const relativeTolerance = 1e-8 // an exact gap has 8 digits
	if c.claimCounts[string(gap.Kind)]++; gap.Kind == game.Estimate {
		return
	}
	if best := c.FindBestDeviation(profile); !(gap.Value >= (1-relativeTolerance)*best.Gain) {
		c.Errorf("%s reports %+v at %v, and brute force finds %+v", command, gap, profile, best)
	}
}
