package spec

import (
	"slices"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/tape"
)

// unlimitedRunCheckedRounds is the last round in which a formula is checked if the experiment sets no rounds.
const unlimitedRunCheckedRounds = 100_000

// listCurrentGroups returns the indices of the groups that the setting being read applies to.
func (d *Document) listCurrentGroups() (indices []int) {
	for index := range d.Game.Groups() {
		if d.currentGroup == nil || *d.currentGroup == index {
			indices = append(indices, index)
		}
	}
	return indices
}

// compilePlayerFormula compiles a formula of t and the parameters of the players that the setting being read applies
// to. The result is nil for a formula that is a single number.
func (d *Document) compilePlayerFormula(description string, text formula.Text) (game.PlayerFormula, error) {
	var indices []int
	if slices.EqualFunc(d.Formulas.Groups(), d.Game.Groups(), func(a, b game.Group) bool { return a.Name == b.Name && a.Players == b.Players }) {
		indices = d.listCurrentGroups()
	}
	return d.Formulas.CompilePlayerFormula(description, text, indices)
}

// LookupParameter returns the game's scalar parameter of that name, for the players that the setting being read applies
// to, or nil.
func (d *Document) LookupParameter(name string) game.PlayerFormula {
	d.cache.formulasAdded = true
	if f, err := d.compilePlayerFormula(name, formula.Of(name)); f != nil || err != nil {
		return f
	}
	value, err := d.Formulas.EvaluateNumber(formula.Of(name))
	if err != nil {
		return nil
	}
	return newConstantFormula(value)
}

// ReadPlayerFormula reads the node with [Document.compilePlayerFormula], and returns its range in sample rounds of
// the run. It records an error if the formula is negative or not finite in one of them. The results are nil after an
// error, and if the node is not a formula that varies.
func (n Node) ReadPlayerFormula(description string) (game.PlayerFormula, []game.RoundRange) {
	if _, isLiteral := n.ParseLiteral(); isLiteral || !n.IsScalar() || n.HasFailed() {
		return nil, nil
	}
	d, lastRound := n.doc, unlimitedRunCheckedRounds
	if rounds := d.Root().Get("rounds"); rounds.IsSet() {
		lastRound = rounds.Integer(1, settle.MaxRounds)
	}
	f, err := d.compilePlayerFormula(description, n.Formula())
	if !n.RecordError(err) || f == nil {
		return nil, nil
	}
	ranges := f.SampleRanges(d.Game.Groups(), d.listCurrentGroups(), d.Seed, lastRound)
	for _, r := range ranges {
		if r.Minimum < 0 {
			n.Failf("is %.6g in round %d, and must not be negative; max(…, 0) sets a lower bound", r.Minimum, r.Round)
		} else if !tape.IsFinite(r.Maximum) {
			n.Failf("is %v in round %d, and must be finite", r.Maximum, r.Round)
		}
	}
	if n.HasFailed() {
		return nil, nil
	}
	return f, ranges
}

// readGroupFormulas is [Node.ReadPlayerFormula] that also reads a list with a formula or a number for each group.
func (n Node) readGroupFormulas(description string) (game.PlayerFormula, []game.RoundRange) {
	if !n.IsList() || n.HasFailed() || n.Len() != len(n.doc.Game.Groups()) {
		return n.ReadPlayerFormula(description)
	}
	defer func() { n.doc.currentGroup = nil }()
	var allRanges []game.RoundRange
	byFirstPlayer, firstPlayer, isVariable, groups := map[int]game.PlayerFormula{}, 0, false, n.doc.Game.Groups()
	for group, item := range n.Items() {
		n.doc.currentGroup = &group
		f, ranges := item.ReadPlayerFormula(description)
		if isVariable = isVariable || f != nil; item.IsList() {
			return nil, nil
		} else if f == nil {
			value := item.Number()
			f, ranges = newConstantFormula(value), []game.RoundRange{{Round: 1, Minimum: value, Maximum: value}}
		}
		byFirstPlayer[firstPlayer], allRanges = f, append(allRanges, ranges...)
		firstPlayer += groups[group].Players
	}
	if !isVariable {
		return nil, nil
	}
	return func(crowd *tape.Crowd) *tape.Value { return byFirstPlayer[crowd.FirstPlayer()](crowd) }, allRanges
}

func newConstantFormula(value float64) game.PlayerFormula {
	return func(crowd *tape.Crowd) *tape.Value { return crowd.Batch().Number(value) }
}
