// Package gpmw holds the learners that model their payoff as a Gaussian process, and so learn about
// every choice from the payoff of one.
package gpmw

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/kernel/lanewise"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gp"
)

// Rule is GP-MW (Sessa, Bogunovic, Kamgarpour and Krause, 2019). From its payoff and the others' actions it
// updates a model, and then runs Hedge on the upper confidence bound of each choice's payoff:
//
//	upper bound of a choice = mean + beta × standard deviation, against the others' actions
//
// Its zero value needs no prior knowledge of the payoff, and is invariant to its scale and offset.
type Rule struct {
	Variant Variant
	// Kernel, Noise, Mean and Anchors are those of [gp.Options]. The inputs are the player's own
	// coordinates, then the others', then the context. Where players share resources they are 1 or 0
	// for each resource that the choice uses, and then its load over its capacity, or 0.
	Kernel  *gp.Kernel
	Noise   float64
	Mean    *float64
	Anchors int

	Beta Beta
	// Clip, if set, is the range to which the upper bounds are clipped.
	Clip *[2]float64
	// Step is that of Hedge.
	Step learn.Schedule
	// Explore is a share of uniform play. If neither it nor a kernel is given it is √n / (n + 1000) after n
	// outcomes, since a fitted model may be overconfident.
	Explore *float64

	// Cells is the maximum number of contexts with a separate strategy, 32 if zero. A context gets no new cell if
	// its L1 distance from an existing one is at most Radius.
	Cells  int
	Radius float64
}

// Variant selects one of the GP-MW algorithms.
type Variant int

const (
	// NonContextual ignores any context and any constraints.
	NonContextual Variant = iota
	// Contextual (Sessa, Bogunovic, Krause and Kamgarpour, 2020) adds the context to the model, and
	// runs one Hedge for each cell of contexts. Here the cells also learn a little from each other.
	Contextual
	// Constrained (Maddux and Kamgarpour, 2024) is Contextual with a model of each constraint. It excludes the
	// choices whose lower confidence bound violates one, and mixes the rest by AdaNormalHedge.
	Constrained
)

// Beta is the number of standard deviations in a confidence bound. Its zero value is 1 for payoffs
// and 2 for constraints.
type Beta struct {
	Constant *float64
	// A positive Risk selects the value of the regret theorem: Norm + √(2 (information gain + ln(2 / Risk))). Norm
	// bounds the function's RKHS norm.
	Norm, Risk float64
}

// The default widths of the confidence bounds, in standard deviations. That of a constraint is wider, since a
// choice that is wrongly excluded is never explored again.
const defaultPayoffBeta, defaultConstraintBeta = 1, 2

func (b Beta) computeValue(model *gp.Model, fallback float64) float64 {
	if b.Risk > 0 {
		return b.Norm + math.Sqrt(2*(model.InformationGain()+lanewise.Log.Evaluate(2/b.Risk)))
	}
	return *cmp.Or(b.Constant, &fallback)
}

// Defaults and limits of a [Rule].
const (
	defaultCells = 32
	MaxCells     = 256
	MaxAnchors   = 2048
	MaxPlayers   = 4096 // of one group, since each has a model
	MaxInputs    = 1024
)

// Name implements [learn.Rule].
func (r Rule) Name() string {
	return map[Variant]string{NonContextual: "gpmw", Contextual: "contextual-gpmw", Constrained: "constrained-gpmw"}[r.Variant]
}

// Traits implements [learn.TraitSource].
func (r Rule) Traits() learn.Traits { return learn.Traits{UsesContext: r.Variant != NonContextual} }

// Needs implements [learn.Rule].
func (Rule) Needs() learn.Needs { return learn.Needs{Feedback: feedback.PayoffAndActions} }

// Start implements [learn.Rule].
func (r Rule) Start(seat learn.Seat) (learn.Learner, error) {
	if err := r.validate(seat); err != nil {
		return nil, err
	}
	l := &learner{Rule: r, ObservationSpec: *seat.Observation, crowd: seat.Set.Crowd, choiceCount: seat.Set.Size()}
	l.Anchors = cmp.Or(r.Anchors, min(gp.DefaultAnchors, computeMaxAnchors(seat, defaultAnchorPairs)))
	if r.Variant == NonContextual {
		l.Context = nil
	}
	if r.Variant != Constrained {
		l.ConstraintCount = 0
	}
	if l.Cells = cmp.Or(r.Cells, defaultCells); l.Context == nil {
		l.Cells = 1
	}
	_, available := seat.Set.Bounds()
	b := l.crowd.Batch()
	l.available, l.cell, l.awake = available, l.crowd.Var(1, b.Number(0)).Named("cell"), seat.Set.Var(available).Named("awake")
	l.outcomeCount = l.crowd.Var(1, b.Number(0)).Named("outcomes")
	l.experts = make([]expertLearner, l.Cells)
	for c := range l.experts {
		var err error
		if b.WithNamePrefix(fmt.Sprint("cell ", c), func() { l.experts[c], err = r.newExpertLearner(seat) }); err != nil {
			return nil, err
		}
	}
	return l, l.initPlayers()
}

func (r Rule) validate(seat learn.Seat) error {
	switch {
	case seat.Observation == nil:
		return errors.New("it needs every player to have a list of choices; give the actions points, or make routing atomic")
	case seat.FeedbackKind != feedback.PayoffAndActions:
		return errors.New("it learns from its payoff and the others' actions; set feedback.kind to payoff-and-actions")
	case seat.Set.Crowd.PlayerCount() > MaxPlayers:
		return fmt.Errorf("each player has a model, and the limit is %d players; use tsallis-inf", MaxPlayers)
	case len(seat.Observation.ActionFeatures)+seat.Observation.OtherActionsSize > MaxInputs:
		return fmt.Errorf("its model would have more than the limit of %d inputs; use tsallis-inf", MaxInputs)
	case r.Beta.Constant != nil && !(*r.Beta.Constant >= 0) || !(r.Beta.Norm >= 0 && r.Beta.Risk >= 0 && r.Beta.Risk < 1):
		return errors.New("beta and its norm must not be negative, and its risk must be below 1")
	case r.Explore != nil && !(0 <= *r.Explore && *r.Explore <= 1):
		return errors.New("explore is a probability, and must be from 0 to 1")
	case r.Clip != nil && !(r.Clip[0] < r.Clip[1]):
		return errors.New("clip must go from a lower number to a higher one")
	case r.Cells < 0 || r.Cells > MaxCells || r.Anchors > MaxAnchors || !(r.Radius >= 0):
		return fmt.Errorf("cells must be at most %d and anchors at most %d, and radius must not be negative", MaxCells, MaxAnchors)
	case r.Anchors > computeMaxAnchors(seat, maxAnchorPairs):
		return fmt.Errorf("anchors must be at most %d for a group of this size", computeMaxAnchors(seat, maxAnchorPairs))
	}
	return nil
}

// A model takes about 20 bytes for each pair of anchors, which are counted over a group's players.
const defaultAnchorPairs, maxAnchorPairs = 1 << 26, 1 << 28

func computeMaxAnchors(seat learn.Seat, pairCount int) int {
	return int(math.Sqrt(float64(pairCount / seat.Set.Crowd.PlayerCount())))
}
