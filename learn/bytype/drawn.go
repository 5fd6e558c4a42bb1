package bytype

import (
	"slices"

	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A drawnTypeLearner records one learner for each player, and loads into its variables the state of the type
// that is drawn. So a round costs the same for any number of types.
type drawnTypeLearner struct {
	set     *space.ByType
	types   *tape.Value
	players []*playerLearner
	states  *typeStates
	// decidedTypes is types from a decision until the first outcome after it. The variables then hold that decision's state.
	decidedTypes *tape.Value
	splitCache   map[*tape.Value][]*tape.Value
}

// typeStates has the variables of each player and type, concatenated. Checkpoints store it.
type typeStates struct{ Values []float64 }

// A playerLearner has a crowd of one, so that the choices fill the vector lanes.
type playerLearner struct {
	learn.Learner
	set *space.Set
	// variables starts with played and reported: the last action, and the strategy after the last outcome.
	variables        []*tape.Var
	played, reported *tape.Var
	action           *tape.Value // of the last decision
}

func (r rule) startDrawnTypeLearner(seat learn.Seat, set *space.ByType) (learn.Learner, error) {
	l := &drawnTypeLearner{set: set, types: r.Types, states: &typeStates{}, splitCache: map[*tape.Value][]*tape.Value{}}
	b, choiceCount := set.Players.Batch(), set.Types.Size()
	for player := range set.Players.PlayerCount() {
		p := &playerLearner{set: space.MixedStrategies(b.Crowd(set.Players.FirstPlayer()+player, 1, choiceCount), choiceCount)}
		earlierCount := len(b.NamedVars())
		var err error
		if p.Learner, err = r.startTypeLearner(seat, p.set, func(v *tape.Value) *tape.Value { return selectConstant(v, player) }); err != nil {
			return nil, err
		}
		p.played, p.reported = p.set.Var(p.set.Centre()), p.set.Var(p.set.Centre())
		p.variables = append([]*tape.Var{p.played, p.reported}, b.NamedVars()[earlierCount:]...)
		var initial []float64
		for _, v := range p.variables {
			initial = append(initial, v.Array().Vector(0, 0)...)
		}
		l.players, l.states.Values = append(l.players, p), append(l.states.Values, slices.Repeat(initial, set.TypeCount)...)
	}
	b.Remember(l.states)
	return l, nil
}

// selectConstant returns one player's entry of a scalar that is the same in every round.
func selectConstant(v *tape.Value, player int) *tape.Value {
	if !v.IsConstant() {
		return v // it depends on the round alone
	}
	return v.Batch().Number(v.Array().At(player, 0, 0))
}

// getState returns the saved variables of a player's type.
func (l *drawnTypeLearner) getState(player, typeIndex int) []float64 {
	size := len(l.states.Values) / (len(l.players) * l.set.TypeCount)
	return l.states.Values[(player*l.set.TypeCount+typeIndex)*size:][:size]
}

// forEachVariable calls visit with each of arrays, which are the players' variables in order, and with the saved
// form of that variable for the player's entry of types.
func (l *drawnTypeLearner) forEachVariable(types tape.Array, arrays []tape.Array, visit func(a *tape.Array, saved []float64)) {
	for player, p := range l.players {
		state := l.getState(player, int(types.At(player, 0, 0)))
		for i := range p.variables {
			visit(&arrays[i], state[:arrays[i].Size])
			state = state[arrays[i].Size:]
		}
		arrays = arrays[len(p.variables):]
	}
}

// loadStates records setting the variables to the states of types, after the given values have been computed.
func (l *drawnTypeLearner) loadStates(types *tape.Value, after ...*tape.Value) {
	var shapes []tape.Shape
	for _, v := range l.listVariables() {
		shapes = append(shapes, tape.Shape{Size: v.Get().Size})
	}
	loaded := types.Batch().Apply(append([]*tape.Value{types}, after...), shapes, func(_ int, in, out []tape.Array) error {
		l.forEachVariable(in[0], out, func(a *tape.Array, saved []float64) { copy(a.Data, saved) })
		return nil
	})
	for i, v := range l.listVariables() {
		v.Set(loaded[i])
	}
}

// saveStates records saving the variables as the states of types. If it has outputs, it runs only before a value
// that uses one.
func (l *drawnTypeLearner) saveStates(types *tape.Value, outputs ...tape.Shape) []*tape.Value {
	inputs := []*tape.Value{types}
	for _, v := range l.listVariables() {
		inputs = append(inputs, v.Get())
	}
	return types.Batch().Apply(inputs, outputs, func(_ int, in, _ []tape.Array) error {
		l.forEachVariable(in[0], in[1:], func(a *tape.Array, saved []float64) { a.ReadPlayer(saved, 0, 0) })
		return nil
	})
}

func (l *drawnTypeLearner) listVariables() (variables []*tape.Var) {
	for _, p := range l.players {
		variables = append(variables, p.variables...)
	}
	return variables
}

// readAllTypes records, as flat strategies, the variable at variableIndex of every type. rows, if not nil, replaces it
// in each player's drawn type, so that the result is the same before and after that type is saved.
func (l *drawnTypeLearner) readAllTypes(variableIndex int, rows []*tape.Value) *tape.Value {
	lanes, choiceCount := l.set.Types.Crowd, l.set.Types.Size()
	return l.set.Flatten(lanes.Batch().Apply(append([]*tape.Value{l.types}, rows...), []tape.Shape{lanes.Shape(choiceCount)}, func(_ int, in, out []tape.Array) error {
		for lane := range lanes.PlayerCount() {
			player, typeIndex := lane/l.set.TypeCount, lane%l.set.TypeCount
			row := l.getState(player, typeIndex)[variableIndex*choiceCount:][:choiceCount]
			if rows != nil && typeIndex == int(in[0].At(player, 0, 0)) {
				row = in[1+player].Vector(0, 0)
			}
			out[0].WritePlayer(row, lane, 0)
		}
		return nil
	})[0])
}

// joinPlayers is [tape.Crowd.JoinPlayers], which selectPlayer undoes at no cost.
func (l *drawnTypeLearner) joinPlayers(parts []*tape.Value) *tape.Value {
	joined := l.set.Players.JoinPlayers(parts)
	l.splitCache[joined] = parts
	return joined
}

func (l *drawnTypeLearner) selectPlayer(v *tape.Value, player int) *tape.Value {
	if v.Shape == (tape.Shape{Size: v.Size}) {
		return v
	} else if l.splitCache[v] == nil {
		l.splitCache[v] = l.set.Players.SplitByPlayer(v)
	}
	return l.splitCache[v][player]
}

func (l *drawnTypeLearner) Decide() (d learn.Decision) {
	const playedIndex = 0
	l.loadStates(l.types)
	l.decidedTypes = l.types
	var actions []*tape.Value
	var memos [][]*tape.Value // by entry, and then player
	for _, p := range l.players {
		decision := p.Decide()
		p.action = p.played.Set(decision.Action)
		actions, memos = append(actions, p.action), slices.Grow(memos, len(decision.Memo))[:len(decision.Memo)]
		for i, part := range decision.Memo {
			memos[i] = append(memos[i], part)
		}
	}
	for _, parts := range memos {
		d.Memo = append(d.Memo, l.joinPlayers(parts))
	}
	return learn.Decision{Action: l.readAllTypes(playedIndex, actions), Memo: append(d.Memo, l.types)}
}

// SampleChoice implements [learn.ChoiceSampler].
func (l *drawnTypeLearner) SampleChoice() (choice, probability *tape.Value) {
	choices, probabilities := make([]*tape.Value, len(l.players)), make([]*tape.Value, len(l.players))
	for i, p := range l.players {
		choices[i], probabilities[i] = drawChoice(p.set, p.action)
	}
	return l.joinPlayers(choices), l.joinPlayers(probabilities)
}

func (l *drawnTypeLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	memo, types := memo[:len(memo)-1], memo[len(memo)-1]
	switch l.decidedTypes {
	case types: // the outcome is that of this round's decision
	case nil:
		l.loadStates(types)
	default:
		l.loadStates(types, l.saveStates(l.decidedTypes, tape.Shape{Size: 1})...)
	}
	l.decidedTypes = nil
	for player, p := range l.players {
		selectOwn := func(v *tape.Value) *tape.Value { return l.selectPlayer(v, player) }
		ownMemo := make([]*tape.Value, len(memo))
		for i, part := range memo {
			ownMemo[i] = selectOwn(part)
		}
		p.Learn(ownMemo, convertOutcome(o, selectOwn))
		p.reported.Set(p.Strategy())
	}
	l.saveStates(types)
}

func (l *drawnTypeLearner) Strategy() *tape.Value {
	const reportedIndex = 1
	return l.readAllTypes(reportedIndex, nil)
}

// IsAveraged implements [learn.IterateAverager].
func (l *drawnTypeLearner) IsAveraged() bool { return isAverage(l.players[0].Learner) }
