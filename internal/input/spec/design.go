package spec

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/numeric/design"
	"example.com/settle.git/tape"
)

// Design is an experiment with keys to optimise over, and an objective of its outcome.
type Design struct {
	Keys   []string
	Ranges []design.Range
	Trials int
	// Objective is the formula as written. Sign is 1 to maximise it and -1 to minimise it.
	Objective string
	Sign      float64

	template    *Document
	labels      []*yaml.Node // of the keys
	objective   Node
	usesActions bool
}

// objectiveMetric is the name under which a formula game measures an objective of its actions.
const objectiveMetric = "objective"

// ReadDesign reads the design section. The study must not be used afterwards.
func (s *Study) ReadDesign() (*Design, error) {
	const trialsPerKey, maxTrials = 60, 100_000
	d := s.template
	n, plan := d.Root().Get("design"), &Design{template: d, Sign: 1}
	if n.Require(n.IsMapping(), "a mapping such as {choose: {game.params.tax: [0, 1]}, maximise: welfare}"); len(s.axes) > 0 {
		n.Failf("cannot be combined with a sweep; leave that out with --set sweep=null")
	}
	n.AllowKeys("choose", "maximise", "minimise", "maximize", "minimize", "trials")
	plan.readRanges(n.Get("choose"), "")
	if len(plan.Keys) == 0 || len(plan.Keys) > design.MaxRanges {
		n.Get("choose").Failf("must have from 1 to %d keys, each with its range, such as {game.params.tax: [0, 1]}", design.MaxRanges)
	}
	objectiveKeys := slices.DeleteFunc([]string{"maximise", "maximize", "minimise", "minimize"}, func(key string) bool { return !n.Get(key).IsSet() })
	if len(objectiveKeys) != 1 {
		n.Failf("needs either maximise or minimise, with a metric or a formula")
		return nil, d.LocateError(d.err)
	} else if strings.HasPrefix(objectiveKeys[0], "min") {
		plan.Sign = -1
	}
	plan.objective = n.Get(objectiveKeys[0])
	plan.Objective = RequireFormula(plan.objective).Source
	plan.Trials = n.GetOrDefault("trials", strconv.Itoa(trialsPerKey*len(plan.Keys))).Integer(1, maxTrials)
	if section := d.Root().Get("game"); section.IsMapping() && (!section.Get("type").IsSet() || section.Get("type").HasText(DefaultFamily)) {
		for _, player := range section.Get("players").Items() {
			plan.usesActions = plan.usesActions || slices.ContainsFunc(plan.listObjectiveTokens(), func(name string) bool { return player.Get("actions").Get(name).IsSet() })
		}
	}
	return plan, d.LocateError(d.err)
}

// readRanges reads the range of each key in choose. Keys may be dotted paths or nested mappings.
func (p *Design) readRanges(choose Node, prefix string) {
	labels, values := choose.Entries()
	for i, n := range values {
		key, r, bounds := prefix+labels[i].Text(), design.Range{}, n
		if n.IsMapping() && !n.Get("range").IsSet() {
			p.readRanges(n, key+".")
			continue
		} else if n.IsMapping() {
			n.AllowKeys("range", "whole")
			bounds, r.IsInteger = n.Get("range"), n.GetOrDefault("whole", "false").Bool()
		}
		if !bounds.Require(bounds.IsList() && len(bounds.yaml.Content) == 2, "a range such as [0, 1]") {
			return
		}
		if r.Low, r.High = bounds.Items()[0].Number(), bounds.Items()[1].Number(); r.IsInteger {
			r.Low, r.High = math.Ceil(r.Low), math.Floor(r.High)
		}
		if !(r.Low < r.High && tape.IsFinite(r.High-r.Low)) {
			bounds.Failf("must run from a lower number to a higher one")
		} else if section := splitPath(key)[0]; !slices.Contains([]string{"game", "start", "feedback", "learner"}, section) {
			n.Failf("a design chooses keys of game, start, feedback or learner, such as game.params.tax")
		} else if slices.Contains(p.Keys, key) {
			n.Failf("this key is given twice")
		}
		p.Keys, p.Ranges, p.labels = append(p.Keys, key), append(p.Ranges, r), append(p.labels, labels[i].yaml)
	}
}

