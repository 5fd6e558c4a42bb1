package gpmw

import (
	"cmp"

	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// A learner keeps its mixed strategies on the tape, and its models in plain Go.
type learner struct {
	Rule
	learn.ObservationSpec
	crowd       *tape.Crowd
	choiceCount int
	available   *tape.Value

	experts      []expertLearner // by cell
	cell, awake  *tape.Var       // as of the latest decision
	outcomeCount *tape.Var       // that have arrived
	players      []player        // by player, then replicate
}

// AveragesPlay implements [learn.Averager].
func (*learner) AveragesPlay() {}

func (l *learner) Decide() learn.Decision {
	var memo []*tape.Value
	if l.Context != nil || l.ConstraintCount > 0 {
		outputs := l.callPerPlayer([]*tape.Value{l.Context}, []int{1, l.choiceCount}, func(p *player, in, out [][]float64) error {
			out[0][0] = float64(p.assignContextCell(in[0]))
			p.markFeasibleChoices(out[1], in[0])
			return nil
		})
		if memo = append(memo, l.cell.Set(outputs[0])); l.Context != nil {
			memo = append(memo, l.Context)
		}
		if l.ConstraintCount > 0 {
			memo = append(memo, l.awake.Set(outputs[1].Mul(l.available)))
		}
	}
	strategy := l.Strategy()
	if l.Variant == Constrained {
		memo = append(memo, strategy)
	}
	return learn.Decision{Action: l.mixUniform(strategy), Memo: memo}
}

func (l *learner) mixUniform(strategy *tape.Value) *tape.Value {
	const explorationOffset = 1000 // keeps the share √n / (n + explorationOffset) below 2%
	n, allowed := l.outcomeCount.Get(), l.allowedChoices(l.awake.Get()).Repeat(l.choiceCount)
	share := n.Sqrt().Div(n.Plus(explorationOffset))
	if l.Explore != nil {
		share = l.crowd.Batch().Number(*l.Explore)
	} else if l.Kernel != nil {
		return strategy
	}
	return strategy.Mul(share.Not()).Add(allowed.Mul(share.Div(allowed.SumComponents())))
}

func (l *learner) Strategy() *tape.Value {
	if l.Cells == 1 {
		return l.experts[0].computeStrategy(l.allowedChoices(l.awake.Get()))
	}
	b := l.crowd.Batch()
	strategy := b.Number(0)
	for c, m := range l.experts {
		strategy = tape.Where(l.cell.Get().Equal(b.Number(float64(c))), m.computeStrategy(l.allowedChoices(l.awake.Get())), strategy)
	}
	return strategy
}

func (l *learner) allowedChoices(awake *tape.Value) *tape.Value {
	if l.ConstraintCount == 0 {
		return l.available
	}
	return awake
}

func (l *learner) Learn(memo []*tape.Value, o learn.Outcome) {
	b := l.crowd.Batch()
	popMemo := func(isPresent bool, fallback *tape.Value) (v *tape.Value) {
		if !isPresent {
			return fallback
		}
		v, memo = memo[0], memo[1:]
		return v
	}
	cell, context := popMemo(l.Context != nil || l.ConstraintCount > 0, b.Number(0)), popMemo(l.Context != nil, nil)
	awake, played := popMemo(l.ConstraintCount > 0, l.available), popMemo(l.Variant == Constrained, nil)

	l.outcomeCount.Add(o.Arrived)
	inputs := []*tape.Value{o.Arrived, o.Choice, o.Signal, o.OtherActions, context, o.ConstraintExcess, cell}
	outputs := l.callPerPlayer(inputs, []int{1, l.Cells * l.choiceCount}, func(p *player, in, out [][]float64) error {
		if in[0][0] == 0 {
			return nil
		}
		if err := p.addObservation(int(in[1][0]), in[2][0], in[3], in[4], in[5]); err != nil {
			return game.NewInputError("learner", "%s %w", l.Name(), err)
		}
		if !p.hasPayoffScale() {
			return nil
		}
		own := int(in[6][0])
		out[0][0] = 1
		if p.computeUpperBounds(out[1][own*l.choiceCount:][:l.choiceCount], in[3], in[4]); l.sharesAcrossContextCells() {
			p.fillOtherContextCells(out[1], own, in[3])
		}
		return nil
	})
	for c, m := range l.experts {
		arrived := outputs[0]
		if l.Cells > 1 && !l.sharesAcrossContextCells() {
			arrived = arrived.Mul(cell.Equal(b.Number(float64(c))))
		}
		m.update(learn.Outcome{Arrived: arrived, Reception: o.Reception, Signal: outputs[1].Slice(c*l.choiceCount, l.choiceCount)}, awake, played)
	}
}

// sharesAcrossContextCells reports whether cells learn from each other's rounds. The cells of a constrained learner do
// not, since their feasible choices differ.
func (l *learner) sharesAcrossContextCells() bool { return l.Variant == Contextual && l.Cells > 1 }

// PredictPayoffs implements [learn.PayoffModeller].
func (l *learner) PredictPayoffs(others, context *tape.Value) (mean, sd *tape.Value) {
	if l.Context == nil {
		context = nil
	}
	outputs := l.callPerPlayer([]*tape.Value{others, context}, []int{l.choiceCount, l.choiceCount}, func(p *player, in, out [][]float64) error {
		p.PayoffModel.Predict(p.buildInputs(in[0], in[1]), out[0], out[1])
		return nil
	})
	return outputs[0], outputs[1]
}

// ModelMetrics implements [learn.PayoffModeller].
func (l *learner) ModelMetrics() (names []string, values []*tape.Value) {
	values = l.callPerPlayer(nil, []int{1, 1}, func(p *player, _, out [][]float64) error {
		out[0][0], out[1][0] = p.PayoffModel.InformationGain(), p.InfeasibleCount/max(p.DecisionCount, 1)
		return nil
	})
	if l.ConstraintCount == 0 {
		return []string{learn.InformationGainMetric}, values[:1]
	}
	return []string{learn.InformationGainMetric, learn.InfeasibleMetric}, values
}

// State implements [learn.Stateful].
func (l *learner) State(player, replicate int) any {
	return &l.players[player*l.crowd.Batch().ReplicateCount()+replicate].playerState
}

// callPerPlayer records a call of f for every player, on the batch's threads. An input may be nil, and the
// outputs have the given sizes and start at zero.
func (l *learner) callPerPlayer(inputs []*tape.Value, sizes []int, f func(p *player, in, out [][]float64) error) []*tape.Value {
	type buffers struct{ in, out [][]float64 }
	b := l.crowd.Batch()
	workerBuffers, errs := make([]buffers, b.WorkerCount()), make([]error, len(l.players))
	var given []*tape.Value
	var shapes []tape.Shape
	for _, v := range inputs {
		size := 0
		if v != nil {
			size = v.Size
		}
		given = append(given, cmp.Or(v, b.Number(0)))
		for w := range workerBuffers {
			workerBuffers[w].in = append(workerBuffers[w].in, make([]float64, size))
		}
	}
	for _, size := range sizes {
		shapes = append(shapes, l.crowd.Shape(size))
		for w := range workerBuffers {
			workerBuffers[w].out = append(workerBuffers[w].out, make([]float64, size))
		}
	}
	return b.Apply(given, shapes, func(_ int, in, out []tape.Array) error {
		b.ParallelFor(len(l.players), func(worker, i int) {
			d, player, replicate := workerBuffers[worker], i/b.ReplicateCount(), i%b.ReplicateCount()
			for j := range in {
				in[j].ReadPlayer(d.in[j], player, replicate)
			}
			for j := range out {
				clear(d.out[j])
			}
			errs[i] = f(&l.players[i], d.in, d.out)
			for j := range out {
				out[j].WritePlayer(d.out[j], player, replicate)
			}
		})
		return cmp.Or(errs...)
	})
}
