package gallery

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/internal/output/results"
)

// commandResult is the output of one command.
type commandResult struct {
	label, command, directory string
	summary                   any
	outcome                   results.Outcome // nil without a results directory
}

// measurement is a text, or a number if text is empty.
type measurement struct {
	description, text string
	number            float64
}

func (r measurement) String() string {
	if r.text != "" {
		return r.text
	}
	return strconv.FormatFloat(r.number, 'g', 3, 64)
}

// readMeasure evaluates a measure of the form "DESCRIPTION @ SOURCE". SOURCE is a path in the JSON
// summary, or a key of [derivedMeasures] followed by its argument.
func (e *commandResult) readMeasure(measure string) (r measurement, err error) {
	var source string
	r.description, source, _ = strings.Cut(measure, " @ ")
	name, argument, _ := strings.Cut(source, " ")
	if derive := derivedMeasures[name]; derive != nil {
		if run, ok := e.outcome.(*results.Run); ok {
			r.number, err = derive(run, argument)
			return r, err
		}
	}
	value := e.summary
	for key := range strings.SplitSeq(source, ".") {
		list, _ := value.([]any)
		mapping, _ := value.(map[string]any)
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		} else {
			value = mapping[key]
		}
	}
	switch value := value.(type) {
	case float64:
		r.number = value
	case string:
		r.text = value
	case []any:
		r.number = float64(len(value))
	default:
		return r, fmt.Errorf("the summary of settle %s has no %s", e.command, source)
	}
	return r, nil
}

// derivedMeasures holds the measures that no summary has.
var derivedMeasures = map[string]func(run *results.Run, argument string) (float64, error){
	"worst": bindMetricName(func(run *results.Run, metric int) float64 {
		worst := math.Inf(-1)
		for _, replicate := range run.ReplicateResults {
			worst = max(worst, replicate.Trace.Last()[metric])
		}
		return worst
	}),
	"slope":        bindMetricName(func(run *results.Run, metric int) float64 { return fitLogLogSlope(run, metric, 1) }),
	"square-slope": bindMetricName(func(run *results.Run, metric int) float64 { return fitLogLogSlope(run, metric, 2) }),
	"coverage":     computeCoverage,
}

func bindMetricName(measure func(run *results.Run, metric int) float64) func(*results.Run, string) (float64, error) {
	return func(run *results.Run, name string) (float64, error) {
		if metric := slices.Index(run.MetricNames, name); metric >= 0 {
			return measure(run, metric), nil
		}
		return 0, fmt.Errorf("the run has no metric %s", name)
	}
}

// fitLogLogSlope regresses the log of the mean of metric^power on the log of the round, over the later
// half of the log axis. The replicates must have equal lengths.
func fitLogLogSlope(run *results.Run, metric int, power float64) float64 {
	var xs, ys []float64
	for row, round := range run.ReplicateResults[0].Trace.Rounds {
		total := 0.0
		for _, replicate := range run.ReplicateResults {
			total += math.Pow(replicate.Trace.Row(row)[metric], power)
		}
		if round*round >= run.Rounds {
			xs, ys = append(xs, math.Log(float64(round))), append(ys, math.Log(total))
		}
	}
	_, slope := stat.LinearRegression(xs, ys, nil, false)
	return slope
}

// computeCoverage returns the fraction of true payoffs that do not exceed the posterior's upper bound.
func computeCoverage(run *results.Run, _ string) (float64, error) {
	for _, t := range run.Tables {
		high, truth := slices.Index(t.Columns, "high"), slices.Index(t.Columns, "truth")
		if t.Name != "posterior" || min(high, truth) < 0 {
			continue
		}
		covered := 0.0
		for _, row := range t.Rows {
			bound, _ := strconv.ParseFloat(fmt.Sprint(row[high]), 64)
			if payoff, _ := strconv.ParseFloat(fmt.Sprint(row[truth]), 64); payoff <= bound {
				covered++
			}
		}
		return covered / float64(len(t.Rows)), nil
	}
	return 0, fmt.Errorf("%s has no posterior", run.Name)
}

// evaluateExpectation returns a description of expect and whether r satisfies it, or zero values for a
// control.
func evaluateExpectation(r measurement, expect string, others map[string]measurement) (implied string, holds *bool) {
	relation, target, _ := strings.Cut(expect, " ")
	bound, err := strconv.ParseFloat(target, 64)
	if err != nil {
		bound = math.NaN()
	}
	if other, named := others[target]; named {
		bound, target = other.number, "that of “"+target+"”"
	}
	switch relation {
	case "<":
		return "below " + target, new(r.number < bound)
	case ">":
		return "above " + target, new(r.number > bound)
	case "=":
		return target, new(r.String() == target)
	case "!=":
		return "not " + target, new(r.String() != target)
	case "~":
		return target + " ± 0.01", new(math.Abs(r.number-bound) <= 0.01)
	}
	return "", nil
}
