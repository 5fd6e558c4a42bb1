package spec

import (
	"context"
	"slices"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/learn"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/social"
)

// DefaultFamily is the family of a game section that has no key type.
const DefaultFamily = "formula"

// Catalog lists the families and learners that an experiment can name.
type Catalog struct {
	// Families is in order of priority. For each optional function of a [Family], the first family that
	// returns a result other than the zero value decides.
	Families []Family
	Learners []Learner
}

// Family connects a family of games to experiment files and commands. Every function but Read may be
// nil, and must return zero values for a game or a file that it does not handle.
type Family struct {
	Name string // the value of game.type
	Keys []Key  // of the game section, except type
	// Definitions returns entries for the $defs of the JSON Schema.
	Definitions func() map[string]any
	// Read reads the game section. It may return nil after it has recorded an error on a node.
	Read func(section Node) game.Game

	// DetectFile returns the game section's keys and values for a game file that is the whole input.
	DetectFile func(path string) map[string]string
	// ExplainTable returns an error message for a table of this family that is the whole input but needs
	// an experiment file. isPayoffTable is true if the table also parses as payoffs.
	ExplainTable func(name string, data []byte, isPayoffTable bool) string

	// Recommend returns the learner for an experiment that names none.
	Recommend func(ctx context.Context, d *Document, e settle.Experiment) Recommendation
	// SetLearnerDefaults writes the defaults that depend on the game into a learner's mapping.
	SetLearnerDefaults func(ctx context.Context, learner Node)
	// ListGuarantees returns the learners that are known to converge, the best first, and the reason.
	ListGuarantees func(ctx context.Context, evidence Evidence) (learners []string, reason string)
	// Analyze replaces [Document.Analyze] for a game whose properties follow from its structure.
	Analyze func(g game.Game, channel feedback.Channel) *Analysis
	// AuditProfile replaces [certify.AuditProfile] in [Document.AuditProfile].
	AuditProfile func(g game.Game, profile [][]float64) (*certify.Audit, error)
	// AuditFile replaces [Document.AuditProfile] for a game whose outcome is not stored as a profile.
	AuditFile func(g game.Game, path string, data []byte, threads int) (audit *certify.Audit, notices []string, err error)
	// StartAtEquilibrium returns the game for start: equilibrium, if no profile can express that start.
	StartAtEquilibrium func(ctx context.Context, g game.Game) (game.Game, error)
	// LimitSearch reduces the options of the equilibrium search of [Document.Analyze], or skips the search.
	LimitSearch func(g game.Game, options *solve.Options) (isSkipped bool)

	Solve             Solver
	MeasureEfficiency EfficiencyMeasurer
	// ReviewOutcome returns notices on a profile that learners ended at or, unless isLearned, that Solve found.
	ReviewOutcome func(ctx context.Context, g game.Game, outcome solve.Equilibrium, isLearned bool, options solve.Options) []string
	// BuildTable returns the game's payoff table.
	BuildTable func(ctx context.Context, g game.Game) (*finite.Table, error)
}

// Learner connects a learning rule to experiment files.
type Learner struct {
	Name string // the value of learner.type
	Keys []Key  // of the learner's mapping, except type
	// Aliases are other names from the literature, which an experiment may use in place of Name.
	Aliases []string
	// Definitions returns entries for the $defs of the JSON Schema. It may be nil.
	Definitions func() map[string]any
	Read        func(settings Node) learn.Rule
}

// HasKey reports whether the learner has a setting of that name.
func (l Learner) HasKey(name string) bool {
	return slices.ContainsFunc(l.Keys, func(key Key) bool { return key.Name == name })
}

// Solver finds equilibria of a game.
type Solver func(ctx context.Context, g game.Game, options solve.Options) (*solve.Solution, error)

// NewSolver returns a solver that calls solveGame for games of type G, and handles no others.
func NewSolver[G game.Game](solveGame func(context.Context, G, solve.Options) (*solve.Solution, error)) Solver {
	return func(ctx context.Context, g game.Game, options solve.Options) (*solve.Solution, error) {
		if typed, ok := g.(G); ok {
			return solveGame(ctx, typed, options)
		}
		return nil, nil
	}
}

// EfficiencyMeasurer compares an outcome with the social optimum.
type EfficiencyMeasurer func(ctx context.Context, g game.Game, outcome social.Outcome, options social.Options) *social.Efficiency

// NewEfficiencyMeasurer returns a measurer that calls measure for games of type G, and handles no others.
func NewEfficiencyMeasurer[G game.Game](measure func(context.Context, G, social.Outcome, social.Options) *social.Efficiency) EfficiencyMeasurer {
	return func(ctx context.Context, g game.Game, outcome social.Outcome, options social.Options) *social.Efficiency {
		if typed, ok := g.(G); ok {
			return measure(ctx, typed, outcome, options)
		}
		return nil
	}
}

// FindLearner returns the learner of that name or alias, or the zero value.
func (c *Catalog) FindLearner(name string) Learner {
	if index := slices.IndexFunc(c.Learners, func(l Learner) bool { return l.Name == name || slices.Contains(l.Aliases, name) }); index >= 0 {
		return c.Learners[index]
	}
	return Learner{}
}

// ListLearnerNames returns the learners' names in alphabetical order.
func (c *Catalog) ListLearnerNames() []string {
	names := make([]string, len(c.Learners))
	for i, learner := range c.Learners {
		names[i] = learner.Name
	}
	slices.Sort(names)
	return names
}

// findFamily returns the family of that name, or the zero value.
func (c *Catalog) findFamily(name string) Family {
	if index := slices.IndexFunc(c.Families, func(f Family) bool { return f.Name == name }); index >= 0 {
		return c.Families[index]
	}
	return Family{}
}

// listFamilyNames returns the families' names in alphabetical order.
func (c *Catalog) listFamilyNames() []string {
	names := make([]string, len(c.Families))
	for i, family := range c.Families {
		names[i] = family.Name
	}
	slices.Sort(names)
	return names
}
