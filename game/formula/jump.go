package formula

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// isDiscontinuousOperation reports whether the value of n may jump where its arguments are continuous in the actions.
func isDiscontinuousOperation(n *symbolic.Node) bool {
	switch n.Op {
	case symbolic.Less, symbolic.LessEqual, symbolic.Equal, symbolic.Floor:
		return n.DependsOn(symbolic.OnActions)
	case symbolic.Where:
		return n.Args[0].DependsOn(symbolic.OnActions)
	}
	return isWinsOrRivalCall(n)
}

// MayBeDiscontinuous implements [game.Piecewise]. A game on a grid is finite, and has no jumps.
func (g *Game) MayBeDiscontinuous() bool { return g.anyRewardUses(isDiscontinuousOperation) }

// HasDiscontinuity implements [game.Piecewise].
func (g *Game) HasDiscontinuity() bool { return g.hasJump() }

// HasRandomThreshold implements [game.Piecewise].
func (g *Game) HasRandomThreshold() bool {
	return g.anyRewardUses(func(n *symbolic.Node) bool {
		return n.Op != symbolic.Where && isDiscontinuousOperation(n) && n.DependsOn(symbolic.OnDraws)
	})
}

func (g *Game) anyRewardUses(test func(*symbolic.Node) bool) bool {
	return !g.IsOnGrid() && slices.ContainsFunc(g.groups, func(p *group) bool { return containsNode(p.reward.payoff, test) })
}

// HashBranches implements [game.BranchHasher].
func (a *arena) HashBranches(group int, actions game.Profile) *tape.Value {
	s := a.newEvaluator(actions)
	s.sample = a.batch.Number(0)
	return s.withDeviation().hashBranches(group, symbolic.OnDraws)
}

// hashBranches records a weighted sum of the branch of each node that the group's actions affect,
// except the nodes with a dependency in excluded.
func (s *evaluator) hashBranches(group int, excluded symbolic.Dependencies) *tape.Value {
	hash, dependence := s.batch.Number(0), influenceAnalysis{group, map[*symbolic.Node]influence{}}
	for index, n := range symbolic.CollectNodes(s.groups[group].reward.payoff, func(n *symbolic.Node) bool { return n.DependsOn(symbolic.OnActions) }) {
		if dependence.classifyNode(n) == noInfluence {
			continue
		}
		branch := s.recordBranch(n, excluded)
		if branch == nil {
			continue
		}
		weights := make([]float64, branch.Size)
		for k := range weights {
			weights[k] = 1 + random.Seed(uint64(index)).With(uint64(k)).Uniform()
		}
		branch = branch.Dot(s.batch.Vector(weights))
		if n.Family != symbolic.Shared && (n.Family != group || s.deviation == nil) {
			crowd := s.crowds[n.Family] // whose players' changes must not cancel, as a winner's and a loser's would
			branch = crowd.SumOverPlayers(branch.Mul(crowd.Table(1, func(player, _ int) float64 { return float64(1 + player) })))
		}
		hash = hash.Add(branch)
	}
	return hash
}

// recordBranch records the side of its threshold that n is on, with a tie as a third side. It returns
// nil if n has no threshold. Kinks and the bases of powers count too, so that a bisection enters a
// narrow window such as abs(x - y) < 0.001.
func (s *evaluator) recordBranch(n *symbolic.Node, excluded symbolic.Dependencies) *tape.Value {
	operands := n.Args
	switch n.Op {
	case symbolic.Less, symbolic.LessEqual, symbolic.Equal, symbolic.Min, symbolic.Max, symbolic.Floor:
	case symbolic.Where, symbolic.Abs, symbolic.Pow:
		operands = operands[:1]
	default:
		if !slices.Contains(s.stepNodes, n) {
			return nil
		}
	}
	if slices.ContainsFunc(operands, func(operand *symbolic.Node) bool { return operand.DependsOn(excluded) }) {
		return nil
	} else if n.Op == symbolic.Floor || n.Op == symbolic.Input {
		return s.recordNode(n)
	}
	left, right := s.recordNode(operands[0]), s.batch.Number(0)
	if len(operands) > 1 {
		right = s.recordNode(operands[1])
	}
	return left.Less(right).Sub(right.Less(left))
}

// A jumpDetector looks for a jump along lines on which one entry of the profile moves.
type jumpDetector struct {
	*field.Field
	programs []*tape.Program // by group
	payoffs  []*tape.Var
	hashes   []*tape.Var

	profile      []float64
	entry, round int
}

