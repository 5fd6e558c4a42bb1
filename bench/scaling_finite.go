package main

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

func registerScalingFiniteWorkloads() {
	const cells = 100_000
	registerScalingFeatures(
		feature{"npy", cells, "cells of a zero-sum game", writeNPYGame, everyStep},
		feature{"csv", cells, "cells of a zero-sum game", func(in *inputWriter, n int) string {
			in.writeMatrix("game.csv", computeSquareSide(n), computeSquareSide(n), func() string { return fmt.Sprint(in.NormFloat64()) })
			return formatFiniteGame("game.csv")
		}, "run gap"},
		feature{"tall", 3000, "actions against 4", func(in *inputWriter, n int) string {
			in.writeMatrix("game.csv", n, 4, func() string { return fmt.Sprintf("(%s %s)", in.formatUniform(0, 1), in.formatUniform(0, 1)) })
			return formatFiniteGame("game.csv")
		}, everyStep},
		feature{"csv-pairs", 10_000, "cells of a general-sum game", func(in *inputWriter, n int) string {
			in.writeMatrix("game.csv", computeSquareSide(n), computeSquareSide(n), func() string { return fmt.Sprintf("(%d %d)", in.IntN(1000), in.IntN(1000)) })
			return formatFiniteGame("game.csv")
		}, everyStep},
		feature{"xlsx", 10_000, "cells of a zero-sum game", writeWorkbookGame, "run gap"},
		feature{"yaml", 10_000, "cells of a zero-sum game", func(in *inputWriter, n int) string {
			return "game:\n  type: finite\n  payoffs:\n" + joinParts(computeSquareSide(n), "", func(int) string {
				return "  - [" + joinParts(computeSquareSide(n), ", ", func(int) string { return in.formatUniform(-1, 1) }) + "]\n"
			}) + shortRun
		}, "run report gap"},
		feature{"nfg", 50_000, "payoffs of players with 3 actions", writeNFGGame, everyStep},
		feature{"gpmw-rounds", 200, "rounds of a smooth game", func(_ *inputWriter, n int) string { return formatSmoothGame(25, n) }, "run"},
		feature{"gpmw-choices", 25, "choices in a smooth game", func(_ *inputWriter, n int) string { return formatSmoothGame(n, 200) }, "run"},
	)
}

func formatFiniteGame(file string) string {
	return "game: {type: finite, file: " + file + "}\n" + shortRun
}

func writeNPYGame(in *inputWriter, cells int) string {
	n := computeSquareSide(cells)
	in.writeFile("game.npy", func(w *bufio.Writer) {
		const headerBytes = 118
		header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", n, n)
		fmt.Fprintf(w, "\x93NUMPY\x01\x00%c\x00%-*s\n", headerBytes, headerBytes-1, header)
		for range n * n {
			fmt.Fprintf(w, "%s", binary.LittleEndian.AppendUint64(nil, math.Float64bits(in.NormFloat64())))
		}
	})
	return formatFiniteGame("game.npy")
}

// writeNFGGame has as many players as give at most so many payoffs.
func writeNFGGame(in *inputWriter, payoffs int) string {
	players, profiles := 2, 9
	for (players+1)*profiles*3 <= payoffs*5/4 {
		players, profiles = players+1, profiles*3
	}
	heading := fmt.Sprintf("NFG 1 R \"\" { %s } { %s }\n",
		joinParts(players, " ", func(i int) string { return fmt.Sprintf(`"p%d"`, i) }), joinParts(players, " ", func(int) string { return "3" }))
	in.writeLines("game.nfg", heading, profiles, func(int) string { return joinParts(players, " ", func(int) string { return in.formatUniform(0, 1) }) })
	return formatFiniteGame("game.nfg")
}

func writeWorkbookGame(in *inputWriter, cells int) string {
	const (
		schemas   = "http://schemas.openxmlformats.org/"
		relations = schemas + "officeDocument/2006/relationships"
		relation  = `<Relationships xmlns="` + schemas + `package/2006/relationships"><Relationship Id="r1" Type="` + relations + `/%s" Target="%s"/></Relationships>`
	)
	rows := joinParts(computeSquareSide(cells), "", func(int) string {
		return "<row>" + joinParts(computeSquareSide(cells), "", func(int) string { return "<c><v>" + in.formatUniform(-1, 1) + "</v></c>" }) + "</row>"
	})
	in.writeFile("game.xlsx", func(w *bufio.Writer) {
		book := zip.NewWriter(w)
		for _, part := range [][2]string{
			{"_rels/.rels", fmt.Sprintf(relation, "officeDocument", "xl/workbook.xml")},
			{"xl/_rels/workbook.xml.rels", fmt.Sprintf(relation, "worksheet", "worksheets/sheet1.xml")},
			{"xl/workbook.xml", `<workbook xmlns="` + schemas + `spreadsheetml/2006/main" xmlns:r="` + relations + `"><sheets><sheet name="game" sheetId="1" r:id="r1"/></sheets></workbook>`},
			{"xl/worksheets/sheet1.xml", "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"},
		} {
			file, err := book.Create(part[0])
			if err == nil {
				_, err = fmt.Fprint(file, part[1])
			}
			in.err = errors.Join(in.err, err)
		}
		in.err = errors.Join(in.err, book.Close())
	})
	return formatFiniteGame("game.xlsx")
}

func formatSmoothGame(choices, rounds int) string {
	return formatFormulaGame("", fmt.Sprintf(`  - name: shop
    count: 3
    params: {taste: {from: 1, to: 3}}
    actions: {x: {range: [0, 1], points: %d}}
    reward: sin(taste * x + 2 * mean(x)) - x^2
`, choices)) + fmt.Sprintln("feedback: {kind: payoff-and-actions, noise: 0.05}\nrounds:", rounds)
}
