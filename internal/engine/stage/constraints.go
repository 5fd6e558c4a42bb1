package stage

import (
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// constraints prices the shared constraints, and charges the players those prices.
type constraints struct {
	noOpStage
	arena game.Constrained
	// dualUpdater is one more learner. Its action is the prices, and its signal the constraints' excess.
	dualUpdater learn.Learner
	// The prices change once in blockLength rounds, by the mean excess. excessSum is nil if that is 1.
	blockLength int
	excessSum   *tape.Var

	priceScales *tape.Value
	snapshot    *tape.Var // the prices and then the excesses, for the answer
}

// priceBox is the set of prices. It has no useful upper bound, so steps are sized by a typical price.
type priceBox struct {
	space.Box
	scales *tape.Value
}

func (b priceBox) Width() *tape.Value { return b.scales }

func newSharedConstraintStage(state *State) Stage {
	arena := state.Capabilities.Constrained
	if arena == nil || len(arena.Constraints()) == 0 {
		return nil
	}
	return &constraints{noOpStage: noOpStage{state}, arena: arena}
}

// Initialize starts the dual updater.
func (s *constraints) Initialize() (err error) {
	const maxPriceRatio = 1e9 // to the typical price; it keeps the prices of infeasible constraints finite
	b, size := s.Batch, len(s.arena.Constraints())
	zero := b.Number(0)
	s.priceScales = certify.EstimatePriceScales(s.Arena)
	s.snapshot = b.Var(2*size, zero)
	prices := priceBox{space.Box{Components: size, Low: zero, High: s.priceScales.Times(maxPriceRatio)}, s.priceScales}
	seat := learn.Seat{Set: space.Product(b.Crowd(s.PlayerCount, 1, size), prices), Start: zero, Delay: zero, Noisy: s.IsNoisy()}
	if s.blockLength = s.findBlockLength(); s.blockLength > 1 { // the perturbations cancel, and a block waits for its feedback
		s.excessSum, seat.Noisy = b.Var(size, zero), s.Feedback.Noise.IsEnabled()
	} else {
		seat.Delay = b.Number(learn.ComputeResponseTime(s.Feedback))
	}
	seat.ReportsAverage = seat.Noisy
	s.dualUpdater, err = s.NewPriceRule(seat.Noisy).Start(seat)
	return err
}

// findBlockLength returns the number of rounds for which some learners hold their centres, or 1.
func (s *constraints) findBlockLength() int {
	for _, g := range s.GroupStates {
		if learner := g.Capabilities.BlockLearner; learner != nil {
			return learner.BlockLength()
		}
	}
	return 1
}

// AfterFirstQuery sets the round's prices.
func (s *constraints) AfterFirstQuery(*Query) { s.Prices = s.dualUpdater.Decide().Action }

// ChargeConstraintPrices subtracts the prices. The first query's excess also updates them for the next round.
func (s *constraints) ChargeConstraintPrices(q *Query) {
	q.NetReplies = s.arena.ChargeConstraintPrices(q.Actions, s.Prices)
	for i, charge := range q.NetReplies {
		q.NetReplies[i] = game.Reply{Payoff: q.Replies[i].Payoff.Sub(charge.Payoff), Gradient: q.Replies[i].Gradient.Sub(charge.Gradient)}
	}
	if q.isFirstOfRound() {
		s.updatePrices(q.Actions)
	}
}

func (s *constraints) updatePrices(actions game.Profile) {
	b := s.Batch
	outcome := learn.Outcome{Arrived: b.Number(1), Reception: b.Number(1 / float64(s.blockLength)), Signal: s.arena.ConstraintExcess(actions)}
	if s.excessSum != nil {
		blockCount := b.Round().Div(b.Number(float64(s.blockLength)))
		outcome.Arrived, outcome.Signal = blockCount.Equal(blockCount.Floor()), s.excessSum.Add(outcome.Signal).Mul(outcome.Reception)
		s.excessSum.SetWhere(outcome.Arrived, b.Number(0))
	}
	s.dualUpdater.Learn(nil, outcome)
}

// WrapArena makes the gap that of the game with the current prices.
func (s *constraints) WrapArena(arena game.Arena) game.Arena {
	return certify.PricedArena{Arena: arena, Prices: s.dualUpdater.Strategy(), PriceScales: s.priceScales}
}

// RecordSnapshot saves the prices and the profile's excesses.
func (s *constraints) RecordSnapshot(profile game.Profile) {
	s.snapshot.Set(tape.Concat(s.dualUpdater.Strategy(), s.arena.ConstraintExcess(profile)))
}

// AddToFinalAnswer adds the prices and their table.
func (s *constraints) AddToFinalAnswer(answer *Answer, _ int) error {
	values, names := s.snapshot.Array().Vector(0, 0), s.arena.Constraints()
	answer.Prices = values[:len(names)]
	answer.Tables = append(answer.Tables, game.NewPriceTable(names, answer.Prices, values[len(names):]))
	return nil
}
