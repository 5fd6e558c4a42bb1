package formula

import (
	"cmp"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// MarkovSpec describes a Markov game whose actions and state lie on grids. A parameter that is drawn every round
// is drawn at every step, and its distribution may depend on the state and the actions.
type MarkovSpec struct {
	Params  []Param
	Players []Player
	State   []GridVariable
	// Memory is the number of past joint actions that the state holds, for previous(…).
	Memory int
	Seed   uint64
}

// GridVariable is a part of the state. A value between two of its points moves to one of them at random, so that
// its mean is kept, and a value outside them moves to the nearest.
type GridVariable struct {
	// Low, High and Points are as in an [Action].
	Name, Low, High, Points Text
	// Start is uniform over the points if it is not set.
	Start, Next Text
}

// MarkovModel is a compiled [MarkovSpec]. It is not safe for concurrent use.
type MarkovModel struct {
	game      *Game
	spec      MarkovSpec
	variables []*gridVariable
	lags      []laggedTerm // inner calls first
}

type gridVariable struct {
	GridVariable
	node   *symbolic.Node
	points []float64 // increasing
	labels []string
}

// A laggedTerm is a call of previous(…), whose node has the value that term had lag steps ago.
type laggedTerm struct {
	node, term *symbolic.Node
	lag        int
	depth      int // lag, plus the depth of the calls in term
}

// CompileMarkovModel compiles the formulas of a Markov game.
func CompileMarkovModel(spec MarkovSpec) (*MarkovModel, error) {
	if err := spec.checkSupported(); err != nil {
		return nil, err
	}
	m, params := &MarkovModel{spec: spec}, slices.Clone(spec.Params)
	for _, v := range spec.State {
		m.variables = append(m.variables, &gridVariable{GridVariable: v})
		params = append(params, Param{Name: v.Name, Value: m.variables[len(m.variables)-1]})
	}
	var err error
	if m.game, err = New(Spec{Params: params, Players: spec.Players, Seed: spec.Seed, markovModel: m}); err != nil {
		return nil, err
	}
	for _, v := range m.variables {
		if err := v.compilePoints(m.game); err != nil {
			return nil, err
		}
	}
	playerCount := 0
	for _, p := range m.game.groups {
		playerCount += p.Players
	}
	return m, markov.CheckSize(m.countStates(spec.Memory), m.countProfiles(), float64(playerCount+1))
}

// checkSupported rejects the features of formula games that one table cannot hold.
func (spec MarkovSpec) checkSupported() error {
	params := slices.Clone(spec.Params)
	for _, p := range spec.Players {
		if params = append(params, p.Params...); len(p.Constraints) > 0 {
			return p.Constraints[0].errorf(0, "in a Markov game, constraints belong in game.constraints")
		}
		for _, a := range p.Actions {
			if !a.Points.isSet() {
				return a.Name.errorf(0, "an action in a Markov game needs points, as in {range: [0, 1], points: 11}")
			}
		}
	}
	for _, p := range params {
		_, isSeries := p.Value.(Series)
		if draw, _ := p.Value.(Draw); isSeries || draw.Frequency == EveryReplicate {
			return p.Name.errorf(0, "in a Markov game a parameter is fixed, a formula, or drawn once or at every step; make anything else a part of the state")
		}
	}
	return nil
}

// Parameters returns a game with the parameters and no players, for [Game.EvaluateNumber] and [Game.CompileQuantity].
func (m *MarkovModel) Parameters() *Game {
	g := m.game.withoutPlayers()
	for name, b := range g.global.names {
		if b.node != nil && m.dependsOnState(b.node) {
			delete(g.global.names, name)
		}
	}
	return g
}

func (*gridVariable) isValue() {}

// newBoundInput returns a leaf that changes with the step, and whose value a [tabulator] supplies.
func (g *Game) newBoundInput(size, family int) *symbolic.Node {
	return g.newInputNode(symbolic.Node{Size: size, Family: family, Dependencies: symbolic.OnRound}, nil)
}

func (v *gridVariable) defineNode(g *Game) *symbolic.Node {
	v.node = g.newBoundInput(1, symbolic.Shared)
	return v.node
}

func (v *gridVariable) compilePoints(g *Game) error {
	description := "the state variable " + source.QuoteTruncated(v.Name.Source)
	if !v.Points.isSet() || !v.Next.isSet() {
		return v.Name.errorf(0, "%s needs points and a next value", description)
	}
	a := &action{Name: v.Name, Low: v.Low, High: v.High, Points: v.Points, node: v.node, stride: 1, isStateVariable: true}
	if err := a.compileBounds(g.global); err != nil {
		return err
	}
	values := a.recordGridValues(g.newArena(tape.NewBatch(tape.Options{Seed: g.seed, Replicates: 1})).newEvaluator(nil), a.pointCount).Array()
	for k := range a.pointCount {
		label, err := a.formatPointLabel(values, k)
		if err != nil {
			return err
		} else if k > 0 && values.At(0, k, 0) <= v.points[k-1] {
			return v.Points.errorf(0, "the points of %s must increase, and %v follows %v", description, values.At(0, k, 0), v.points[k-1])
		}
		v.points, v.labels = append(v.points, values.At(0, k, 0)), append(v.labels, v.Name.Source+"="+label)
	}
	return nil
}

// translatePrevious translates previous(x) and previous(x, lag).
func (r *translator) translatePrevious(at ast.Node, args []ast.Node) *symbolic.Node {
	g := r.scope.game
	m := g.spec.markovModel
	if m == nil {
		panic(r.NewError(at, "%s uses previous(…), which needs a game of type markov with memory", r.Description))
	}
	call := laggedTerm{term: r.TranslateNode(args[0]), lag: 1}
	if len(args) > 1 {
		lag := r.TranslateNode(args[1])
		if lag.Op != symbolic.Number || lag.Number != math.Floor(lag.Number) || lag.Number < 1 || lag.Number > markov.MaxMemory {
			panic(r.NewError(args[1], "in %s, the second argument of previous(…) must be an integer from 1 to %d", r.Description, markov.MaxMemory))
		}
		call.lag = int(lag.Number)
	}
	switch call.depth = call.lag + m.findDepth(call.term); {
	case call.depth > m.spec.Memory:
		panic(r.NewError(at, "%s needs a game.memory of at least %d, and it is %d", r.Description, call.depth, m.spec.Memory))
	case call.term.DependsOn(symbolic.OnDraws) || containsNode(call.term, m.isVariable):
		panic(r.NewError(at, "in %s, previous(…) applies to the actions, and not to the state or a draw; keep such a value in a state variable", r.Description))
	}
	call.node = g.newBoundInput(call.term.Size, call.term.Family)
	m.lags = append(m.lags, call)
	return call.node
}

func (m *MarkovModel) isVariable(n *symbolic.Node) bool {
	return slices.ContainsFunc(m.variables, func(v *gridVariable) bool { return v.node == n })
}

func (m *MarkovModel) dependsOnState(n *symbolic.Node) bool {
	return containsNode(n, m.isVariable) || m.findDepth(n) > 0
}

// findDepth returns the number of past steps that nodes depend on.
func (m *MarkovModel) findDepth(nodes ...*symbolic.Node) (depth int) {
	for _, root := range nodes {
		parts := symbolic.CollectNodes(root, func(n *symbolic.Node) bool { return n.DependsOn(symbolic.OnRound) })
		for _, call := range m.lags {
			if call.depth > depth && slices.Contains(parts, call.node) {
				depth = call.depth
			}
		}
	}
	return depth
}

// rejectRound returns an error at text if its node n depends on t.
func (m *MarkovModel) rejectRound(n *symbolic.Node, text Text) error {
	isRound := func(n *symbolic.Node) bool { return n.Op == symbolic.Round }
	if containsNode(n, isRound) || slices.ContainsFunc(m.lags, func(call laggedTerm) bool { return containsNode(call.term, isRound) }) {
		return text.errorf(0, "the formulas of a Markov game must not depend on t; count the steps in a state variable")
	}
	return nil
}

// countProfiles returns the number of joint actions. Like countStates, it may exceed the range of an int.
func (m *MarkovModel) countProfiles() float64 {
	count := 1.0
	for _, p := range m.game.groups {
		count *= math.Pow(float64(len(p.choices)), float64(p.Players))
	}
	return count
}

// countStates returns the number of states with a memory of the given length.
func (m *MarkovModel) countStates(memory int) float64 {
	count := math.Pow(m.countProfiles(), float64(memory))
	for _, v := range m.variables {
		count *= float64(len(v.points))
	}
	return count
}

// TabulateFormula returns the mean of a shared scalar formula in each outcome: state by state, in the order of
// [markov.State.Outcomes], for one step of a horizon. description identifies the formula in errors.
func (m *MarkovModel) TabulateFormula(text Text, description string) ([]float64, error) {
	n, err := m.game.global.compileScalar(text, description)
	if err != nil {
		return nil, err
	} else if n.Family != symbolic.Shared {
		return nil, text.errorf(0, "%s has a value for each player of a family; use sum(…) or mean(…)", description)
	}
	return m.tabulateNode(n, text, description)
}

// TabulateConstraint is [MarkovModel.TabulateFormula] for the excess of a comparison such as "sum(h) <= 0.3".
func (m *MarkovModel) TabulateConstraint(text Text) ([]float64, error) {
	const description = "this constraint"
	excess, err := parseWithRootFunction(m.game.global, text, description, (*translator).translateConstraint)
	if err != nil {
		return nil, err
	} else if excess.Family != symbolic.Shared || excess.Size > 1 {
		return nil, text.errorf(0, "a constraint compares two numbers that all players share; use sum(…), mean(…) or total(…)")
	}
	return m.tabulateNode(excess, text, description)
}

func (m *MarkovModel) tabulateNode(n *symbolic.Node, text Text, description string) ([]float64, error) {
	depth := m.findDepth(n)
	means, err := m.tabulateMeans([]quantity{{n, text, description}}, depth, []int{1})
	if err != nil {
		return nil, err
	}
	// The older part of the history, on which n does not depend, varies between the grid state and the rest.
	values := make([]float64, 0, int(m.countStates(m.spec.Memory)*m.countProfiles()))
	for block := range slices.Chunk(means, len(means)/int(m.countStates(0))) {
		for range int(m.countStates(m.spec.Memory) / m.countStates(depth)) {
			values = append(values, block...)
		}
	}
	return values, nil
}

// BuildSpec tabulates the game. The caller sets the discounts, and the other fields that formulas do not determine.
func (m *MarkovModel) BuildSpec() (markov.Spec, error) {
	spec := markov.Spec{Memory: m.spec.Memory}
	var rewards []quantity
	var choices [][]string
	for i, p := range m.game.groups {
		player := m.spec.Players[i]
		text := player.Reward
		if !text.isSet() {
			text = player.Cost
		}
		rewards = append(rewards, quantity{p.reward.payoff, text, "the reward of " + source.QuoteTruncated(p.Name)})
		for member := range p.Players {
			spec.Players, choices = append(spec.Players, p.PlayerName(member)), append(choices, p.choices)
			spec.Coordinates = append(spec.Coordinates, m.listCoordinates(p, member))
		}
	}
	nextValues, err := m.compileNextValues()
	if err != nil {
		return spec, err
	}
	spec.OutcomeMemory = m.findDepth(listQuantityNodes(slices.Concat(rewards, nextValues))...)
	if spec.Start, err = m.tabulateStart(); err != nil {
		return spec, err
	}
	means, err := m.tabulateMeans(rewards, spec.OutcomeMemory, m.game.graph.PlayerCounts)
	if err != nil {
		return spec, err
	}
	outcomes := make([]markov.Outcome, len(means)/len(choices))
	for index := range outcomes {
		outcomes[index].Rewards = means[index*len(choices):][:len(choices)]
	}
	var labels [][]string
	for _, v := range m.variables {
		labels = append(labels, v.labels)
	}
	names := markov.JoinCombinations(labels, " ")
	for state, name := range names {
		count := len(outcomes) / len(names)
		spec.States = append(spec.States, markov.State{Name: cmp.Or(name, markov.SingleStateName), Choices: choices, Outcomes: outcomes[state*count:][:count]})
	}
	return spec, m.tabulateTransitions(m.variables, nextValues, spec.OutcomeMemory, outcomes)
}

// listCoordinates returns the value of each action of a member of p, in each of its choices.
func (m *MarkovModel) listCoordinates(p *group, member int) (coordinates []markov.Coordinate) {
	s := m.game.newArena(tape.NewBatch(tape.Options{Seed: m.game.seed, Replicates: 1})).newEvaluator(nil)
	for _, a := range p.actions {
		coordinates = append(coordinates, markov.Coordinate{Name: a.Name.Source, Values: a.recordGridValues(s, len(p.choices)).Array().Vector(member, 0)})
	}
	return coordinates
}

func (m *MarkovModel) compileNextValues() (nextValues []quantity, err error) {
	for _, v := range m.variables {
		next := quantity{text: v.Next, description: "the next value of " + source.QuoteTruncated(v.Name.Source)}
		if next.node, err = m.game.global.compileScalar(next.text, next.description); err != nil {
			return nil, err
		}
		nextValues = append(nextValues, next)
	}
	return nextValues, nil
}

// tabulateStart returns the probability of starting in each state of the grid.
func (m *MarkovModel) tabulateStart() (probabilities []float64, err error) {
	var given []*gridVariable
	var starts []quantity
	for _, v := range m.variables {
		if !v.Start.isSet() {
			continue
		}
		start := quantity{text: v.Start, description: "the start of " + source.QuoteTruncated(v.Name.Source)}
		if start.node, err = m.game.global.compileScalar(start.text, start.description); err != nil {
			return nil, err
		} else if start.node.DependsOn(symbolic.OnActions) || m.dependsOnState(start.node) {
			return nil, v.Start.errorf(0, "%s must not depend on the state or the actions", start.description)
		}
		if start.node.Op == symbolic.Number && (start.node.Number < v.points[0] || roundToDecimal(start.node.Number) > v.points[len(v.points)-1]) {
			return nil, v.Start.errorf(0, "%s is %v, outside its points from %v to %v", start.description, start.node.Number, v.points[0], v.points[len(v.points)-1])
		}
		given, starts = append(given, v), append(starts, start)
	}
	outcome := make([]markov.Outcome, 1)
	if err := m.tabulateTransitions(given, starts, 0, outcome); err != nil {
		return nil, err
	}
	probabilities, givenProbabilities := make([]float64, int(m.countStates(0))), map[int]float64{}
	for _, transition := range outcome[0].Transitions {
		givenProbabilities[transition.State] = transition.Probability
	}
	for state := range probabilities {
		remainder, givenState, givenCount := state, 0, 1
		for _, v := range slices.Backward(m.variables) {
			if v.Start.isSet() {
				givenState, givenCount = givenState+remainder%len(v.points)*givenCount, givenCount*len(v.points)
			}
			remainder /= len(v.points)
		}
		probabilities[state] = givenProbabilities[givenState] * float64(givenCount) / float64(len(probabilities))
	}
	return probabilities, nil
}
