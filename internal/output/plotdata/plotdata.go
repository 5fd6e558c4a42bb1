// Package plotdata tabulates what figures show of the game itself, so that the figures of a results
// directory can be rebuilt without the game.
package plotdata

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// BuildTables returns a network's map, or the vector field of a game that fits in a plane. The field is
// that of the path's last round, and surrounds the path, which may be empty.
func BuildTables(g game.Game, seed uint64, path rundata.Path) []game.Table {
	if network, ok := g.(interface{ BuildMapTables() []game.Table }); ok {
		return network.BuildMapTables()
	}
	for _, family := range catalog.Families {
		if family.HasVectorField != nil && family.HasVectorField(g) {
			return tabulateVectorField(g, seed, path)
		}
	}
	return nil
}

// tabulateVectorField tabulates the gradients on a grid, if the profile has two continuous entries, or two
// players with two choices each. The coordinates are then the probabilities of the first choices.
func tabulateVectorField(g game.Game, seed uint64, path rundata.Path) []game.Table {
	const gridSize, maxGradientCost = 13, 2000
	players, entries := game.CountPlayersAndEntries(g.Groups())
	isPair := func(group game.Group) bool { return group.ComponentCount() == 2 }
	isMixed := players == 2 && entries == 4 && game.HasFiniteActionSets(g.Groups()) && isPair(g.Groups()[0])
	if !isMixed && (entries != 2 || game.HasFiniteActionSets(g.Groups())) {
		return nil
	}
	round := 1
	if len(path.Rounds) > 0 {
		round = path.Rounds[len(path.Rounds)-1]
	}
	f, err := field.Open(g, seed, round, 1)
	if err != nil {
		return nil
	}
	defer f.Close()
	xs, ys := []float64{0, 1}, []float64{0, 1}
	if !isMixed {
		xs, ys = computeAxisRange(f, path, 0), computeAxisRange(f, path, 1)
	}
	if len(f.Constraints) > 0 || f.EvaluationCost() > maxGradientCost || xs == nil || ys == nil {
		return nil
	}
	t, gradient := game.Table{Name: "field", Columns: []string{"x", "y", "dx", "dy"}}, f.NewVector()
	for i := range gridSize * gridSize {
		x, y := xs[0]+(xs[1]-xs[0])*(float64(i%gridSize)+0.5)/gridSize, ys[0]+(ys[1]-ys[0])*(float64(i/gridSize)+0.5)/gridSize
		direction := f.ComputeGradient(gradient, buildProfile(f, isMixed, x, y))
		if isMixed {
			rows := f.SplitByPlayer(direction)
			direction = []float64{rows[0][0] - rows[0][1], rows[1][0] - rows[1][1]}
		}
		if tape.IsFinite(direction[0] + direction[1]) {
			t.Rows = append(t.Rows, []any{x, y, direction[0], direction[1]})
		}
	}
	if f.Err != nil || t.Rows == nil {
		return nil
	}
	return []game.Table{t}
}

func buildProfile(f *field.Field, isMixed bool, x, y float64) []float64 {
	if isMixed {
		return f.Flatten([][]float64{{x, 1 - x}, {y, 1 - y}})
	}
	return []float64{x, y}
}

// computeAxisRange returns the bounds of a profile entry, or a range around the path if that covers a
// small part of them. It returns nil if the range is empty or infinite.
func computeAxisRange(f *field.Field, path rundata.Path, entry int) []float64 {
	low, high := f.Low[entry], f.High[entry]
	if len(path.Rounds) > 0 {
		values := path.Column(entry)
		pathMin, pathMax := slices.Min(values), slices.Max(values)
		switch margin := cmp.Or(pathMax-pathMin, math.Abs(pathMax)) / 2; {
		case pathMin < low || pathMax > high: // the bounds of a feedback gain are only nominal
			low, high = pathMin-margin/4, pathMax+margin/4
		case margin > 0 && 10*margin < high-low:
			low, high = max(low, pathMin-margin), min(high, pathMax+margin)
		}
	}
	if !tape.IsFinite(high-low) || high <= low {
		return nil
	}
	return []float64{low, high}
}
