package gpmw

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/kernel/vec"
	"example.com/settle.git/learn/gp"
	"example.com/settle.git/tape"
)

// A player is one member of a learner's group, in one replicate.
type player struct {
	playerState
	learner   *learner
	features  [][]float64 // by choice, then coordinate
	available []float64   // by choice

	points, mean, sd, predictions []float64 // working memory
}

// playerState is the mutable state of a player. Checkpoints and live agents store it, and its JSON names are format 1.
type playerState struct {
	PayoffModel      *gp.Model   `json:"Payoff"`
	ConstraintModels []*gp.Model `json:"Excesses"` // by constraint
	Centres          [][]float64 // the first context of each cell
	Visits           []float64   // the number of each cell's own rounds
	FirstPayoff      float64     `json:"First"`
	HasVaried        bool        `json:"Varied"` // some payoff has differed from FirstPayoff
	DecisionCount    float64     `json:"Decisions"`
	InfeasibleCount  float64     `json:"Stuck"` // the decisions at which no choice seemed feasible
}

// anchorTolerance is a fraction of the noise that only about a thousand observations at one point could resolve.
const anchorTolerance = 0.03

// minObservations is the number of observations that a fitted model needs before it is used. Fewer cannot separate
// its mean, amplitude, length and noise.
const minObservations = 5

func (l *learner) initPlayers() error {
	replicates, available := l.crowd.Batch().ReplicateCount(), l.available.Array()
	var features []tape.Array
	for _, coordinate := range l.ActionFeatures {
		features = append(features, coordinate.Array())
	}
	l.players = make([]player, l.crowd.PlayerCount()*replicates)
	for i := range l.players {
		p, own, replicate := &l.players[i], i/replicates, i%replicates
		p.learner, p.available = l, available.ReadPlayer(make([]float64, l.choiceCount), own, replicate)
		p.mean, p.sd, p.features = make([]float64, l.choiceCount), make([]float64, l.choiceCount), make([][]float64, l.choiceCount)
		widths := make([]float64, 0, len(features))
		for _, coordinate := range features {
			values := coordinate.ReadPlayer(p.mean, own, replicate)
			if l.SharesResources && slices.Max(values) == 0 {
				break // it has fewer resources than others
			}
			for k, x := range values {
				p.features[k] = append(p.features[k], x)
			}
			widths = append(widths, slices.Max(values)-slices.Min(values))
		}
		if err := p.startModels(widths); err != nil {
			return err
		}
		l.crowd.Batch().Remember(&p.playerState)
	}
	return nil
}

func (p *player) startModels(widths []float64) (err error) {
	l, own, context := p.learner, len(widths), 0
	if l.Context != nil {
		context = l.Context.Size
	}
	padded := func(inputs int) []float64 { return slices.Concat(widths, make([]float64, inputs-own)) }
	o := gp.Options{Inputs: own + l.OtherActionsSize + context, Noise: l.Noise, Mean: l.Mean, Anchors: l.Anchors, Tolerance: anchorTolerance}
	if o.Widths = padded(o.Inputs); l.SharesResources {
		o.Inputs, o.Widths, o.Kernel = 2*own, nil, newResourceKernel(own)
	}
	if l.Kernel != nil {
		o.Kernel = *l.Kernel
	}
	p.PayoffModel, err = gp.New(o)
	p.ConstraintModels = make([]*gp.Model, l.ConstraintCount)
	for i := 0; i < l.ConstraintCount && err == nil; i++ {
		p.ConstraintModels[i], err = gp.New(gp.Options{Inputs: own + context, Widths: padded(own + context), Anchors: l.Anchors, Tolerance: anchorTolerance})
	}
	return err
}

// newResourceKernel returns the kernel of a payoff that sums, over the used resources, a polynomial in the load.
func newResourceKernel(count int) gp.Kernel {
	const loadDegree = 4 // that of the BPR travel time, the usual cost of a road
	use, load := gp.Kernel{Type: gp.Linear, Length: []float64{1}}, gp.Kernel{Type: gp.Additive, Degree: loadDegree}
	for i := range count {
		use.Inputs, load.Inputs = append(use.Inputs, i), append(load.Inputs, count+i)
	}
	return gp.Kernel{Type: gp.Sum, Parts: []gp.Kernel{use, load}}
}

// appendInputs appends the payoff model's inputs for a choice.
func (p *player) appendInputs(dst []float64, choice int, others, context []float64) []float64 {
	features := p.features[choice]
	if !p.learner.SharesResources {
		return append(append(append(dst, features...), others...), context...)
	}
	dst = append(dst, make([]float64, 2*len(features))...)
	uses, loads := dst[len(dst)-2*len(features):], dst[len(dst)-len(features):]
	for i, own := range features {
		if own > 0 {
			if uses[i], loads[i] = 1, own+others[i]; len(context) > 0 {
				loads[i] /= context[i]
			}
		}
	}
	return dst
}

