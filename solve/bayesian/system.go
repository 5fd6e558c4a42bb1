package bayesian

import (
	"math"
	"slices"

	"example.com/settle.git/internal/numeric/interim"
	"example.com/settle.git/internal/numeric/localsearch"
)

// minActiveProbability is the probability below which a choice is left out of a Newton system, since it moves no payoff.
const minActiveProbability = 1e-12

// A logitSystem is the equation of a logit equilibrium, in which each type's strategy is the softmax of its scores:
//
//	scores = precision × interim payoffs + prior, up to a constant for each type
//
// Its vectors concatenate the data of a matrix for each group. The players of a symmetric group share a strategy.
type logitSystem struct {
	game       *interim.Game
	evaluators []*interim.Evaluator
	layout     []interim.Matrix // by group, with no data
	offsets    []int            // of each group, and then the length of a vector
	// agents has, for each entry of a vector, the index of its player and type.
	agents          []int32
	agentCount      int
	agentWeights    []float64 // the probability of each agent's type
	prior           []float64
	evaluationCount int
}

func newLogitSystem(g *interim.Game) *logitSystem {
	s := &logitSystem{game: g, offsets: []int{0}}
	for i, group := range g.Groups {
		layout := interim.Matrix{PlayerCount: 1}
		if group.IsAsymmetric {
			layout.PlayerCount = group.Extents[interim.PlayerAxis]
		}
		layout.Stride = layout.PlayerCount * group.Extents[interim.TypeAxis]
		for entry := range layout.Stride * group.Extents[interim.ChoiceAxis] {
			s.agents = append(s.agents, int32(s.agentCount+entry%layout.Stride))
		}
		for player := range layout.PlayerCount {
			s.agentWeights = append(s.agentWeights, group.TypeProbabilities.Row(interim.Index{interim.PlayerAxis: player})...)
		}
		s.evaluators, s.layout = append(s.evaluators, g.Rewards[i].NewEvaluator()), append(s.layout, layout)
		s.offsets, s.agentCount = append(s.offsets, len(s.agents)), s.agentCount+layout.Stride
	}
	s.prior = s.newVector()
	return s
}

func (s *logitSystem) newVector() []float64 { return make([]float64, len(s.agents)) }

// viewAsMatrices returns each group's part of vector.
func (s *logitSystem) viewAsMatrices(vector []float64) []interim.Matrix {
	matrices := slices.Clone(s.layout)
	for i := range matrices {
		matrices[i].Data = vector[s.offsets[i]:s.offsets[i+1]]
	}
	return matrices
}

func (s *logitSystem) computePayoffs(dst, strategies []float64) []float64 {
	s.evaluationCount++
	profile := s.viewAsMatrices(strategies)
	for i, payoffs := range s.viewAsMatrices(dst) {
		s.evaluators[i].ComputePayoffs(payoffs, profile)
	}
	return dst
}

// computeMaxima returns each agent's highest entry.
func (s *logitSystem) computeMaxima(vector []float64) []float64 {
	maxima := slices.Repeat([]float64{math.Inf(-1)}, s.agentCount)
	for i, agent := range s.agents {
		if vector[i] > maxima[agent] {
			maxima[agent] = vector[i]
		}
	}
	return maxima
}

func (s *logitSystem) computeSoftmax(scores []float64) []float64 {
	const minExponent = -60 // below which a weight is 0, so that payoffs skip it
	strategies, maxima, totals := s.newVector(), s.computeMaxima(scores), make([]float64, s.agentCount)
	for i, agent := range s.agents {
		if exponent := scores[i] - maxima[agent]; !(exponent < minExponent) {
			strategies[i] = math.Exp(exponent)
			totals[agent] += strategies[i]
		}
	}
	for i, agent := range s.agents {
		strategies[i] /= totals[agent]
	}
	return strategies
}

// subtractMeans subtracts from each agent's entries of vector their mean under strategies, and returns vector.
func (s *logitSystem) subtractMeans(vector, strategies []float64) []float64 {
	means := make([]float64, s.agentCount)
	for i, agent := range s.agents {
		means[agent] += strategies[i] * vector[i]
	}
	for i, agent := range s.agents {
		vector[i] -= means[agent]
	}
	return vector
}

// A point is a candidate solution, with what follows from its scores.
type point struct {
	scores    []float64
	precision float64

	strategies, payoffs []float64
	// advantages are the payoffs less each agent's mean, and targets the scores that they imply.
	advantages, targets []float64
}

func (s *logitSystem) newPoint(scores []float64, precision float64) *point {
	p := &point{precision: precision, strategies: s.computeSoftmax(scores), targets: s.newVector()}
	p.scores, p.payoffs = s.subtractMeans(scores, p.strategies), s.computePayoffs(s.newVector(), p.strategies)
	p.advantages = s.subtractMeans(slices.Clone(p.payoffs), p.strategies)
	for i, advantage := range p.advantages {
		p.targets[i] = precision*advantage + s.prior[i]
	}
	s.subtractMeans(p.targets, p.strategies)
	return p
}