func (p *Design) listObjectiveTokens() []string {
	return strings.FieldsFunc(p.Objective, isPunctuation)
}

// ReadTrial reads the experiment with values[i] at Keys[i], or unchanged if values is nil.
func (p *Design) ReadTrial(values []float64) (*Document, error) {
	d := p.template.cloneExceptSection("")
	if d.cache = new(gameCache); values != nil {
		removeKey(d.tree, "design") // whose keys would count as uses of a misspelt parameter
	}
	for i, x := range values {
		label := p.labels[i]
		value := &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatFloat(x, 'f', -1, 64), Line: label.Line, Column: label.Column}
		d.flags[value] = d.flags[label]
		d.setPath(p.Keys[i], value, Node{doc: d, yaml: label})
	}
	if p.usesActions {
		d.setPath("game.metrics."+objectiveMetric, d.cloneNode(p.objective.yaml), Node{doc: d, yaml: p.objective.yaml})
	}
	return d, d.readSectionsUpToGame()
}

// WrapTrialError appends the trial's keys and values to err.
func (p *Design) WrapTrialError(values []float64, err error) error {
	if err == nil || values == nil {
		return err
	}
	parts := make([]string, len(values))
	for i, x := range values {
		parts[i] = fmt.Sprint(p.Keys[i], " = ", x)
	}
	return fmt.Errorf("%w\nThis is in the trial of the design with %s", err, strings.Join(parts, ", "))
}

// ComputeScores returns the objective in each replicate of a trial. A score is NaN if a variable of the objective is
// not finite.
func (p *Design) ComputeScores(trial *Document, result *settle.Result) ([]float64, error) {
	text, scores := p.objective.Formula(), make([]float64, len(result.Replicates))
	if p.usesActions {
		text = formula.Of(objectiveMetric)
		if trial.Formulas.IsOnGrid() {
			text = formula.Of(game.LateMetricPrefix + objectiveMetric)
		}
	}
	variables := p.collectParameters(trial)
	for r, replicate := range result.Replicates {
		for _, payoffStats := range replicate.PayoffStats {
			variables["payoff_"+payoffStats.Name] = payoffStats.Payoff
		}
		for k, name := range result.Metrics {
			variables[name] = replicate.Trace.Last()[k]
		}
		var err error
		if scores[r], err = evaluateObjective(text, variables); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// collectParameters returns the game's parameters that the objective names, and each chosen key under the last element
// of its path. Each key is also available with the preceding element as a suffix, as in toll_0, which is its only name
// if several paths have the same last element.
func (p *Design) collectParameters(trial *Document) map[string]float64 {
	variables, suffixCounts := map[string]float64{}, map[string]int{}
	for _, key := range p.Keys {
		path, n := splitPath(key), trial.Root()
		for _, step := range path {
			n = n.getElement(step)
		}
		last := path[len(path)-1]
		if x, isLiteral := n.ParseLiteral(); isLiteral && len(path) > 1 {
			variables[last], variables[last+"_"+path[len(path)-2]] = x, x
		}
		if suffixCounts[last]++; suffixCounts[last] > 1 {
			delete(variables, last)
		}
	}
	for _, name := range p.listObjectiveTokens() {
		if x, err := trial.Formulas.EvaluateNumber(formula.Of(name)); err == nil && !unicode.IsDigit(rune(name[0])) {
			variables[name] = x
		}
	}
	return variables
}

// evaluateObjective evaluates a formula of variables. It returns NaN if the formula uses one that is not finite.
func evaluateObjective(text formula.Text, variables map[string]float64) (float64, error) {
	if x, isVariable := variables[text.Source]; isVariable {
		return x, nil
	}
	var s formula.Spec
	for _, name := range listSortedKeys(variables) {
		if x := variables[name]; name == "t" {
			continue
		} else if tape.IsFinite(x) {
			s.Params = append(s.Params, formula.Param{Name: formula.Of(name), Value: formula.Rows{{x}}})
		} else if slices.Contains(strings.FieldsFunc(text.Source, isPunctuation), name) {
			return math.NaN(), nil
		}
	}
	g, err := formula.New(s)
	if err != nil {
		return 0, err
	}
	return g.EvaluateNumber(text)
}
