package study

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/external"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/numeric/design"
	"example.com/settle.git/internal/output/plotdata"
	"example.com/settle.git/internal/output/results"
)

// Designer optimises some keys of an experiment by running it repeatedly with one seed.
type Designer struct {
	Job      results.Job
	Progress func(settle.Progress)

	plan       *spec.Design
	threads    int
	program    external.Program
	trialTable game.Table
}

// NewDesigner validates the design of parsed, and builds its job. A thread count of 0 means every core.
func NewDesigner(ctx context.Context, parsed *spec.Study, program external.Program, threads int) (*Designer, error) {
	plan, err := parsed.ReadDesign()
	if err != nil {
		return nil, err
	}
	d := &Designer{plan: plan, program: program, threads: threads}
	c, err := d.readTrialCell(ctx, nil)
	if err != nil {
		return nil, err
	}
	if err := c.checkProgramIsUsed(program); err != nil {
		return nil, err
	}
	d.Job = NewJob("design", c.doc)
	d.trialTable = game.Table{Name: "trials", Columns: slices.Concat([]string{"trial"}, plan.Keys, []string{"objective", "gap", "status"})}
	return d, nil
}

func (d *Designer) readTrialCell(ctx context.Context, values []float64) (*cell, error) {
	doc, err := d.plan.ReadTrial(values)
	if err != nil {
		return nil, err
	}
	c, err := readCell(ctx, doc)
	c.Threads, c.Program, c.Iterates = d.threads, d.program, settle.Iterates{}
	return c, err
}

// A trial is one evaluated point of the search. Its values are nil for the unmodified experiment.
type trial struct {
	*cell
	values []float64
	result *settle.Result
	scores []float64
	mean   float64
}

// evaluateTrial runs the experiment at values, with replicateFactor times its replicates.
func (d *Designer) evaluateTrial(ctx context.Context, values []float64, replicateFactor int) (t trial, err error) {
	defer func() { err = cmp.Or(ctx.Err(), d.plan.WrapTrialError(values, err)) }()
	if t.cell, err = d.readTrialCell(ctx, values); err != nil {
		return t, err
	}
	t.values, t.Replicates = values, replicateFactor*t.Replicates
	t.Progress = func(progress settle.Progress) {
		if ctx.Err() == nil { // runTrial may have returned
			d.reportProgress(progress.Round, progress.Gap)
		}
	}
	if t.result, err = d.runTrial(ctx, t.Experiment); err != nil {
		return t, t.doc.LocateError(err)
	} else if t.result.ProgramError != nil {
		return t, t.result.ProgramError
	}
	d.reportProgress(t.result.Rounds, t.result.Gap.Value)
	t.scores, err = d.plan.ComputeScores(t.doc, t.result)
	t.mean = stat.Mean(t.scores, nil)
	return t, err
}

// runTrial is [settle.Run], but returns as soon as ctx ends: an interrupted trial is discarded, and its
// final measurements must not delay the best trial's results. A user's program is always waited for.
func (d *Designer) runTrial(ctx context.Context, e settle.Experiment) (*settle.Result, error) {
	if d.program.IsSet() {
		return settle.Run(ctx, e)
	}
	var result *settle.Result
	finished := make(chan error, 1)
	go func() {
		var err error
		result, err = settle.Run(ctx, e)
		finished <- err
	}()
	select {
	case err := <-finished:
		return result, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (d *Designer) reportProgress(round int, gap float64) {
	if d.Progress != nil {
		d.Progress(settle.Progress{Done: float64(len(d.trialTable.Rows)) / float64(d.plan.Trials), Round: round, Gap: gap})
	}
}

// Optimize returns the run of the best trial. If ctx is cancelled, that is the best so far.
func (d *Designer) Optimize(ctx context.Context) (*results.Run, error) {
	startTime, plan := time.Now(), d.plan
	baseline, err := d.evaluateTrial(ctx, nil, 1)
	if err != nil {
		return nil, err
	}
	var best trial
	_, err = design.Search(plan.Ranges, plan.Trials, func(values []float64) (float64, error) {
		t, err := d.evaluateTrial(ctx, values, 1)
		if err != nil {
			return 0, err
		}
		if d.appendTrialRow(t); best.cell == nil || math.IsNaN(best.mean) || plan.Sign*t.mean > plan.Sign*best.mean {
			best = t
		}
		return plan.Sign * t.mean, nil
	})
	if err != nil && (ctx.Err() == nil || best.cell == nil) {
		return nil, err
	}
	summary := &results.Design{
		Goal: map[float64]string{1: "maximise", -1: "minimise"}[plan.Sign], Objective: plan.Objective, Settings: map[string]float64{},
		Value: results.Number(best.mean), Before: results.Number(baseline.mean), Trials: len(d.trialTable.Rows),
	}
	for i, key := range plan.Keys {
		summary.Settings[key] = best.values[i]
	}
	// The maximum of noisy trials is biased upwards, so it is re-evaluated on new replicates.
	if confirmation, err := d.evaluateTrial(ctx, best.values, 2); err == nil {
		summary.SetHeldOutObjective(confirmation.scores[best.Replicates:])
	} else if ctx.Err() == nil {
		return nil, err
	}
	best.result.Tables = append(best.result.Tables, plotdata.BuildTables(best.Game, best.Seed, best.result.Path)...)
	run := results.NewRun(d.Job.Name, best.doc.LearnerChoice, best.Experiment, best.result)
	run.Notices = best.doc.Notices()
	run.SetEfficiency(best.doc.MeasureRunEfficiency(ctx, best.result, d.threads, false))
	run.SetDesign(summary, d.trialTable)
	if summary.Seconds = time.Since(startTime).Seconds(); ctx.Err() != nil {
		run.Status, run.Reason = certify.Interrupted, "the search was stopped, and this is the best trial so far"
	}
	return run, nil
}

func (d *Designer) appendTrialRow(t trial) {
	row := []any{len(d.trialTable.Rows) + 1}
	for _, x := range t.values {
		row = append(row, x)
	}
	gap, _ := t.result.Final(game.GapMetric)
	d.trialTable.Rows = append(d.trialTable.Rows, append(row, t.mean, gap.Mean, string(t.result.Status)))
}
