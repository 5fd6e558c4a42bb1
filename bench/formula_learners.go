package main

import (
	"fmt"
	"strconv"
)

// registerFormulaLearnerWorkloads compares rules that are written as formulas with the built-in learners that
// give the same iterates.
func registerFormulaLearnerWorkloads() {
	for _, rule := range []struct{ name, example, builtIn, formulas string }{
		{"rogd", "cournot", "{type: rogd, step: {initial: 0.2, decay: 0.6}}",
			"{params: {eta: 0.2 * t^-0.6}, state: {score: start}, decide: {action: project(score)}, update: {score: score + eta * gradient / reception}}"},
		{"optimistic", "cournot", "{type: optimistic, step: 0.02}",
			"{state: {base: start, x: start}, decide: {action: x}, update: {base: project(base + 0.02 * gradient), x: project(base + 0.02 * gradient)}}"},
		{"exp3", "shapley", "{type: exp3, step: {initial: 0.1, decay: 0.5}, explore: 0.1, baseline: 1}",
			"{params: {eta: 0.1 / sqrt(t)}, state: {score: 0}, answer: average, decide: {action: 0.9 * softmax(log(start) + eta * score) + 0.1 / size}, " +
				"update: {score: score + choice * ((payoff - 1) / (probability * reception))}}"},
	} {
		for _, delay := range []int{0, 3} {
			registerWorkload(fmt.Sprintf("formula-%s-delay-%d", rule.name, delay), func(b *bench) error {
				return b.compareLearners(rule.example, delay, rule.formulas, rule.builtIn)
			})
		}
	}
}

// compareLearners prints the speed of the learner formulas as a ratio to that of builtIn.
func (b *bench) compareLearners(example string, delay int, formulas, builtIn string) error {
	const replicates, rounds = 256, 40_000
	var results []measurement
	for _, learner := range [][2]string{{"formulas", formulas}, {"built-in", builtIn}} {
		args := []string{"run", example, "--replicates", strconv.Itoa(replicates), "--loss", "0.3", "--delay", strconv.Itoa(delay), "--set", "learner=" + learner[1]}
		result, err := b.measureSettleRun(comparison{args: args, workPerRound: replicates}, rounds, 1)
		if err != nil {
			return err
		}
		result.Class = learner[0]
		results = append(results, result)
	}
	return printComparison("rounds", results[:1], results[1:])
}
