package main

import (
	"path/filepath"
	"strconv"
)

// registerFormulaGameWorkloads adds the games of peers/formulas.py, with their own step and with the default one, and
// those of peers/learners.py.
func registerFormulaGameWorkloads() {
	for _, g := range []struct{ name, defaultStepLearner string }{
		{"delay", "{type: rogd}"}, {"kelly", "{type: rogd, projection: eager}"}, {"logit", "{type: rogd}"}, {"power", "{type: rogd}"},
	} {
		registerFormulaGame("formulas.py", g.name, "")
		registerFormulaGame("formulas.py", g.name, "-default-step", "--set", "learner="+g.defaultStepLearner)
	}
	for _, name := range []string{"commons", "channels", "contest", "bertrand", "ring", "triangle"} {
		registerFormulaGame("learners.py", name, "")
	}
}

// registerFormulaGame adds the workloads NAME-one and NAME-many, each followed by suffix, for peers/games/NAME.yaml.
func registerFormulaGame(script, name, suffix string, args ...string) {
	for _, shape := range []struct {
		name               string
		replicates, rounds int
	}{{"one", 1, 500_000}, {"many", 256, 2000}} {
		workload := name + "-" + shape.name
		registerWorkload(workload+suffix, func(b *bench) error {
			path := b.buildPeerPath(filepath.Join("games", name+".yaml"))
			return b.runComparison(comparison{
				script: script, peerWorkload: workload, rounds: shape.rounds, workPerRound: float64(shape.replicates), unit: "rounds",
				args: append([]string{"run", path, "--replicates", strconv.Itoa(shape.replicates)}, args...),
			})
		})
	}
}
