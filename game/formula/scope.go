package formula

import (
	"maps"
	"math"
	"slices"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// A scope holds the names of a group, or those of the entire game.
type scope struct {
	game    *Game
	group   *group // nil for the game's
	names   map[string]*binding
	columns []*binding // of a table, whose names match as in [table.SameName]
}

// A binding is an action, or a parameter that is compiled when first used.
type binding struct {
	Param
	scope       *scope
	node        *symbolic.Node
	matrix      []*symbolic.Node // its rows, instead of a node
	isCompiling bool
}

func (s *scope) familyIndex() int {
	if s.group == nil {
		return symbolic.Shared
	}
	return s.group.family
}

func (s *scope) declareParam(p Param) (*binding, error) {
	if _, isLazy := p.Value.(Column); !isLazy && p.Name.Source == "t" {
		return nil, p.Name.errorf(0, `"t" is the number of the round; choose another name`)
	}
	if s.names[p.Name.Source] != nil {
		return nil, p.Name.errorf(0, "the name %s is used twice", source.QuoteTruncated(p.Name.Source))
	}
	b := &binding{Param: p, scope: s}
	if _, isColumn := p.Value.(Column); isColumn {
		s.columns = append(s.columns, b)
	}
	s.names[p.Name.Source] = b
	return b, nil
}

func (s *scope) declareParams(params []Param) error {
	for _, p := range params {
		if _, err := s.declareParam(p); err != nil {
			return err
		}
	}
	return nil
}

// validateUnusedParams compiles the parameters that nothing uses, since they may be wrong too.
func (s *scope) validateUnusedParams() error {
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		if _, isLazy := s.names[name].Value.(Column); !isLazy {
			if err := s.names[name].compileValue(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *binding) compileValue() error {
	if b.node != nil || b.matrix != nil {
		return nil
	}
	if b.isCompiling {
		return b.Name.errorf(0, "the parameter %s depends on itself", source.QuoteTruncated(b.Name.Source))
	}
	b.isCompiling = true
	defer func() { b.isCompiling = false }()
	return b.defineValue()
}

func (s *scope) lookupLocal(name string) *binding {
	if b := s.names[name]; b != nil {
		return b
	}
	for _, column := range s.columns {
		if table.IsSameName(column.Name.Source, name) {
			return column
		}
	}
	return nil
}

// lookupName returns the bindings that name may refer to: the scope's own, or else the game's, or else that of
// each other group that has it.
func (s *scope) lookupName(name string) (found []*binding) {
	for _, b := range []*binding{s.names[name], s.game.global.names[name], s.lookupLocal(name)} {
		if b != nil {
			return []*binding{b}
		}
	}
	for _, p := range s.game.groups {
		if b := p.scope.lookupLocal(name); b != nil {
			found = append(found, b)
		}
	}
	return found
}

// listVisibleNames lists the names that a formula here can use.
func (s *scope) listVisibleNames() []string {
	names := slices.Collect(maps.Keys(s.game.global.names))
	for _, p := range s.game.groups {
		names = slices.AppendSeq(names, maps.Keys(p.scope.names))
	}
	slices.Sort(names)
	return append(slices.Compact(names), "t")
}

// compileFormula compiles a formula whose value belongs to the scope's players, or to everyone. description
// identifies the formula in messages.
func (s *scope) compileFormula(text Text, description string) (*symbolic.Node, error) {
	n, err := parseFormula(s, text, description)
	if err == nil && n.Family != symbolic.Shared && n.Family != s.familyIndex() {
		return nil, text.errorf(0, "%s has a value for each player of %s; put that part in sum(…) or mean(…)", description, source.QuoteTruncated(s.game.groups[n.Family].Name))
	}
	return n, err
}

func (s *scope) compileScalar(text Text, description string) (*symbolic.Node, error) {
	n, err := s.compileFormula(text, description)
	if err == nil && n.Size > 1 {
		return nil, text.errorf(0, "%s is a vector of %d numbers and must be one; total(…) adds up the components", description, n.Size)
	}
	return n, err
}

// evaluateNumber compiles a formula that is one finite number for everyone, in every round and replicate.
func (s *scope) evaluateNumber(text Text, description string) (float64, error) {
	n, err := s.compileScalar(text, description)
	if err != nil {
		return 0, err
	}
	if !n.IsConstant() || n.DependsOn(symbolic.OnReplicate) || n.Family != symbolic.Shared {
		return 0, text.errorf(0, "%s must not change with the player, the actions, the round or the replicate", description)
	}
	x := s.game.evaluateConstant(n)
	if !tape.IsFinite(x) {
		return 0, text.errorf(0, "%s is %v, and must be finite", description, x)
	}
	return x, nil
}

func (s *scope) evaluateCount(text Text, description string, limit int) (int, error) {
	x, err := s.evaluateNumber(text, description)
	if rounded := math.Round(x); err == nil && (math.Abs(x-rounded) > 1e-9 || rounded < 1 || rounded > float64(limit)) {
		return 0, text.errorf(0, "%s is %v, and must be an integer from 1 to %d", description, x, limit)
	}
	return int(math.Round(x)), err
}
