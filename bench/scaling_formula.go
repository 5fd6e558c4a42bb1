package main

import "fmt"

func registerScalingFormulaWorkloads() {
	registerScalingFeatures(
		feature{"players", 10_000, "players in a family", func(_ *inputWriter, n int) string { return formatCournotGame(n) + shortRun }, everyStep},
		feature{"components", 200, "components of each of 5 players", formatGameWithManyComponents, everyStep},
		feature{"entries", 50, "entries of players, in a ring", formatGameWithManyPlayerEntries, everyStep},
		feature{"terms", 60, "terms in a formula", formatLongFormula, everyStep},
		feature{"network", 2000, "players with 8 links each", writeNetworkGame, everyStep},
		feature{"table", 2000, "rows of players with 6 components", generatePlayerTableExperiment, everyStep},
		feature{"constraints", 12, "shared constraints on 50 players", formatSharedConstraints, everyStep},
		feature{"grid-points", 50, "points of each of 4 bidders", func(_ *inputWriter, n int) string { return formatAuction(4, n) }, unsolved + " efficiency"},
		feature{"grid-players", 20, "bidders with 15 points", func(_ *inputWriter, n int) string { return formatAuction(n, 15) }, unsolved + " efficiency"},
		feature{"delay", 200, "rounds of mean delay for 200 players", formatLongDelayExperiment, "run"},
		feature{"loss-trace", 5000, "rows of a trace of 40 players", generateLossTraceExperiment, "run"},
		feature{"replicates", 500, "replicates", func(_ *inputWriter, n int) string {
			return formatCournotGame(7) + shortRun + fmt.Sprintln("feedback: {loss: 0.4}\nreplicates:", n)
		}, "run resume report"},
		feature{"sweep", 30, "cells of 8 replicates", formatSweep, "run resume report"},
	)
}

const shortRun = "rounds: 300\n"

func formatFormulaGame(params, players string) string {
	return "game:\n  type: formula\n  params: {" + params + "}\n  players:\n" + players
}

func formatCournotGame(count int) string {
	return formatFormulaGame("", fmt.Sprintf(`  - name: firm
    count: %d
    params: {c: {from: 0.1, to: 0.7}}
    actions: {q: [0, 3]}
    reward: q * (2 - mean(q) - c) - q^2 / 3
`, count))
}

func formatGameWithManyComponents(in *inputWriter, size int) string {
	in.writeLines("worth.csv", "", size, func(int) string { return in.formatUniform(1, 2) })
	return formatFormulaGame("worth: {file: worth.csv}", fmt.Sprintf(`  - name: seller
    count: 5
    params: {budget: {from: %d, to: %d}}
    actions: {x: {size: %d, range: [0, 1], total: [0, budget]}}
    reward: total(x * (worth - sum(x)))
`, size/20, size/5, size)) + shortRun
}

func formatGameWithManyPlayerEntries(in *inputWriter, count int) string {
	return formatFormulaGame("", joinParts(count, "", func(i int) string {
		return fmt.Sprintf("  - {name: p%d, actions: {x%[1]d: [0, 2]}, reward: x%[1]d * (%s + %s * x%d - %s * x%d - x%[1]d)}\n",
			i, in.formatUniform(0.5, 1), in.formatUniform(0, 0.5), (i+1)%count, in.formatUniform(0, 0.5), (i+count-1)%count)
	})) + shortRun
}

func formatLongFormula(in *inputWriter, terms int) string {
	return formatFormulaGame("", "  - name: plant\n    count: 4\n    actions: {x: [0, 2]}\n    reward: -x * mean(x) + "+
		joinParts(terms, " + ", func(int) string {
			return fmt.Sprintf("%s * log(%s + x) - %s * x^2", in.formatUniform(0, 1), in.formatUniform(1, 2), in.formatUniform(0, 0.5))
		})+"\n") + shortRun
}

func writeNetworkGame(in *inputWriter, players int) string {
	in.writeLines("edges.csv", "from,to,weight\n", 8*players, func(i int) string {
		return fmt.Sprintf("%d,%d,%s", (i/8+1+in.IntN(players-1))%players, i/8, in.formatUniform(0, 0.1))
	})
	return formatFormulaGame("", fmt.Sprintf(`  - name: person
    count: %d
    params: {drive: {from: 0.2, to: 1}}
    network: edges.csv
    actions: {x: [0, 5]}
    reward: x * (drive + neighbours(x)) - x^2
`, players)) + shortRun
}

func generatePlayerTableExperiment(in *inputWriter, rows int) string {
	in.writeLines("cars.csv", "name,need,rate\n", rows, func(i int) string {
		return fmt.Sprintf("car %d,%s,%s", i, in.formatUniform(2, 10), in.formatUniform(2, 4))
	})
	return formatFormulaGame("base: [3, 2, 1, 1.5, 2.5, 4]", `  - name: car
    table: cars.csv
    actions: {x: {size: 6, range: [0, rate], total: need}}
    cost: total(x * (base + mean(x) + x / 5))
`) + shortRun
}

func formatSharedConstraints(in *inputWriter, count int) string {
	return formatCournotGame(50) + "  constraints:\n" + joinParts(count, "", func(int) string {
		return fmt.Sprintf("  - mean(q * (%s + sin(%s * c)^2)) <= %s\n", in.formatUniform(0, 0.5), in.formatUniform(1, 30), in.formatUniform(0.5, 1))
	}) + shortRun
}

func formatAuction(count, points int) string {
	return formatFormulaGame("", fmt.Sprintf(`  - name: bidder
    count: %d
    params: {value: {from: 0.5, to: 1}}
    actions: {bid: {range: [0, 1], points: %d}}
    reward: wins(bid) * (value - bid)
`, count, points)) + shortRun
}

func formatLongDelayExperiment(_ *inputWriter, mean int) string {
	return formatCournotGame(200) + fmt.Sprintf("feedback: {delay: {law: geometric, mean: %d}}\nrounds: %d\n", mean, 10*mean)
}

func generateLossTraceExperiment(in *inputWriter, rows int) string {
	in.writeMatrix("lost.csv", rows, 40, func() string { return fmt.Sprint(in.IntN(3) / 2) })
	return formatCournotGame(40) + fmt.Sprintln("feedback: {loss: {trace: lost.csv}}\nrounds:", rows)
}

func formatSweep(in *inputWriter, cells int) string {
	return formatCournotGame(7) + shortRun + "replicates: 8\nsweep: {learner: [ogd, rogd], feedback.loss: [" +
		joinParts(cells/2, ", ", func(int) string { return in.formatUniform(0, 0.9) }) + "]}\n"
}
