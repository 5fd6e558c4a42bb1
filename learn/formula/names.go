package formula

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/internal/input/language"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// A translator adds a learner's names and functions to those of the language. Its methods panic with a
// [*language.Failure].
type translator struct {
	*language.Translator
	*compiler
	section section
	name    string // that the formula is assigned to
}

// resolveName returns nil for a name that no section defines.
func (r *translator) resolveName(x *ast.IdentifierNode) *symbolic.Node {
	name, paramIndex := x.Value, findAssignment(r.spec.Params, x.Value)
	switch {
	case r.section == paramsSection && r.gameParameters[name] != nil && (paramIndex < 0 || name == r.name):
		return r.newInput(1, func(e *evaluator, _ []*tape.Value) *tape.Value { return r.gameParameters[name](e.seat.PlayerCrowd()) })
	case paramIndex >= 0:
		if n := r.translateParam(r.spec.Params[paramIndex]); n != nil {
			return n
		}
		panic(r.NewError(x, "the parameter %s depends on itself", source.QuoteTruncated(name)))
	case r.variables[name] != nil:
		return r.variables[name]
	case r.section == updateSection && r.decided[name] != nil:
		r.variables[name] = r.saveWithDecision(r.decided[name])
		return r.variables[name]
	case slices.Contains(feedbackNames, name) && r.section != updateSection:
		panic(r.NewError(x, "%s is known only in update, when a message arrives; store it in a state variable to use it in %s", name, r.section))
	case (name == "choice" || name == "probability") && r.lacksChoice:
		panic(r.NewError(x, "%s needs a finite game under payoff feedback, where one choice is drawn from the action", name))
	case slices.Contains(feedbackNames, name), slices.Contains(setNames, name):
		return r.getBuiltin(name)
	case findAssignment(slices.Concat(r.spec.State, r.spec.Decide, r.spec.Update), name) < 0:
		return nil
	case r.section == paramsSection:
		panic(r.NewError(x, "%s uses the variable %s; params may depend only on t, the action set and parameters", r.Description, source.QuoteTruncated(name)))
	}
	panic(r.NewError(x, "%s uses %s before it has a value; give it an initial value earlier in state", r.Description, source.QuoteTruncated(name)))
}

func (r *translator) listNames() []string {
	names := slices.Concat(setNames, languageNames, feedbackNames)
	for _, a := range slices.Concat(r.spec.Params, r.spec.State, r.spec.Decide, r.spec.Update) {
		names = append(names, a.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