// buildInputs returns the inputs of every choice, concatenated.
func (p *player) buildInputs(others, context []float64) []float64 {
	p.points = p.points[:0]
	for choice := range p.features {
		p.points = p.appendInputs(p.points, choice, others, context)
	}
	return p.points
}

func (p *player) addObservation(choice int, payoff float64, others, context, excess []float64) error {
	if !tape.IsFinite(payoff + floats.Sum(excess)) {
		return nil // the engine reports the non-finite value
	}
	if p.PayoffModel.ObservationCount() == 0 {
		p.FirstPayoff = payoff
	}
	p.HasVaried, p.points = p.HasVaried || payoff != p.FirstPayoff, p.appendInputs(p.points[:0], choice, others, context)
	err := p.PayoffModel.AddObservations(p.points, payoff)
	for i := 0; i < len(p.ConstraintModels) && err == nil; i++ {
		err = p.ConstraintModels[i].AddObservations(p.appendInputs(p.points[:0], choice, nil, context), excess[i])
	}
	return err
}

// hasPayoffScale reports whether the model's bounds have a scale: one that was given, or one from the data.
func (p *player) hasPayoffScale() bool {
	given := p.learner.Kernel != nil && p.learner.Kernel.Variance > 0 && p.learner.Noise > 0
	return given || p.HasVaried && p.PayoffModel.ObservationCount() >= minObservations
}

// computeUpperBounds fills in the upper confidence bound of each choice's payoff.
func (p *player) computeUpperBounds(dst, others, context []float64) {
	p.PayoffModel.Predict(p.buildInputs(others, context), dst, p.sd)
	vec.AddScaled(dst, p.learner.Beta.computeValue(p.PayoffModel, defaultPayoffBeta), p.sd)
	p.clipPayoffs(dst)
}

func (p *player) clipPayoffs(payoffs []float64) {
	for k := 0; k < len(payoffs) && p.learner.Clip != nil; k++ {
		payoffs[k] = min(max(payoffs[k], p.learner.Clip[0]), p.learner.Clip[1])
	}
}

// fillOtherContextCells fills gains for every cell but own with the predicted payoffs in that cell's context. The other
// players might have acted differently there, so the weight is small, and falls with the cell's own visits. A cell
// that has no context yet takes the gains of own, with the initial weight.
func (p *player) fillOtherContextCells(gains []float64, own int, others []float64) {
	const sharedRoundDiscount = 8 // the number of other cells' rounds that initially weigh as one own round
	choices := len(p.features)
	p.Visits[own]++
	p.points, p.predictions = p.points[:0], slices.Grow(p.predictions[:0], len(gains))[:len(p.Centres)*choices]
	for _, centre := range p.Centres {
		for choice := range choices {
			p.points = p.appendInputs(p.points, choice, others, centre)
		}
	}
	p.PayoffModel.PredictMean(p.points, p.predictions)
	p.clipPayoffs(p.predictions)
	for c := range p.learner.Cells {
		if cellGains := gains[c*choices:][:choices]; c >= len(p.Centres) {
			floats.ScaleTo(cellGains, 1.0/sharedRoundDiscount, gains[own*choices:][:choices])
		} else if c != own {
			floats.ScaleTo(cellGains, 1/(sharedRoundDiscount+p.Visits[c]), p.predictions[c*choices:][:choices])
		}
	}
}

// markFeasibleChoices sets dst to 1 for each choice whose lower confidence bounds meet all constraints. If there
// is none, it marks the choices with the minimum violation.
func (p *player) markFeasibleChoices(dst, context []float64) {
	for _, model := range p.ConstraintModels {
		if model.ObservationCount() < minObservations {
			break
		}
		model.Predict(p.buildInputs(nil, context), p.mean, p.sd)
		beta := p.learner.Beta.computeValue(model, defaultConstraintBeta)
		for k := range dst {
			dst[k] += max(p.mean[k]-float64(beta*p.sd[k]), 0)
		}
	}
	minimum := math.Inf(1)
	for k, violation := range dst {
		if p.available[k] != 0 {
			minimum = min(minimum, violation)
		}
	}
	for k, violation := range dst {
		if dst[k] = 0; violation <= minimum {
			dst[k] = 1
		}
	}
	if p.DecisionCount++; minimum > 0 {
		p.InfeasibleCount++
	}
}

// assignContextCell returns the index of the cell for context. It creates one if context is beyond Radius from every
// centre and fewer than Cells exist.
func (p *player) assignContextCell(context []float64) int {
	nearest, minimum := 0, math.Inf(1)
	for c, centre := range p.Centres {
		if distance := floats.Distance(centre, context, 1); distance < minimum {
			nearest, minimum = c, distance
		}
	}
	if minimum > p.learner.Radius && len(p.Centres) < p.learner.Cells {
		p.Centres, p.Visits = append(p.Centres, slices.Clone(context)), append(p.Visits, 0)
		return len(p.Centres) - 1
	}
	return nearest
}
