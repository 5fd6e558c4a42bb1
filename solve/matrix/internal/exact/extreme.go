package exact

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/numeric/lp"
)

// ErrTooManyEquilibria reports that a list was truncated at its limit.
var ErrTooManyEquilibria = errors.New("too many equilibria")

// ComputeVertexBound returns the maximum vertex count of the smaller polytope of a rows × columns game, by
// McMullen's upper bound theorem. The time of [Game.EnumerateExtremeEquilibria] grows with that count, unless the
// game is constant-sum.
func ComputeVertexBound(rows, columns int) float64 {
	dimension, facets := min(rows, columns), rows+columns
	choose := func(n, k int) float64 {
		binomial := 1.0
		for i := range k {
			binomial *= float64(n-i) / float64(i+1)
		}
		return binomial
	}
	return choose(facets-(dimension+1)/2, dimension/2) + choose(facets-dimension/2-1, (dimension-1)/2)
}

// IsConstantSum reports whether the payoffs of every profile have exactly the same sum.
func (g *Game) IsConstantSum() bool { return g.constantSum }

// EnumerateExtremeEquilibria returns at most limit extreme equilibria, in no fixed order. With an error, which is
// [ErrTooManyEquilibria] or that of ctx, it returns those found so far.
//
// It visits the vertices of the smaller polytope, and pairs each with the vertices of the complementary face of
// the other.
func (g *Game) EnumerateExtremeEquilibria(ctx context.Context, limit, threads int) ([]Profile, error) {
	if g.constantSum {
		return g.enumerateOptimalPairs(ctx, limit)
	}
	player := 0
	if len(g.actions[1]) < len(g.actions[0]) {
		player = 1
	}
	var found []Profile
	var mutex sync.Mutex
	root := g.buildPolytope(player, g.actions[player], nil).buildOptimalFace()
	err := visitVertices(ctx, root, threads, func(t *tableau, positive []byte) error {
		complements, err := g.findComplementaryStrategies(ctx, player, positive, limit)
		if len(complements) == 0 {
			return err
		}
		var pair Profile
		pair[player] = t.extractDistribution(g.actions[player])
		mutex.Lock()
		defer mutex.Unlock()
		for _, pair[1-player] = range complements {
			if len(found) == limit {
				return ErrTooManyEquilibria
			}
			found = append(found, pair)
		}
		return err
	})
	if errors.Is(err, ErrTooManyEquilibria) && threads > 1 {
		return g.EnumerateExtremeEquilibria(ctx, limit, 1) // so that the truncated list is deterministic
	}
	return found, err
}

// enumerateOptimalPairs enumerates a constant-sum game, whose equilibria are all pairs of optimal strategies.
func (g *Game) enumerateOptimalPairs(ctx context.Context, limit int) ([]Profile, error) {
	tableaus, err := g.followPath(ctx)
	if err != nil {
		return nil, err
	}
	var optimal [2][][]*big.Rat
	for player, t := range tableaus {
		positive, _ := t.markPositiveVariables()
		var listErr error
		optimal[1-player], listErr = g.findComplementaryStrategies(ctx, player, positive, limit)
		err = errors.Join(err, listErr)
	}
	var found []Profile
	for _, x := range optimal[0] {
		for _, y := range optimal[1] {
			if len(found) == limit {
				return found, ErrTooManyEquilibria
			}
			found = append(found, Profile{x, y})
		}
	}
	return found, err
}

// visitVertices calls visit with one basis of each vertex of a polytope, and a mask of its positive variables.
func visitVertices(ctx context.Context, root *tableau, threads int, visit func(t *tableau, positive []byte) error) error {
	var seen sync.Map
	return runReverseSearch(ctx, root, threads, func(t *tableau) error {
		positive, simple := t.markPositiveVariables()
		if !simple {
			if _, isDuplicate := seen.LoadOrStore(string(positive), nil); isDuplicate {
				return nil
			}
		}
		return visit(t, positive)
	})
}

// findComplementaryStrategies returns the opponent's extreme strategies that form an equilibrium with the vertex
// of player whose positive variables are marked in positive.
func (g *Game) findComplementaryStrategies(ctx context.Context, player int, positive []byte, limit int) ([][]*big.Rat, error) {
	support := slices.DeleteFunc(slices.Clone(g.actions[player]), func(label int) bool { return positive[label] == 0 })
	bestResponses := slices.DeleteFunc(slices.Clone(g.actions[1-player]), func(label int) bool { return positive[label] == 1 })
	if len(support) == 0 || len(support) == len(bestResponses) && g.isIndifferenceInfeasible(ctx, player, support, bestResponses) {
		return nil, nil
	}
	t, err := g.buildPolytope(1-player, bestResponses, support).maximiseObjective(ctx)
	if err != nil || t.cellSign(t.constantIndex(len(t.basic))) < 0 {
		return nil, err
	}
	var found [][]*big.Rat
	err = visitVertices(ctx, t.buildOptimalFace(), 1, func(t *tableau, _ []byte) error {
		if len(found) == limit {
			return ErrTooManyEquilibria
		}
		found = append(found, t.extractDistribution(g.actions[1-player]))
		return nil
	})
	return found, err
}

// isIndifferenceInfeasible tries to prove in floating point that no mixture y of bestResponses makes player
// indifferent over support, which avoids nearly all exact arithmetic.
//
// Such a y ≥ 0 would have Ay = 1, and so a sum of at most 1. Then any weights w have a sum of wᵀAy ≥ min(0, min
// wᵀA). A row of A⁻¹ with a negative sum violates this. The row need not be accurate, since it is verified with a
// margin far above the rounding error of the verification.
func (g *Game) isIndifferenceInfeasible(ctx context.Context, player int, support, bestResponses []int) bool {
	k, first := len(support), g.actions[1-player][0]
	cells := make([]float64, 0, k*k)
	for _, label := range support {
		for _, reply := range bestResponses {
			cells = append(cells, g.rounded[label][reply-first])
		}
	}
	inverse := slices.Collect(slices.Chunk(cells, k))
	partner := lp.Invert(ctx, inverse, 0)
	if slices.Contains(partner, -1) {
		return false
	}
	weights, total := inverse[0], math.Inf(1)
	for _, row := range inverse {
		if sum := floats.Sum(row); sum < total {
			weights, total = row, sum
		}
	}
	minimum := 0.0
	for _, reply := range bestResponses {
		mixed := 0.0
		for i, label := range support {
			mixed += weights[partner[i]] * g.rounded[label][reply-first]
		}
		minimum = min(minimum, mixed)
	}
	const margin = 1e-10
	return total < minimum-margin*floats.Norm(weights, 1)
}
