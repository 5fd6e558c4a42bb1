package policy

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/numeric/qtable"
	"example.com/settle.git/learn"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// continuingQLearner is [QLearning] in continuing play, on a [qtable.Table].
type continuingQLearner struct {
	learn.Seat
	*tape.Batch
	rule         QLearning
	policy       *space.Policy
	firstChoices []int // by state: the index in the policy
	table        *qtable.Table
	hasValues    []bool       // by lane; nil if the initial values are given
	visits       *laneCounter // by state; nil unless a default reads it
	counts       *laneCounter // by choice; nil with a given step
	strategy     *tape.Value  // the greedy policy
}

func (r QLearning) startContinuing(seat learn.Seat) learn.Learner {
	b, policy := seat.Set.Crowd.Batch(), seat.Set.Factors[0].(*space.Policy)
	l := &continuingQLearner{Seat: seat, Batch: b, rule: r, policy: policy, firstChoices: []int{0}}
	for state, count := range policy.Choices {
		l.firstChoices = append(l.firstChoices, l.firstChoices[state]+count)
	}
	l.initializeTable()
	if r.Boltzmann && !r.Temperature.IsSet() || !r.Boltzmann && !r.Explore.IsSet() {
		l.visits = l.newLaneCounter(len(policy.Choices))
	}
	if !r.Step.IsSet() {
		l.counts = l.newLaneCounter(policy.Size())
	}
	l.strategy = l.recordGreedyPolicy()
	return l
}

// recordGreedyPolicy records the greedy policy. Its output persists, so only the entries that change are written.
func (l *continuingQLearner) recordGreedyPolicy() *tape.Value {
	stateCount := len(l.policy.Choices)
	written := make([]int32, l.ReplicateCount()*stateCount) // by lane and state: the choice whose entry may be 1
	l.Remember(&written)
	return l.applyByLane(nil, l.policy.Size(), func(lane int, _ []tape.Array, out *tape.Array) {
		for state, first := range l.firstChoices[:stateCount] {
			choice := &written[lane*stateCount+state]
			out.Data[out.DataIndex(0, first+int(*choice), lane)] = 0
			*choice = int32(l.table.GreedyChoice(lane, state))
			out.Data[out.DataIndex(0, first+int(*choice), lane)] = 1
		}
	})
}

// initializeTable breaks a tie among the initial values in favour of the most probable choice of the start.
func (l *continuingQLearner) initializeTable() {
	keys := make([]random.Key, l.ReplicateCount())
	for lane := range keys {
		keys[lane] = random.Seed(l.Options().Seed).With(uint64(l.Options().FirstReplicate + lane)).With(uint64(l.Set.Crowd.FirstPlayer())).For("exploration")
	}
	l.table = qtable.New(l.policy.Choices, l.Discount, keys)
	initial := l.rule.getInitialValues(l.Seat)
	if l.Remember(l.table); initial == nil {
		l.hasValues = make([]bool, len(keys))
		l.Remember(&l.hasValues)
	}
	initial = cmp.Or(initial, l.Number(0))
	initialArray, startArray := l.Var(initial.Size, initial).Array(), l.Var(l.Start.Size, l.Start).Array()
	values, start := make([]float64, l.policy.Size()), make([]float64, l.policy.Size())
	for lane := range keys {
		initialArray.ReadPlayer(values, 0, lane)
		startArray.ReadPlayer(start, 0, lane)
		for state, count := range l.policy.Choices {
			first := l.firstChoices[state]
			l.table.SetValues(lane, state, values[first:][:count], floats.MaxIdx(start[first:][:count]))
		}
	}
}

// applyByLane records a call of f for each selected lane, with one output of the given size.
func (l *continuingQLearner) applyByLane(inputs []*tape.Value, size int, f func(lane int, in []tape.Array, out *tape.Array)) *tape.Value {
	return l.Apply(inputs, []tape.Shape{{Size: size}}, func(_ int, in, out []tape.Array) error {
		for _, lane := range l.Period.Selection.Lanes {
			f(lane, in, &out[0])
		}
		return nil
	})[0]
}

// Decide makes the state its memo.
func (l *continuingQLearner) Decide() learn.Decision {
	state := l.Period.State.Get()
	var visits *tape.Value
	if l.visits != nil {
		visits = l.visits.recordIncrement(state, l.Number(0))
	}
	recordChoice := l.recordEpsilonGreedyChoice
	if l.rule.Boltzmann {
		recordChoice = l.recordBoltzmannChoice
	}
	return learn.Decision{Action: l.strategy, Choice: recordChoice(state, visits), Memo: []*tape.Value{state}}
}

func (l *continuingQLearner) recordEpsilonGreedyChoice(state, visits *tape.Value) *tape.Value {
	return l.Apply([]*tape.Value{state, recordExplorationShare(l.Seat, l.rule.Explore, visits)}, []tape.Shape{{Size: 1}}, func(round int, in, out []tape.Array) error {
		states, shares, choices := in[0].Data, in[1].Data, out[0].Data
		exploration := qtable.NewExploration(round, shares[0])
		for _, lane := range l.Period.Selection.Lanes {
			if visits != nil {
				exploration = qtable.NewExploration(round, shares[lane])
			}
			state := int(states[lane])
			choices[lane] = float64(l.firstChoices[state] + l.table.Choose(lane, state, exploration))
		}
		return nil
	})[0]
}

