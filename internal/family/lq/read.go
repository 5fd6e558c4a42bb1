package lq

import (
	"example.com/settle.git/game"
	"example.com/settle.git/game/lq"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/input/table"
)

func readGame(section spec.Node) game.Game {
	s := lq.Spec{A: readMatrix(section.Get("A")), Rollouts: section.GetOrDefault("rollouts", "1").Integer(1, lq.MaxRollouts)}
	if start := section.Get("start_covariance"); start.IsSet() {
		s.StartCovariance = readMatrix(start)
	}
	s.Players = make([]lq.Player, len(section.Get("B").Items()))
	readPerPlayer := func(key string, read func(*lq.Player, spec.Node)) {
		list := section.Get(key)
		if list.Require(list.IsList(), "a list with an entry for each player") && len(list.Items()) != len(s.Players) {
			list.Failf("has %d entries and B has %d; each needs one for every player", len(list.Items()), len(s.Players))
		}
		for i, item := range list.Items() {
			if !list.HasFailed() {
				read(&s.Players[i], item)
			}
		}
	}
	readPerPlayer("B", func(p *lq.Player, n spec.Node) { p.B = readMatrix(n) })
	readPerPlayer("Q", func(p *lq.Player, n spec.Node) { p.Q = readMatrix(n) })
	readPerPlayer("R", func(p *lq.Player, n spec.Node) { p.R = readMatrix(n) })
	if section.Get("N").IsSet() {
		readPerPlayer("N", func(p *lq.Player, n spec.Node) { p.N = readMatrix(n) })
	}
	if discount := section.Get("discount"); discount.IsSet() {
		if s.Discount = discount.Number(); !(s.Discount > 0 && s.Discount <= 1) {
			discount.Failf("must be above 0 and at most 1")
		}
	}
	if section.Get("sees").IsSet() {
		readPerPlayer("sees", func(p *lq.Player, n spec.Node) {
			p.ObservedStates = []int{}
			for _, state := range n.Items() {
				p.ObservedStates = append(p.ObservedStates, state.Integer(0, len(s.A)-1))
			}
		})
	}
	if section.HasFailed() {
		return nil
	}
	g, err := lq.New(s)
	if !section.RecordError(section.Document().LocateError(err)) {
		return nil
	}
	return g
}

// readMatrix reads a list of rows, a list of numbers as a column, a single number, or a file.
func readMatrix(n spec.Node) [][]float64 {
	if x, isNumber := n.ParseLiteral(); isNumber {
		return [][]float64{{x}}
	}
	if !n.Require(n.IsList() || n.IsScalar(), "a matrix: a list of rows, a number, or the name of a file") {
		return nil
	}
	return n.ReadRowsWith((*table.Sheet).ReadMatrix)
}
