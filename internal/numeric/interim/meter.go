package interim

// Game holds the compiled formulas of a Bayesian game. It is safe for concurrent use.
type Game struct {
	Groups []*Group
	// Rewards has a plan for each group. So has OffGridRewards, unless it is nil.
	Rewards, OffGridRewards []*Plan
	Metrics                 []Metric
}

// Metric is a linear combination of ex ante expectations, each summed over the players of its plan's group.
type Metric struct {
	Name    string
	Plans   []*Plan
	Weights []float64
}

// Measurement describes a profile.
type Measurement struct {
	// Gap is the highest ex ante gain of one player from a best response, and OffGridGap that with the choices off the grid.
	Gap, OffGridGap float64
	// Payoffs has the sum over each group's players, and Metrics the value of each of the game's metrics.
	Payoffs, Metrics []float64
}

// Meter holds the buffers with which profiles are measured. It is not safe for concurrent use.
type Meter struct {
	game       *Game
	evaluators map[*Plan]*Evaluator
	buffer     []float64
}

// NewMeter returns a meter of the game.
func (g *Game) NewMeter() *Meter { return &Meter{game: g, evaluators: map[*Plan]*Evaluator{}} }

// computePayoffs returns a plan's interim payoffs, which are valid until the next call.
func (m *Meter) computePayoffs(p *Plan, strategies []Matrix) Matrix {
	if m.evaluators[p] == nil {
		m.evaluators[p] = p.NewEvaluator()
	}
	playerCount := strategies[p.Group].PlayerCount
	stride := playerCount * m.game.Groups[p.Group].Extents[TypeAxis]
	if len(m.buffer) < stride*p.ChoiceCount {
		m.buffer = make([]float64, stride*p.ChoiceCount)
	}
	payoffs := Matrix{m.buffer, stride, playerCount}
	m.evaluators[p].ComputePayoffs(payoffs, strategies)
	return payoffs
}

// computeMeans returns the ex ante expectation of payoffs for each distinct player of a group, and the sum over all its players.
func (m *Meter) computeMeans(group int, payoffs Matrix, strategies []Matrix) (means []float64, sum float64) {
	g := m.game.Groups[group]
	for player := range payoffs.PlayerCount {
		means = append(means, g.ComputeMean(payoffs, strategies[group], player))
		sum += means[player]
	}
	return means, sum * float64(g.Extents[PlayerAxis]/payoffs.PlayerCount)
}

// ComputeTotal returns the ex ante expectation of a plan, summed over its group's players.
func (m *Meter) ComputeTotal(p *Plan, strategies []Matrix) float64 {
	_, sum := m.computeMeans(p.Group, m.computePayoffs(p, strategies), strategies)
	return sum
}

// Measure describes the profile with the given strategies by group.
func (m *Meter) Measure(strategies []Matrix) (result Measurement) {
	for group, reward := range m.game.Rewards {
		payoffs := m.computePayoffs(reward, strategies)
		means, sum := m.computeMeans(group, payoffs, strategies)
		computeMaxGain := func(payoffs Matrix, choiceCount int) (gain float64) {
			for player, mean := range means {
				gain = max(gain, m.game.Groups[group].ComputeBestMean(payoffs, player, choiceCount)-mean)
			}
			return gain
		}
		result.Gap, result.Payoffs = max(result.Gap, computeMaxGain(payoffs, reward.ChoiceCount)), append(result.Payoffs, sum)
		if m.game.OffGridRewards != nil {
			offGrid := m.game.OffGridRewards[group]
			result.OffGridGap = max(result.OffGridGap, result.Gap, computeMaxGain(m.computePayoffs(offGrid, strategies), offGrid.ChoiceCount))
		}
	}
	totals := map[*Plan]float64{}
	for group, reward := range m.game.Rewards {
		totals[reward] = result.Payoffs[group]
	}
	for _, metric := range m.game.Metrics {
		value := 0.0
		for i, p := range metric.Plans {
			if _, isKnown := totals[p]; !isKnown {
				totals[p] = m.ComputeTotal(p, strategies)
			}
			value += float64(metric.Weights[i] * totals[p])
		}
		result.Metrics = append(result.Metrics, value)
	}
	return result
}
