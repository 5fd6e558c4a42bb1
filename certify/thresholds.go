package certify

import (
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// A thresholdScan finds the actions at which a piecewise reward changes branch. It steps along one
// component, and bisects each change down to adjacent numbers. So it tries both sides of a jump and
// an exact tie, which no gradient or random point leads to.
type thresholdScan struct {
	direction *tape.Var // ±1 in the component that moves, and otherwise 0
	origin    *tape.Var // the action that the line passes through
	offset    *tape.Var // of a displaced origin from the best action, as a fraction of the ranges
	// Positions are measured along the direction. The branch at near is known, and that at far differs
	// from it if isBracketed is 1.
	position, near, far            *tape.Var
	nearHash, farHash, isBracketed *tape.Var
	thresholdCount                 *tape.Var

	displace, setOrigin, begin, advance *tape.Program
}

// recordBranchHash records the branch of the movers' rewards, in a game that may jump.
func (p *deviationEvaluator) recordBranchHash(arena game.Arena, group int, profile game.Profile, moves *tape.Value) {
	if p.branchHash != nil {
		p.branchHash.SetWhere(moves, arena.(game.BranchHasher).HashBranches(group, profile))
	}
}

func (c *bestResponseSearch) newThresholdScan() *thresholdScan {
	crowd := c.set.Crowd
	b := crowd.Batch()
	s := &thresholdScan{direction: b.Var(c.set.Size(), b.Number(0)), origin: c.set.Var(b.Number(0))}
	for _, v := range []**tape.Var{&s.position, &s.near, &s.far, &s.nearHash, &s.farHash, &s.isBracketed, &s.thresholdCount} {
		*v = crowd.Var(1, b.Number(0))
	}
	s.offset = b.Var(c.set.Size(), b.Number(0))
	s.displace = b.Record(func() {
		low, high := c.set.Bounds()
		c.trial.Set(c.set.Nearest(c.best.Get().Add(s.offset.Get().Mul(high.Sub(low)))))
	})
	s.setOrigin = b.Record(func() { s.origin.Set(c.trial.Get()) })
	s.begin = b.Record(func() {
		s.position.Set(c.trial.Set(s.origin.Get()).Dot(s.direction.Get()))
		s.isBracketed.Set(b.Number(0))
		s.thresholdCount.Set(b.Number(-1))
	})
	s.advance = b.Record(func() { c.recordThresholdStep(s) })
	return s
}

// recordThresholdStep records using the evaluation at the position, and choosing the next one.
func (c *bestResponseSearch) recordThresholdStep(s *thresholdScan) {
	const stepCount = 32     // across the range; two opposite changes within a step cancel
	const maxThresholds = 24 // from one origin, since a floor may have millions
	const minBracket = 1e-27 // of the range: beside zero, adjacent numbers are 1,000 bisections away
	c.recordBestGain()
	b, direction := c.set.Crowd.Batch(), s.direction.Get()
	zero, position, hash := b.Number(0), s.position.Get(), c.branchHash.Get()
	low, high := c.set.Bounds()
	end, width := low.Mul(direction).Max(high.Mul(direction)).SumComponents(), high.Sub(low).Mul(direction.Abs()).SumComponents()

	isSame := hash.Equal(s.nearHash.Get()).Max(s.thresholdCount.Get().Less(zero))
	near, nearHash := tape.Where(isSame, position, s.near.Get()), tape.Where(isSame, hash, s.nearHash.Get())
	far, farHash := s.far.SetWhere(isSame.Not(), position), s.farHash.SetWhere(isSame.Not(), hash)
	isBracketed := s.isBracketed.Get().Max(isSame.Not())

	middle := tape.Where(near.Less(zero).Mul(far.Positive()), zero, near.Add(far.Sub(near).Times(0.5)))
	isLocated := middle.LessEqual(near).Max(far.LessEqual(middle)).Max(far.Sub(near).LessEqual(width.Times(minBracket))).Mul(isBracketed)
	near = s.near.Set(tape.Where(isLocated, far, near))
	s.nearHash.Set(tape.Where(isLocated, farHash, nearHash))
	isBracketed = s.isBracketed.Set(isBracketed.Sub(isLocated))
	thresholdCount := s.thresholdCount.Set(s.thresholdCount.Get().MaxScalar(0).Add(isLocated))

	isActive := near.Less(end).Mul(thresholdCount.Less(b.Number(maxThresholds)))
	next := tape.Where(isBracketed, middle, near.Add(width.Times(1.0/stepCount)).Min(end))
	position = s.position.Set(tape.Where(isActive, next, near))
	c.trial.Set(c.set.Nearest(tape.Where(direction, direction.Mul(position).Plus(0), s.origin.Get())))
	c.isActive.Set(c.set.Crowd.MaxOverPlayers(isActive))
}

// minLineEvaluations is the minimum budget of one line: enough for its steps, and for both sides of two
// ties.
const minLineEvaluations = 256

// scanThresholds scans the lines through each origin, which is a program that sets the trial action.
func (c *bestResponseSearch) scanThresholds(origins ...*tape.Program) {
	if c.branchHash == nil {
		return
	}
	if c.thresholds == nil {
		c.thresholds = c.newThresholdScan()
	}
	for _, origin := range origins {
		for component := range min(c.set.Size(), max(c.evaluationBudget/minLineEvaluations, 2)) {
			c.scanLineForThresholds(origin, component)
		}
	}
}

// followThresholds scans lines that pass ever nearer to the best action. A threshold on several
// components is a surface, and a move along it changes more than one of them.
func (c *bestResponseSearch) followThresholds() {
	const maxHalvings = 24      // of the range; a smooth peak is constant to within rounding there
	const minEvaluations = 2000 // the budget of a large or a sampled game is smaller
	offset := make([]float64, c.set.Size())
	if c.branchHash == nil || len(offset) == 1 || c.evaluationBudget < minEvaluations {
		return
	}
	for halvings := 1; halvings <= maxHalvings; halvings++ {
		for _, sign := range []float64{-1, 1} {
			for k := range offset {
				u := random.Seed(uint64(halvings)).With(uint64(k)).Uniform() - 0.5
				offset[k] = math.Ldexp(sign*(u+math.Copysign(0.5, u)), -halvings)
			}
			c.thresholds.offset.Fill(offset...)
			c.scanLineForThresholds(c.thresholds.displace, halvings%len(offset))
		}
	}
}

// scanLineForThresholds scans from an origin to both bounds of a component.
func (c *bestResponseSearch) scanLineForThresholds(origin *tape.Program, component int) {
	s := c.thresholds
	direction := make([]float64, c.set.Size())
	c.runPrograms(origin, s.setOrigin)
	for _, sign := range []float64{-1, 1} {
		direction[component] = sign
		s.direction.Fill(direction...)
		c.runPrograms(s.begin)
		for evaluation := 0; evaluation < max(c.evaluationBudget, minLineEvaluations) && c.ctx.Err() == nil; evaluation++ {
			if c.runPrograms(c.evaluation, s.advance); c.err != nil || !c.isAnyReplicateActive() {
				break
			}
		}
	}
}
