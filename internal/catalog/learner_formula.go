package catalog

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/formula"
)

const assignmentsSchema = "type: [object, array]"

// formulaRuleKeys are the keys of a rule, in an experiment or in a file of its own.
var formulaRuleKeys = []spec.Key{
	{Name: "name", Description: "The rule's name in the results.", Schema: "type: string"},
	{Name: "params", Description: "Numbers, or formulas of t.", Schema: "type: object"},
	{Name: "state", Description: "The variables that persist between rounds, with their initial values.", Schema: assignmentsSchema},
	{Name: "decide", Description: "The assignments of every round. They must define action.", Schema: assignmentsSchema},
	{Name: "update", Description: "The assignments for each message that arrives.", Schema: assignmentsSchema},
	{Name: "strategy", Description: "The formula of the reported profile. The default is action.", Schema: "type: [string, number, array]"},
	{Name: "answer", Description: "Which play the gap is measured at.", Schema: "enum: [last, average]"},
	{Name: "feasible", Type: "flag", Description: "false plays a continuous action even outside the set."},
}

var formulaLearner = spec.Learner{
	Name: spec.FormulaLearner,
	Keys: append(slices.Clip(formulaRuleKeys), spec.Key{Name: "file", Type: "file", Description: "A YAML file that has the other keys. An assignment beside it replaces the file's."}),
	Read: readFormulaLearner,
}

func readFormulaLearner(n spec.Node) learn.Rule {
	s, included := formula.Spec{LookupParameter: n.Document().LookupParameter}, n
	if file := n.Get("file"); file.IsSet() {
		included, s.Name = readRuleFile(file)
	}
	// A key of the experiment takes precedence over the file's.
	get := func(key string) spec.Node {
		if n.Get(key).IsSet() {
			return n.Get(key)
		}
		return included.Get(key)
	}
	if name := get("name"); name.IsSet() {
		s.Name = name.Text()
	}
	readSection := func(key string) []formula.Assignment {
		assignments := readAssignments(included.Get(key))
		if included != n && included.Err() == nil {
			replaceAssignments(assignments, n.Get(key))
		}
		return assignments
	}
	s.Params, s.State, s.Decide, s.Update = readSection("params"), readSection("state"), readSection("decide"), readSection("update")
	included.Get("decide").Require(len(s.Decide) > 0, "a mapping that defines action, such as {action: x}")
	if strategy := get("strategy"); strategy.IsSet() {
		s.Strategy = readAssignment("strategy", strategy)
	}
	s.ReportsAverage = get("answer").IsSet() && spec.ReadEnum(get("answer"), "last", "average") == "average"
	s.Infeasible = get("feasible").IsSet() && !get("feasible").Bool()
	if !n.RecordError(included.Err()) {
		return nil
	}
	rule, err := formula.New(s)
	if !n.RecordError(err) {
		return nil
	}
	return rule
}

// readRuleFile returns the mapping of a rule's file, and the rule's default name. Of an experiment, it returns the learner.
func readRuleFile(file spec.Node) (rule spec.Node, name string) {
	rule = file.ReadYAMLFile()
	if rule.Get("learner").IsSet() {
		rule = rule.Get("learner")
	}
	if kind := rule.Get("type"); kind.IsSet() {
		spec.ReadEnum(kind, spec.FormulaLearner)
	}
	rule.AllowKeys(spec.AppendKeyNames([]string{"type"}, formulaRuleKeys)...)
	if path := filepath.Base(file.Text()); !strings.Contains(path, "\n") {
		name = formula.DeriveName(strings.TrimSuffix(path, filepath.Ext(path)))
	}
	return rule, name
}

// replaceAssignments replaces the first of assignments that has the name of each entry of overrides.
func replaceAssignments(assignments []formula.Assignment, overrides spec.Node) {
	var names []string
	for _, a := range assignments {
		names = append(names, a.Name)
	}
	for _, override := range readAssignments(overrides) {
		if index := slices.Index(names, override.Name); index >= 0 {
			assignments[index] = override
		} else {
			overrides.Get(override.Name).Failf("the learner's file has no such name in this section%s", source.FormatSuggestion(override.Name, names))
		}
	}
}

// readAssignments reads a mapping of names to formulas, or a list of such mappings, in which a name may recur.
func readAssignments(n spec.Node) (assignments []formula.Assignment) {
	mappings := []spec.Node{n}
	if n.IsList() {
		mappings = n.Items()
	}
	for _, mapping := range mappings {
		names, values := mapping.Entries()
		for i, name := range names {
			assignments = append(assignments, readAssignment(name.Text(), values[i]))
		}
	}
	return assignments
}

// readAssignment reads a formula, or a list of them as a vector.
func readAssignment(name string, n spec.Node) formula.Assignment {
	a := formula.Assignment{Name: name, WrapError: func(offset int, cause error) error { return n.GetPositionAt(offset).Errorf("%w", cause) }}
	if n.IsList() {
		a.Formula = "[" + strings.Join(spec.ReadTexts(n), ", ") + "]"
	} else if n.Require(n.IsScalar() && !n.HasText(""), "a number or a formula") {
		a.Formula = n.FormulaSource()
	}
	return a
}
