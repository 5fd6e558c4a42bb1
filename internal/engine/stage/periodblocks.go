package stage

import (
	"example.com/settle.git/internal/numeric/qtable"
	"example.com/settle.git/tape"
)

// blockArena is a [game.Continuing] arena whose game a [qtable.Block] may be able to play.
type blockArena interface {
	BuildBlockGame() (game qtable.Game, isSupported bool)
}

// blockLearner is a learner whose periods a [qtable.Block] may be able to play.
type blockLearner interface {
	// RecordBlockInputs returns a nil table if it cannot.
	RecordBlockInputs(arrived *tape.Value) (table *qtable.Table, exploration, step *tape.Value)
	// IsReadyForBlocks is false while the learner must still play the recorded round.
	IsReadyForBlocks() bool
}

// periodBlocks plays the rounds of Q-learners many at a time. Neither their schedules nor the channel depend on
// play, so the tape computes those first, and then each replicate plays the periods in one loop.
type periodBlocks struct {
	*periods
	learners   []blockLearner
	block      *qtable.Block
	logProgram *tape.Program // sets one period of block
	firstRound int           // of block
}

// Initialize sets State.PlayRounds if blocks can play the run.
func (s *periods) Initialize() error {
	arena, hasTable := s.Arena.(blockArena)
	channel := s.Feedback
	if !hasTable || channel.Delay.IsEnabled() || channel.Loss.Formula != nil || channel.Noise.Formula != nil || s.Capabilities.RoundMetricSource != nil {
		return s.episodes.Initialize()
	}
	if table, isSupported := arena.BuildBlockGame(); isSupported {
		blocks := &periodBlocks{periods: s}
		if blocks.logProgram = s.Batch.Record(func() { blocks.recordLog(table) }); blocks.block != nil {
			s.PlayRounds = blocks.playRounds
		}
	}
	return s.episodes.Initialize()
}

// recordLog records logProgram, and sets s.block unless some learner or the processor does not support it.
func (s *periodBlocks) recordLog(table qtable.Game) {
	const inputsPerPlayer = 3
	var tables []*qtable.Table
	var inputs []*tape.Value
	hasLoss := false
	for _, g := range s.GroupStates {
		learner, isSupported := g.Learner.(blockLearner)
		if !isSupported {
			return
		}
		arrived, _ := g.Channel.ApplyLoss(nil)
		values, exploration, step := learner.RecordBlockInputs(arrived)
		if values == nil {
			return
		}
		s.learners, tables, hasLoss = append(s.learners, learner), append(tables, values), hasLoss || !arrived.IsConstant()
		inputs = append(inputs, exploration, step, g.Channel.AddNoise(s.Batch.Number(0), 1, 0))
	}
	s.block = qtable.NewBlock(table, tables, hasLoss || s.Feedback.Noise.IsEnabled())
	s.Batch.Apply(inputs, nil, func(round int, in, _ []tape.Array) error {
		for player := range tables {
			own := in[player*inputsPerPlayer:][:inputsPerPlayer]
			s.block.SetPeriod(round-s.firstRound, player, qtable.NewExploration(round, own[0].Data[0]), own[1].Data, own[2].Data)
		}
		return nil
	})
}

// playRounds plays count rounds from first, and reports whether it could.
func (s *periodBlocks) playRounds(first, count int) (bool, error) {
	for _, learner := range s.learners {
		if !learner.IsReadyForBlocks() {
			return false, nil
		}
	}
	for s.firstRound = first; s.firstRound < first+count; {
		periodCount := s.block.Reset(first + count - s.firstRound)
		if err := s.logProgram.Run(s.firstRound, periodCount); err != nil {
			return true, err
		}
		for _, lane := range s.Selection.Lanes {
			s.playLane(lane, periodCount)
		}
		s.firstRound += periodCount
	}
	return true, nil
}

// playLane plays the block's periodCount periods in one replicate, and adds them to the totals.
func (s *periodBlocks) playLane(lane, periodCount int) {
	var payoffs [qtable.MaxPlayers]float64
	for player, payoff := range s.totals.Payoffs {
		payoffs[player] = payoff.Array().Data[lane]
	}
	s.arena.CurrentState().Edit(func(states tape.Array) {
		states.Data[lane] = float64(s.block.Play(lane, s.firstRound, int(states.Data[lane]), payoffs[:]))
	})
	for player, payoff := range s.totals.Payoffs {
		payoff.Edit(func(sums tape.Array) { sums.Data[lane] = payoffs[player] })
	}
	s.totals.TotalWeight.Edit(func(weights tape.Array) { weights.Data[lane] += float64(periodCount) })
}
