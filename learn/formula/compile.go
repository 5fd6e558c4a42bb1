package formula

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/settle.git/internal/input/language"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// actionShape is what the translation of a rule needs to know of an action set.
type actionShape struct {
	size int
	// isMixed is true for a mixed strategy, and hasUnusedSlots if some of its components may hold no choice.
	isMixed, hasUnusedSlots bool
	// lacksChoice is true if no choice is sampled from the action.
	lacksChoice bool
}

// A program is a rule translated for one shape of action.
type program struct {
	// inputs records each node whose operation is [symbolic.Input], by its Index.
	inputs                  []inputRecorder
	initial, decide, update block
	action, strategy        step
	// memo lists the values of decide that update reads.
	memo            []*symbolic.Node
	usesUpdateCount bool
	signalSumIndex  int // see [compiler.findSignalSum]
}

// A block is a translated section of a rule.
type block struct {
	steps []step
	// stores has the final value of each state variable, or nil if the block does not assign to it.
	stores []*symbolic.Node
}

// A step is a translated assignment.
type step struct {
	Assignment
	description string
	node        *symbolic.Node
}

// variableType is what is inferred of a state variable from all the assignments to it.
type variableType struct {
	size int
	// mayBeInfeasible is false if the variable always holds a point of the action set.
	mayBeInfeasible bool
}

// compileProgram translates the rule until the types of its state variables stop changing. Until then an error may
// only mean that a variable is not yet known to be a vector, so a last pass reports the errors.
func (r *Rule) compileProgram(shape actionShape) (*program, error) {
	types := slices.Repeat([]variableType{{size: 1}}, len(r.spec.State))
	for infersSizes := true; ; {
		c := &compiler{
			Rule: r, actionShape: shape, program: &program{}, graph: symbolic.NewGraph(), types: slices.Clone(types), infersSizes: infersSizes,
			builtins: map[string]*symbolic.Node{}, params: map[string]*symbolic.Node{}, isFeasible: map[*symbolic.Node]bool{}, drawCounts: map[string]int{},
		}
		if c.translateSections(); !infersSizes {
			return c.program, c.err
		}
		types, infersSizes = c.types, !slices.Equal(c.types, types)
	}
}

// section identifies the part of a rule that a formula is in.
type section string

const (
	paramsSection   section = "params"
	stateSection    section = "state"
	decideSection   section = "decide"
	updateSection   section = "update"
	strategySection section = "strategy"
)

// A compiler makes one pass over a rule. It continues after an error, so that later assignments still give their types.
type compiler struct {
	*Rule
	actionShape
	*program
	graph       *symbolic.Graph
	types       []variableType // by state variable
	infersSizes bool           // see [language.Scope]
	// builtins and params hold the names translated so far. A param's entry is nil during its translation.
	builtins, params map[string]*symbolic.Node
	isFeasible       map[*symbolic.Node]bool // for nodes known to be points of the action set
	// variables holds the current value of each name that the section can read or has assigned.
	variables map[string]*symbolic.Node
	// decided holds the names of decide that update can read.
	decided map[string]*symbolic.Node
	// drawCounts holds the number of draws so far in each formula, by its description.
	drawCounts map[string]int
	err        error // the first
}

func (c *compiler) translateSections() {
	for _, param := range c.spec.Params {
		c.translateParam(param)
	}
	c.initial = c.translateBlock(stateSection, c.spec.State, nil)
	state := map[string]*symbolic.Node{}
	for i, variable := range c.spec.State {
		state[variable.Name] = c.newInput(c.types[i].size, func(e *evaluator, _ []*tape.Value) *tape.Value { return e.state[i].Get() })
		c.isFeasible[state[variable.Name]] = !c.types[i].mayBeInfeasible
	}

	c.decide = c.translateBlock(decideSection, c.spec.Decide, state)
	for _, s := range c.decide.steps {
		if s.Name == actionName {
			c.action, c.strategy = s, s
		}
	}
	if maps.Copy(c.variables, state); c.spec.Strategy.Formula != "" {
		c.strategy = c.translateStep(strategySection, c.spec.Strategy)
	}
	c.strategy.node = c.constrainToSet(c.strategy, true)

	c.decided = c.variables
	c.update = c.translateBlock(updateSection, c.spec.Update, state)
	c.rejectUnusedUpdates()
	c.signalSumIndex = c.findSignalSum(state)
}

