// Package traffic finds the equilibrium of a routing game by traffic assignment with paired
// alternative segments, after Bar-Gera's TAPAS (2010).
//
// It stores each origin's flow on each arc. Flow on an arc that is on no shortest path defines a segment pair: two
// segments between the same nodes, of which the costlier carries that flow. Newton's method shifts flow from one
// to the other. A network has few such pairs, each shared by many origins, so between searches they are balanced
// repeatedly at low cost, both individually and jointly. Where heavy congestion makes that slow, it smooths the
// costs by a method of multipliers.
package traffic

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/solve"
	"example.com/settle.git/tape"
)

// defaultGap is the default target for the relative gap.
const defaultGap = 1e-10

// Solve returns the equilibrium link flows of g as a table. They do not depend on the number of threads. All
// equilibria have the same link costs, so it returns one even if o.All is set. A game with events is solved as it
// stands after its last change.
func Solve(ctx context.Context, g *routing.Game, o solve.Options) (*solve.Solution, error) {
	switch {
	case cmp.Or(o.Concept, solve.Nash) != solve.Nash:
		return nil, game.NewInputError("concept", "%s is for finite games; a routing game is solved for nash", o.Concept)
	case !(o.Until >= 0 && tape.IsFinite(o.Until)):
		return nil, game.NewInputError("until", "must be a positive gap")
	}
	pool := tape.NewBatch(tape.Options{Replicates: 1, Threads: cmp.Or(o.Threads, runtime.GOMAXPROCS(0))})
	defer pool.Close()
	a, target := newAssignment(g.AtRound(routing.LastingRound), pool), cmp.Or(o.Until, defaultGap)
	certificate, status, sweeps := a.iterateToTarget(ctx, target)
	outcome := map[certify.Status]string{
		certify.Converged:   fmt.Sprintf("brought the relative gap below %g in", target),
		certify.Stalled:     "stopped lowering the relative gap after",
		certify.Interrupted: "was stopped after",
	}[status]
	reason := fmt.Sprintf("assignment by paired alternative segments %s %d sweeps over the origins", outcome, sweeps)
	if g.HasEvents() {
		reason += ", with only the events that have no end"
	}
	return &solve.Solution{
		Gap: certificate.Gap(), Metrics: certificate.Metrics(),
		Status: status,
		Reason: reason,
		Tables: append(a.BuildTables(a.flows, a.computeClassFlows()...), a.BuildSelectLinkTables(a.listOriginFlows())...),
	}, nil
}

// StartAtEquilibrium returns the game whose players start at the equilibrium of round 0, before any change. It runs on
// one thread, and returns an error only if ctx ends.
func StartAtEquilibrium(ctx context.Context, g *routing.Game) (*routing.Game, error) {
	pool := tape.NewBatch(tape.Options{Replicates: 1, Threads: 1})
	defer pool.Close()
	a := newAssignment(g.AtRound(0), pool)
	if a.iterateToTarget(ctx, defaultGap); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return g.WithStartFlows(a.listOriginFlows()), nil
}

// iterateToTarget sweeps until the gap is certified to be at most target, or stops decreasing. A sweep estimates
// the gap at no cost, but from flows that change during it, so the estimate only decides when to compute a
// certificate.
func (a *assignment) iterateToTarget(ctx context.Context, target float64) (c routing.Certificate, status certify.Status, sweeps int) {
	const maxStalledSweeps = 30
	certifier, progress := a.NewCertifier(a.pool.WorkerCount()), gapProgress{minGap: math.Inf(1)}
	for sweeps = 1; ; sweeps++ {
		gap, predictedGap := a.sweepAndBalance(ctx), math.Inf(1)
		if !a.smoothing.isActive() {
			predictedGap = progress.addGap(gap)
			a.adjustDamping(progress.stalledSweeps == 0)
		}
		switch {
		case ctx.Err() != nil:
			status = certify.Interrupted
			for i, o := range a.origins {
				certifier.AdoptTree(i, o.treeCache)
			}
		case progress.stalledSweeps >= maxStalledSweeps:
			status = certify.Stalled
		}
		if status != "" || predictedGap <= target {
			a.recomputeFlows()
			if c = certifier.Certify(a.pool, a.flows, a.computeClassFlows()...); c.RelativeGap <= target {
				return c, certify.Converged, sweeps
			} else if status != "" {
				return c, status, sweeps
			}
		}
		a.smoothing.advanceCycle(a.flows, gap, target)
		a.recomputeCosts()
	}
}

// sweepAndBalance performs one iteration, and returns the relative gap that its sweep observed.
func (a *assignment) sweepAndBalance(ctx context.Context) (gap float64) {
	total := a.computeTotalCost()
	excess := a.sweepOrigins(ctx)
	if a.balanceSegmentPairs(ctx, excess); total > 0 {
		gap = excess / total
	}
	return gap
}

// gapProgress follows the gaps that sweeps observe at exact costs.
type gapProgress struct {
	minGap, previousGap float64
	stalledSweeps       int // since minGap last decreased
}

// addGap records gap, and returns the gap that the next sweep is expected to observe.
func (p *gapProgress) addGap(gap float64) (predictedGap float64) {
	const progressRatio = 0.99 // by which a sweep must lower minGap to count as progress
	if p.stalledSweeps++; gap < progressRatio*p.minGap {
		p.minGap, p.stalledSweeps = gap, 0
	}
	if predictedGap = gap; gap < p.previousGap {
		predictedGap *= gap / p.previousGap
	}
	p.previousGap = gap
	return predictedGap
}