// detectDiscontinuity bisects the thresholds on some random lines, and compares the rewards on their two sides.
func (g *Game) detectDiscontinuity() bool {
	// A line takes about 100 evaluations. workBudget bounds lines × entries, to a second in the largest games.
	const workBudget, minLines, maxLines = 1 << 18, 6, 256
	// Lines lie up to this many powers of ten nearer to the lower bounds, for ranges that are far too wide.
	const maxDecades = 7
	if !g.MayBeDiscontinuous() {
		return false
	}
	f, err := field.Open(g, g.seed, 1, 1)
	if err != nil {
		return false // every command reports it on opening the game
	}
	defer f.Close()
	d := newJumpDetector(f)
	for line := range min(max(workBudget/f.ActionCount, minLines), maxLines) {
		key, scale := random.Seed(uint64(line)).For("jump"), 1.0
		if line%2 == 1 {
			scale = math.Pow(10, -maxDecades*key.For("scale").Uniform())
		}
		for i := range f.ActionCount {
			fraction := scale * math.Pow(key.With(uint64(i)).Uniform(), key.For("skew").Uniform())
			d.profile[i] = f.Low[i] + fraction*(f.High[i]-f.Low[i])
		}
		d.entry, d.round = int(key.For("entry").Uniform()*float64(f.ActionCount)), line+1
		start := d.profile[d.entry]
		if d.hasJumpBetween(start, f.Low[d.entry]) || d.hasJumpBetween(start, f.High[d.entry]) {
			return true
		}
	}
	return false
}

func newJumpDetector(f *field.Field) *jumpDetector {
	a, d := f.Arena.(*arena), &jumpDetector{Field: f, profile: f.NewVector()}
	for i, crowd := range a.crowds {
		d.payoffs, d.hashes = append(d.payoffs, crowd.Var(1, a.batch.Number(0))), append(d.hashes, crowd.Var(1, a.batch.Number(0)))
		d.programs = append(d.programs, a.batch.Record(func() {
			s := a.newEvaluator(f.LoadProfile(d.profile))
			d.payoffs[i].Set(s.recordNode(a.groups[i].reward.payoff))
			d.hashes[i].Set(s.hashBranches(i, 0))
		}))
	}
	return d
}

// evaluateAt returns the payoff and the branch hash of the entry's owner, with the entry at x.
func (d *jumpDetector) evaluateAt(x float64) (payoff, hash float64) {
	d.profile[d.entry] = x
	d.LoadProfile(d.profile)
	player, group := d.FindOwner(d.entry), 0
	for ; player >= d.Groups[group].Players; group++ {
		player -= d.Groups[group].Players
	}
	if err := d.programs[group].Run(d.round, 1); err != nil {
		return math.NaN(), math.NaN()
	}
	return d.payoffs[group].Array().At(player, 0, 0), d.hashes[group].Array().At(player, 0, 0)
}

// hasJumpBetween tests the first few thresholds from start to end.
func (d *jumpDetector) hasJumpBetween(start, end float64) bool {
	const maxThresholds, maxBisections = 6, 90
	// A jump exceeds rounding, and minFraction of the change across a neighbourhood, which a root's steep rise does not.
	const rounding, minFraction, neighbourhood, minRadius = 1e-10, 1e-4, 1e-2, 1e-9
	low, high := d.Low[d.entry], d.High[d.entry]
	_, endHash := d.evaluateAt(end)
	for range maxThresholds {
		near, far := start, end
		_, nearHash := d.evaluateAt(near)
		if nearHash == endHash {
			break
		}
		for range maxBisections {
			middle := near + (far-near)/2
			if middle == near || middle == far {
				break
			} else if _, hash := d.evaluateAt(middle); hash == nearHash {
				near = middle
			} else {
				far = middle
			}
		}
		radius := neighbourhood*math.Abs(near) + minRadius*(high-low)
		var payoffs [4]float64
		for i, x := range []float64{near, far, max(near-radius, low), min(near+radius, high)} {
			payoffs[i], _ = d.evaluateAt(x)
		}
		change := max(math.Abs(payoffs[2]-payoffs[0]), math.Abs(payoffs[3]-payoffs[0]))
		if math.Abs(payoffs[1]-payoffs[0]) > rounding*math.Abs(payoffs[0])+minFraction*change {
			return true
		}
		start = far
	}
	return false
}
