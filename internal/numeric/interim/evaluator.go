package interim

// Matrix has a number for each choice, player and type of a group: a probability, or a payoff.
type Matrix struct {
	// Data has the entry of choice k, player p and type t at k×Stride + p×(the number of types) + t.
	Data   []float64
	Stride int
	// PlayerCount may be 1 in a group that is not asymmetric. All its players then have the same entries.
	PlayerCount int
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(choiceCount, playerCount, typeCount int) Matrix {
	return Matrix{make([]float64, choiceCount*playerCount*typeCount), playerCount * typeCount, playerCount}
}

// Row returns a player's entries for one choice.
func (m Matrix) Row(player, choice, typeCount int) []float64 {
	return m.Data[choice*m.Stride+min(player, m.PlayerCount-1)*typeCount:][:typeCount]
}

// Evaluator holds the buffers with which a [Plan] is computed. It is not safe for concurrent use.
type Evaluator struct {
	*Plan
	states          []*aggregateState
	stateIndices    map[*aggregate]int
	joint, expected []float64
}

// NewEvaluator returns an evaluator of the plan. It is safe for concurrent use.
func (p *Plan) NewEvaluator() *Evaluator {
	e := &Evaluator{Plan: p, stateIndices: map[*aggregate]int{}}
	for _, terms := range p.terms {
		for _, t := range terms {
			for _, a := range t.aggregates {
				if _, isListed := e.stateIndices[a]; !isListed {
					e.stateIndices[a], e.states = len(e.states), append(e.states, p.model.newAggregateState(a))
				}
			}
		}
	}
	return e
}

// ComputePayoffs sets dst to the expectation of the formula given each choice and type, when the others play
// strategies. Those are by group, and dst has as many players as the plan's group has there.
func (e *Evaluator) ComputePayoffs(dst Matrix, strategies []Matrix) {
	group := e.model.Groups[e.Group]
	for choice := range e.ChoiceCount {
		clear(dst.Data[choice*dst.Stride:][:dst.PlayerCount*group.Extents[TypeAxis]])
	}
	for scenario := range group.Extents[ScenarioAxis] {
		for _, state := range e.states {
			state.computeDistributions(strategies[state.source.group], scenario)
		}
		for player := range dst.PlayerCount {
			index := Index{PlayerAxis: player, ScenarioAxis: scenario}
			for _, t := range e.terms[min(player, len(e.terms)-1)] {
				e.expected = t.factors.At(index).appendProduct(e.expected[:0], e.computeJointDistribution(t, player))
				for hidden := range group.Extents[HiddenAxis] {
					index[HiddenAxis] = hidden
					e.addTerm(dst, t, index, group.posteriors.Row(index))
				}
			}
		}
	}
}

// computeJointDistribution returns the outer product of the distributions of a term's aggregates.
func (e *Evaluator) computeJointDistribution(t *term, player int) []float64 {
	if len(t.aggregates) == 1 {
		return e.states[e.stateIndices[t.aggregates[0]]].getDistribution(player)
	}
	start := 0
	e.joint = append(e.joint[:0], 1)
	for _, a := range t.aggregates {
		end, distribution := len(e.joint), e.states[e.stateIndices[a]].getDistribution(player)
		for _, x := range e.joint[start:end] {
			for _, y := range distribution {
				e.joint = append(e.joint, x*y)
			}
		}
		start = end
	}
	return e.joint[start:]
}

// addTerm adds a term at the player, scenario and hidden values of index, whose probability given each type is in posteriors.
func (e *Evaluator) addTerm(dst Matrix, t *term, index Index, posteriors []float64) {
	allCoefficients, allRows := t.coefficient.Values[t.coefficient.computeOffset(index):], t.rowIndices.Values[t.rowIndices.computeOffset(index):]
	for choice := range e.ChoiceCount {
		coefficients := allCoefficients[choice*t.coefficient.strides[ChoiceAxis]:][:t.coefficient.Extents[TypeAxis]]
		rows := allRows[choice*t.rowIndices.strides[ChoiceAxis]:][:t.rowIndices.Extents[TypeAxis]]
		switch payoffs, expected := dst.Row(index[PlayerAxis], choice, len(posteriors)), e.expected[rows[0]]; {
		case len(rows) > 1:
			for i, row := range rows {
				payoffs[i] += float64(posteriors[i] * coefficients[min(i, len(coefficients)-1)] * e.expected[row])
			}
		case expected == 0:
		case len(coefficients) == 1:
			addScaled(payoffs, coefficients[0]*expected, posteriors)
		default:
			addScaledProducts(payoffs, expected, coefficients, posteriors)
		}
	}
}

// addScaled adds scale × x to the start of dst.
func addScaled(dst []float64, scale float64, x []float64) {
	dst = dst[:len(x)]
	for i, value := range x {
		dst[i] += float64(scale * value)
	}
}

// addScaledProducts adds scale × x × y to dst, entry by entry.
func addScaledProducts(dst []float64, scale float64, x, y []float64) {
	dst, y = dst[:len(x)], y[:len(x)]
	for i, value := range x {
		dst[i] += float64(scale * value * y[i])
	}
}

// computeDot returns the dot product of x and y. Four partial sums hide the latency of an addition.
func computeDot(x, y []float64) float64 {
	var a, b, c, d float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		a, b, c, d = a+float64(x[0]*y[0]), b+float64(x[1]*y[1]), c+float64(x[2]*y[2]), d+float64(x[3]*y[3])
	}
	for i, value := range x {
		a += float64(value * y[i])
	}
	return a + b + (c + d)
}

// ComputeMean returns a player's ex ante expectation of payoffs under its strategy.
func (g *Group) ComputeMean(payoffs, strategies Matrix, player int) float64 {
	typeCount := g.Extents[TypeAxis]
	means := make([]float64, typeCount)
	for choice := range g.Extents[ChoiceAxis] {
		addScaledProducts(means, 1, payoffs.Row(player, choice, typeCount), strategies.Row(player, choice, typeCount))
	}
	return computeDot(means, g.TypeProbabilities.Row(Index{PlayerAxis: player}))
}

// ComputeBestMean returns a player's ex ante expectation of the highest of choiceCount payoffs in each type.
func (g *Group) ComputeBestMean(payoffs Matrix, player, choiceCount int) float64 {
	typeCount := g.Extents[TypeAxis]
	best := append([]float64(nil), payoffs.Row(player, 0, typeCount)...)
	for choice := range choiceCount {
		for t, x := range payoffs.Row(player, choice, len(best)) {
			if x > best[t] {
				best[t] = x
			}
		}
	}
	return computeDot(best, g.TypeProbabilities.Row(Index{PlayerAxis: player}))
}