// computeResidual returns the largest difference between the square roots of a probability and of its target.
func (s *logitSystem) computeResidual(p *point) (residual float64) {
	for i, target := range s.computeSoftmax(p.targets) {
		residual = max(residual, math.Abs(math.Sqrt(target)-math.Sqrt(p.strategies[i])))
	}
	return residual
}

// computeGap returns the highest ex ante gain of one player from a best response.
func (s *logitSystem) computeGap(p *point) (gap float64) {
	gains, agent := s.computeMaxima(p.advantages), 0
	for i, layout := range s.layout {
		for range layout.PlayerCount {
			gain := 0.0
			for range s.game.Groups[i].Extents[interim.TypeAxis] {
				gain, agent = gain+s.agentWeights[agent]*gains[agent], agent+1
			}
			gap = max(gap, gain)
		}
	}
	return gap
}

// A direction is a change of the scores, and a relative change of the precision.
type direction struct {
	scores    []float64
	precision float64
}

// computeInnerProduct measures directions at p by how they change the strategies: the Fisher metric.
func (s *logitSystem) computeInnerProduct(p *point, a, b direction) float64 {
	product, centred := a.precision*b.precision, s.subtractMeans(slices.Clone(a.scores), p.strategies)
	for i, probability := range p.strategies {
		product += probability * centred[i] * b.scores[i]
	}
	return product
}

// A linearization is the Newton system at a point. Its unknowns are the changes of the active choices' scores, each
// times the square root of its probability, and then the relative change of the precision.
type linearization struct {
	*logitSystem
	point  *point
	active []int
	roots  []float64 // of the active choices' probabilities
	// moved and payoffChanges are full vectors, and means is by agent.
	moved, payoffChanges, means []float64
}

func (s *logitSystem) linearize(p *point) *linearization {
	l := &linearization{logitSystem: s, point: p, moved: slices.Clone(p.strategies), payoffChanges: s.newVector(), means: make([]float64, s.agentCount)}
	for i, probability := range p.strategies {
		if probability > minActiveProbability {
			l.active, l.roots = append(l.active, i), append(l.roots, math.Sqrt(probability))
		}
	}
	return l
}

// restrictToActive sets dst to the active entries of vector, less their agent's mean and times their roots.
func (l *linearization) restrictToActive(dst, vector []float64) []float64 {
	clear(l.means)
	for _, i := range l.active {
		l.means[l.agents[i]] += l.point.strategies[i] * vector[i]
	}
	for j, i := range l.active {
		dst[j] = l.roots[j] * (vector[i] - l.means[l.agents[i]])
	}
	return dst
}

// computeTargetChanges returns the change of the target scores for the given unknowns, by a finite difference. Payoffs
// are linear in each player's strategy, so a step far above rounding is accurate.
func (l *linearization) computeTargetChanges(unknowns []float64) []float64 {
	const maxMove = 1e-7
	p, largest := l.point, math.SmallestNonzeroFloat64/maxMove
	for j, root := range l.roots {
		largest = max(largest, math.Abs(root*unknowns[j]))
	}
	for j, i := range l.active {
		l.moved[i] = p.strategies[i] + l.roots[j]*unknowns[j]/largest*maxMove
	}
	slope, precisionChange := p.precision*largest/maxMove, p.precision*unknowns[len(l.active)]
	for i, payoff := range l.computePayoffs(l.payoffChanges, l.moved) {
		l.payoffChanges[i] = slope*(payoff-p.payoffs[i]) + precisionChange*p.advantages[i]
	}
	return l.payoffChanges
}

// solveDirection returns the direction that changes the scores less their targets by change, and whose inner product
// with normal is projection. It returns false if the linear solver fails.
func (l *linearization) solveDirection(change []float64, normal direction, projection float64) (direction, bool) {
	const tolerance = 1e-5
	last := len(l.active)
	row, rightHandSide := l.restrictToActive(make([]float64, last+1), normal.scores), l.restrictToActive(make([]float64, last+1), change)
	row[last], rightHandSide[last] = normal.precision, projection
	unknowns, isSolved := localsearch.SolveLinearSystem(rightHandSide, tolerance, func(dst, v []float64) bool {
		l.restrictToActive(dst, l.computeTargetChanges(v))
		dst[last] = row[last] * v[last]
		for j := range last {
			dst[j], dst[last] = v[j]-dst[j], dst[last]+row[j]*v[j]
		}
		return !math.IsNaN(dst[last])
	})
	d := direction{slices.Clone(l.computeTargetChanges(unknowns)), unknowns[last]}
	for i := range d.scores {
		d.scores[i] += change[i]
	}
	l.subtractMeans(d.scores, l.point.strategies)
	// A high precision amplifies the solver's error in those, so a likely choice takes its own unknown.
	const minRoot = 1e-3
	for j, i := range l.active {
		if l.roots[j] > minRoot {
			d.scores[i] = unknowns[j] / l.roots[j]
		}
	}
	return d, isSolved
}