// translateBlock translates assignments in order, given the values of the state variables before them.
func (c *compiler) translateBlock(in section, assignments []Assignment, state map[string]*symbolic.Node) block {
	b := block{stores: make([]*symbolic.Node, len(c.types))}
	c.variables = map[string]*symbolic.Node{}
	maps.Copy(c.variables, state)
	for _, a := range assignments {
		s := c.translateStep(in, a)
		if in == decideSection && a.Name == actionName {
			s.node = c.constrainToSet(s, !c.spec.Infeasible)
		}
		if index := findAssignment(c.spec.State, a.Name); index >= 0 {
			s.node = c.unifyType(&c.types[index], s)
			b.stores[index] = s.node
		}
		c.variables[a.Name], b.steps = s.node, append(b.steps, s)
	}
	return b
}

// unifyType widens a state variable's type to hold the value of s, and returns that value with the variable's size.
func (c *compiler) unifyType(variable *variableType, s step) *symbolic.Node {
	variable.mayBeInfeasible = variable.mayBeInfeasible || !c.isFeasible[s.node]
	if variable.size == 1 {
		variable.size = s.node.Size
	}
	if s.node.Size != 1 && s.node.Size != variable.size {
		c.recordError(s.errorf(0, "%s has %d numbers, and elsewhere the variable has %d", s.description, s.node.Size, variable.size))
		return c.broadcastNode(c.graph.Number(0), variable.size)
	}
	return c.broadcastNode(s.node, variable.size)
}

// constrainToSet returns the value of s as an action. A mixed strategy is zero in unused slots, and any other action is
// projected on the set if isProjected.
func (c *compiler) constrainToSet(s step, isProjected bool) *symbolic.Node {
	if s.node.Size != 1 && s.node.Size != c.size {
		c.recordError(s.errorf(0, "%s has %d numbers, and the player chooses %d", s.description, s.node.Size, c.size))
		return c.getBuiltin("start")
	}
	switch n := c.broadcastNode(s.node, c.size); {
	case c.isMixed:
		return c.newInput(c.size, func(e *evaluator, x []*tape.Value) *tape.Value { return e.fillUnusedSlots(x[0], 0) }, n)
	case isProjected && !c.isFeasible[n]:
		return c.projectNode(n)
	default:
		return n
	}
}

// rejectUnusedUpdates reports an assignment of update that has no effect, which is usually a misspelt variable.
func (c *compiler) rejectUnusedUpdates() {
	var stateNames []string
	for _, variable := range c.spec.State {
		stateNames = append(stateNames, variable.Name)
	}
	isRead := map[string]bool{}
	for _, a := range slices.Backward(c.spec.Update) {
		if !isRead[a.Name] && !slices.Contains(stateNames, a.Name) {
			c.recordError(a.errorf(0, "update assigns to %s, which is not in state and is not read afterwards%s", source.QuoteTruncated(a.Name), source.FormatSuggestion(a.Name, stateNames)))
		}
		for _, name := range language.ListNames(a.Formula) {
			isRead[name] = true
		}
	}
}

func (c *compiler) recordError(err error) { c.err = cmp.Or(c.err, err) }

// translateStep returns a step whose value is 0 after an error.
func (c *compiler) translateStep(in section, a Assignment) step {
	s := step{Assignment: a, description: fmt.Sprintf("%s in %s", source.QuoteTruncated(a.Name), in)}
	if in == strategySection {
		s.description = "the strategy"
	}
	r := &translator{compiler: c, section: in, name: a.Name}
	formula := language.Formula{Source: a.Formula, Description: "the formula of " + s.description, Errorf: a.errorf}
	r.Translator = language.NewTranslator(c.graph, formula, language.Scope{ResolveName: r.resolveName, ListNames: r.listNames, Functions: r.listFunctions(), InfersSizes: c.infersSizes})
	var err error
	if s.node, err = r.Translate(r.TranslateNode); err != nil {
		c.recordError(err)
		s.node = c.graph.Number(0)
	}
	return s
}

// translateParam returns nil if param is being translated already.
func (c *compiler) translateParam(param Assignment) *symbolic.Node {
	if _, isStarted := c.params[param.Name]; !isStarted {
		c.params[param.Name] = nil
		c.params[param.Name] = c.translateStep(paramsSection, param).node
	}
	return c.params[param.Name]
}
