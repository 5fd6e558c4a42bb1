// Package formula makes learners from formulas, which are recorded on the tape like any other learner's
// arithmetic. The manual's page on learners as formulas describes the names and functions.
package formula

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/language"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/learn"
)

// Spec describes a learning rule. Except in Params, assignments run in order, and each sees the earlier ones.
type Spec struct {
	// Name identifies the rule in results. The default is "formula".
	Name string
	// Params are formulas of the round and of one another.
	Params []Assignment
	// State declares the variables that persist between rounds, with their initial values.
	State []Assignment
	// Decide runs in every round, and must assign to "action".
	Decide []Assignment
	// Update runs once for each message that arrives.
	Update []Assignment
	// Strategy is the reported profile. Its Name is ignored, and without a Formula it is the action.
	Strategy Assignment
	// ReportsAverage makes the time average of play the run's answer.
	ReportsAverage bool
	// Infeasible plays a continuous action as it is, and not its projection on the action set.
	Infeasible bool
	// LookupParameter, if set, returns the game's parameter of that name for a formula of Params, or nil.
	LookupParameter func(name string) game.PlayerFormula
}

// Assignment gives a name the value of a formula.
type Assignment struct {
	Name, Formula string
	// WrapError, if set, returns cause with the file position of the character at offset in Formula.
	WrapError func(offset int, cause error) error
}

func (a Assignment) errorf(offset int, format string, args ...any) error {
	if a.WrapError == nil {
		return game.NewInputError("learner", format, args...)
	}
	return a.WrapError(offset, fmt.Errorf(format, args...))
}

// Limits on a rule. Inferring the sizes of its variables may translate it once for each of them.
const (
	maxAssignments = 200
	maxSourceBytes = 20_000
)

const actionName = "action"

var (
	// feedbackNames are defined only in Update.
	feedbackNames = []string{"gradient", "payoff", "choice", "probability", "reception", "delay", "update_count"}
	// setNames describe the action set, and are defined in every formula.
	setNames = []string{"start", "low", "high", "size"}
	// languageNames are defined by the language itself.
	languageNames = []string{"t", "pi", "inf"}

	variableNamePattern = lazyregexp.New(`^[\pL_][\pL\pN_]*$`)
	// ruleNamePattern matches names that are plain text in a table, a spreadsheet and a label.
	ruleNamePattern = lazyregexp.New(`[\pL\pN][\pL\pN _+.=/()-]{0,63}`)
)

// DeriveName returns the first part of text that is a valid [Spec.Name], which may be empty.
func DeriveName(text string) string { return ruleNamePattern().FindString(text) }

// Rule is a validated [Spec]. It implements [learn.Rule].
type Rule struct {
	spec           Spec
	feedbackKind   feedback.Kind
	gameParameters map[string]game.PlayerFormula
}

// New validates spec. Its error is a [game.InputError], or what [Assignment.WrapError] returns. An error that depends
// on the action set is returned by [Rule.Start].
func New(spec Spec) (*Rule, error) {
	spec.Name = cmp.Or(spec.Name, "formula")
	if err := spec.validateDeclarations(); err != nil {
		return nil, err
	}
	r := &Rule{spec: spec, gameParameters: spec.lookupGameParameters()}
	// An error that is the same for the smallest and the largest action does not depend on the size.
	_, smallError := r.compileProgram(actionShape{size: 1})
	_, largeError := r.compileProgram(actionShape{size: language.MaxVectorSize})
	if smallError != nil && largeError != nil && smallError.Error() == largeError.Error() {
		return nil, smallError
	}
	var err error
	if r.feedbackKind, err = spec.inferFeedbackKind(); err != nil {
		return nil, err
	}
	return r, nil
}

func (s Spec) validateDeclarations() error {
	if DeriveName(s.Name) != s.Name {
		return game.NewInputError("learner", "the name %s must start with a letter or a digit, and have up to 64 of those, spaces and _+.=/()-", source.QuoteTruncated(s.Name))
	}
	sourceBytes := len(s.Strategy.Formula)
	for i, a := range slices.Concat(s.Params, s.State, s.Decide, s.Update) {
		switch sourceBytes += len(a.Formula); {
		case i >= maxAssignments || sourceBytes > maxSourceBytes:
			return a.errorf(0, "a learner is limited to %d assignments, and %d bytes of formulas", maxAssignments, maxSourceBytes)
		case !variableNamePattern().MatchString(a.Name):
			return a.errorf(0, "%s is not a valid name; use letters, digits and _, and start with a letter", source.QuoteTruncated(a.Name))
		case slices.Contains(slices.Concat(feedbackNames, setNames, languageNames), a.Name):
			return a.errorf(0, "%q is a built-in name, and cannot be assigned; choose another name", a.Name)
		case i >= len(s.Params) && findAssignment(s.Params, a.Name) >= 0:
			return a.errorf(0, "%s is in params, and cannot be assigned; a value that changes belongs in state", source.QuoteTruncated(a.Name))
		}
	}
	for _, declarations := range [][]Assignment{s.Params, s.State} {
		for i, a := range declarations {
			if findAssignment(declarations, a.Name) < i {
				return a.errorf(0, "%s is declared twice", source.QuoteTruncated(a.Name))
			}
		}
	}
	if findAssignment(s.Decide, actionName) < 0 {
		return append(slices.Clip(s.Decide), Assignment{})[0].errorf(0, "decide must define action, as in {action: x}")
	}
	return nil
}

// findAssignment returns the index of the first assignment to name, or -1.
func findAssignment(assignments []Assignment, name string) int {
	return slices.IndexFunc(assignments, func(a Assignment) bool { return a.Name == name })
}

// lookupGameParameters returns the parameters of the game that Params use. A param's own name in its formula is
// the game's.
func (s Spec) lookupGameParameters() map[string]game.PlayerFormula {
	parameters := map[string]game.PlayerFormula{}
	for _, param := range s.Params {
		for _, name := range language.ListNames(param.Formula) {
			isOwn := name != param.Name && findAssignment(s.Params, name) >= 0 || slices.Contains(slices.Concat(setNames, languageNames), name)
			if !isOwn && s.LookupParameter != nil && parameters[name] == nil {
				parameters[name] = s.LookupParameter(name)
			}
		}
	}
	return parameters
}

// inferFeedbackKind returns the kind of feedback that the names in Update imply.
func (s Spec) inferFeedbackKind() (feedback.Kind, error) {
	kindByName := map[string]feedback.Kind{"gradient": feedback.Full, "payoff": feedback.Payoff, "choice": feedback.Payoff, "probability": feedback.Payoff}
	firstName := ""
	for _, a := range s.Update {
		for _, name := range language.ListNames(a.Formula) {
			if kindByName[name] == "" {
				continue
			}
			if firstName = cmp.Or(firstName, name); kindByName[name] != kindByName[firstName] {
				return "", a.errorf(0, "update uses both %s and %s; full feedback has only gradient, and payoff feedback has payoff, choice and probability", firstName, name)
			}
		}
	}
	if len(s.Update) == 0 {
		return "", nil
	}
	return cmp.Or(kindByName[firstName], learn.AnyFeedback), nil
}

// Name implements [learn.Rule].
func (r *Rule) Name() string { return r.spec.Name }

// Needs implements [learn.Rule].
func (r *Rule) Needs() learn.Needs { return learn.Needs{Feedback: r.feedbackKind, RawOutcome: true} }

// Traits implements [learn.TraitSource].
func (r *Rule) Traits() learn.Traits { return learn.Traits{NeverLearns: len(r.spec.Update) == 0} }