func (l *continuingQLearner) recordBoltzmannChoice(state, visits *tape.Value) *tape.Value {
	var firstChoices, choiceCounts []float64
	for index, count := range l.policy.Choices {
		firstChoices, choiceCounts = append(firstChoices, float64(l.firstChoices[index])), append(choiceCounts, float64(count))
	}
	size, available := l.policy.States.Size(), l.Number(1)
	if slices.Min(l.policy.Choices) < size {
		available = l.Indices(size).Less(state.Lookup(choiceCounts))
	}
	set := space.Product(l.Set.Crowd, space.Simplex{Choices: size, Available: available})
	q := l.applyByLane([]*tape.Value{state}, size, func(lane int, in []tape.Array, out *tape.Array) {
		values := l.table.ReadValues(lane, int(in[0].Data[lane]))
		out.WritePlayer(values, 0, lane)
		for choice := len(values); choice < size; choice++ { // so that nothing depends on the previous state
			out.Data[out.DataIndex(0, choice, lane)] = values[0]
		}
	})
	strategy := l.rule.recordBoltzmannStrategy(l.Seat, set, q, visits)
	if l.rule.Explore.IsSet() {
		strategy = mixWithUniform(set, strategy, l.rule.Explore.CurrentValue(l.Seat))
	}
	return strategy.SampleIndex(l.Set.Crowd.Draws("choices", 1).Uniform()).Add(state.Lookup(firstChoices))
}

// recordStep records the step of an outcome, which is 0 if it has not arrived.
func (l *continuingQLearner) recordStep(o learn.Outcome) *tape.Value {
	if l.counts != nil {
		return computeLearningRate(o.Arrived, l.counts.recordIncrement(o.Choice, o.Arrived), l.Horizon)
	}
	return o.Arrived.Mul(l.rule.Step.CurrentValue(l.Seat))
}

func (l *continuingQLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	inputs := []*tape.Value{memo[0], o.Choice, o.NextState, o.Signal, l.recordStep(o)}
	if l.visits != nil {
		inputs = append(inputs, l.visits.recordIncrement(memo[0], o.Arrived, o.Choice))
	}
	l.Apply(inputs, nil, func(round int, in, _ []tape.Array) error {
		states, choices, nextStates, rewards, steps := in[0].Data, in[1].Data, in[2].Data, in[3].Data, in[4].Data
		for _, lane := range l.Period.Selection.Lanes {
			if steps[lane] == 0 {
				continue
			} else if l.hasValues != nil && !l.hasValues[lane] {
				l.setValuesFromReward(lane, rewards[lane])
			}
			state := int(states[lane])
			l.table.Update(round, lane, state, int(choices[lane])-l.firstChoices[state], int(nextStates[lane]), rewards[lane], steps[lane])
		}
		return nil
	})
}

// setValuesFromReward gives all choices of a lane the value of earning reward in every period, so that an offset in
// the rewards has no effect.
func (l *continuingQLearner) setValuesFromReward(lane int, reward float64) {
	values := slices.Repeat([]float64{reward * l.Horizon}, l.policy.States.Size())
	for state, count := range l.policy.Choices {
		l.table.SetValues(lane, state, values[:count], l.table.GreedyChoice(lane, state))
	}
	l.hasValues[lane] = true
}

// RecordBlockInputs returns what a [qtable.Block] needs to play for the learner, given whether each round's outcome
// arrives. The table is nil if the exploration or the step depends on play.
func (l *continuingQLearner) RecordBlockInputs(arrived *tape.Value) (table *qtable.Table, exploration, step *tape.Value) {
	if l.rule.Boltzmann || l.visits != nil || l.counts != nil {
		return nil, nil, nil
	}
	return l.table, l.rule.Explore.CurrentValue(l.Seat), l.recordStep(learn.Outcome{Arrived: arrived})
}

// IsReadyForBlocks reports whether every selected lane has its initial values.
func (l *continuingQLearner) IsReadyForBlocks() bool {
	return l.hasValues == nil || !slices.ContainsFunc(l.Period.Selection.Lanes, func(lane int) bool { return !l.hasValues[lane] })
}

func (l *continuingQLearner) Strategy() *tape.Value {
	if l.rule.answersWithMix() {
		return l.policy.Flatten(l.rule.recordBoltzmannStrategy(l.Seat, l.policy.States, l.policy.Unflatten(l.ActionValues()), nil))
	}
	return l.strategy
}

func (l *continuingQLearner) ActionValues() *tape.Value {
	return l.applyByLane(nil, l.policy.Size(), func(lane int, _ []tape.Array, out *tape.Array) {
		for state := range l.policy.Choices {
			for choice, value := range l.table.ReadValues(lane, state) {
				out.Data[out.DataIndex(0, l.firstChoices[state]+choice, lane)] = value
			}
		}
	})
}

func (l *continuingQLearner) LastChange(lane int) int { return l.table.LastChanges[lane] }

// A laneCounter holds a table of counts for each replicate. Checkpoints store its exported field.
type laneCounter struct {
	learner *continuingQLearner
	size    int
	Counts  []float64 // by lane, then index
}

func (l *continuingQLearner) newLaneCounter(size int) *laneCounter {
	counter := &laneCounter{l, size, make([]float64, size*l.ReplicateCount())}
	l.Remember(counter)
	return counter
}

// recordIncrement records adding increment to the count at index, after the values in dependencies are computed. It
// returns the new count.
func (c *laneCounter) recordIncrement(index, increment *tape.Value, dependencies ...*tape.Value) *tape.Value {
	return c.learner.applyByLane(append([]*tape.Value{index, increment}, dependencies...), 1, func(lane int, in []tape.Array, out *tape.Array) {
		count := &c.Counts[lane*c.size+int(in[0].Data[lane])]
		*count += in[1].Data[lane]
		out.Data[lane] = *count
	})
}
