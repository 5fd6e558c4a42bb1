// Package results writes the outcome of a run or a solver to a directory, and reads it back.
package results

import (
	"io"
	"slices"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/rundata"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/social"
	"example.com/settle.git/tape"
)

// Format is the version of the results directory. Every later release must still read this one.
const Format = 1

// Outcome is a [Run], a [Study], a [Solution], a [SolutionSweep] or a [Difference].
type Outcome interface {
	// WriteJSON writes the summary.
	WriteJSON(w io.Writer) error
	// InputNotices returns [Header.Notices].
	InputNotices() []string
	// listDetailFiles lists the files other than the summary.
	listDetailFiles() []outputFile
	isInterrupted() bool
}

// Header starts every summary.
type Header struct {
	Format  int    `json:"format"`
	Command string `json:"command"`
	Name    string `json:"name"`
	// Version and Kernels are those of [rundata.Build]. Early summaries of format 1 have neither.
	Version string `json:"version,omitempty"`
	Kernels string `json:"kernels,omitempty"`
	// TableNames lists the game's own tables, each of which is in NAME.csv.
	TableNames []string `json:"tables,omitempty"`
	// Notices lists what was ignored in the input, or may be a mistake.
	Notices []string `json:"notices,omitempty"`
}

// InputNotices implements [Outcome].
func (h Header) InputNotices() []string { return h.Notices }

const (
	runCommand     = "run"
	solveCommand   = "solve"
	compareCommand = "compare"
)

func newHeader(command, name string, tables []game.Table) Header {
	build := rundata.CurrentBuild()
	h := Header{Format: Format, Command: command, Name: name, Version: build.Version, Kernels: build.Kernels}
	for _, t := range tables {
		h.TableNames = append(h.TableNames, t.Name)
	}
	return h
}

// Group is a player or a family. Its actions name the entries of its players' part of a profile.
type Group struct {
	Name    string   `json:"name"`
	Count   int      `json:"count"`
	Actions []Action `json:"actions,omitempty"`
}

// Action is a named part of what a player chooses.
type Action struct {
	Name    string   `json:"name"`
	Size    int      `json:"size"`
	Choices []string `json:"choices,omitempty"`
}

// describeGroups describes a game's players, with their actions if there is a profile or a distribution for them to explain.
func describeGroups(g game.Game, hasActions bool) []Group {
	var groups []Group
	for _, from := range g.Groups() {
		group := Group{Name: from.Name, Count: from.Players}
		if hasActions {
			for _, a := range from.Actions {
				group.Actions = append(group.Actions, Action{a.Name, a.Size, a.Choices})
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// Player is a group with its mean payoff and regret per player and round.
type Player struct {
	Group
	Payoff     Number    `json:"payoff"`
	PayoffKind game.Kind `json:"payoff_kind"`
	Regret     Number    `json:"regret"`
	RegretKind game.Kind `json:"regret_kind"`
	SwapRegret *Number   `json:"swap_regret,omitzero"`
}

// Run is the outcome of a run of learners. Its tagged fields are the summary.
type Run struct {
	Header
	Status   certify.Status              `json:"status"`
	Reason   string                      `json:"reason"`
	Advice   string                      `json:"advice,omitempty"`
	Reached  *rundata.EquilibriumSummary `json:"reached,omitzero"`
	Learners []string                    `json:"learners"`
	// Choice says why these learners play, if Settle picked them.
	Choice     string             `json:"choice,omitempty"`
	Rounds     int                `json:"rounds"`
	Replicates int                `json:"replicates"`
	Reused     int                `json:"reused,omitzero"`
	ReusedFrom []rundata.Build    `json:"reused_from,omitempty"`
	Until      float64            `json:"until,omitzero"`
	Seconds    float64            `json:"seconds"`
	Gap        *certify.Gap       `json:"gap"`
	Players    []Player           `json:"players"`
	Metrics    map[string]Spread  `json:"metrics"`
	Efficiency *social.Efficiency `json:"efficiency,omitzero"`
	Design     *Design            `json:"design,omitzero"`
	Prices     []float64          `json:"prices,omitempty"`
	Iterates   *Iterates          `json:"iterates,omitzero"`

	ClusterStatement string            `json:"cluster_statement,omitempty"`
	Clusters         []rundata.Cluster `json:"clusters,omitempty"`

	ProfileIs string      `json:"profile_is,omitempty"`
	Profile   [][]float64 `json:"profile"` // last, so that the head can be read without it

	// MetricNames names the values of each replicate's trace.
	MetricNames []string `json:"-"`
	// ReplicateResults has only its traces when it is read from a directory.
	ReplicateResults []rundata.Replicate `json:"-"`
	Path             rundata.Path        `json:"-"`
	Tables           []game.Table        `json:"-"`

	extraArrays []outputFile
	threads     int // the number of goroutines that may format the trace
}

// NewRun describes the result of an experiment whose defaults are filled in.
func NewRun(name, choice string, e settle.Experiment, result *settle.Result) *Run {
	r := &Run{
		Header: newHeader(runCommand, name, result.Tables),
		Status: result.Status, Reason: result.Reason, Advice: result.Advice, Reached: result.Reached, Choice: choice,
		Rounds: result.Rounds, Replicates: len(result.Replicates), Reused: result.Reused, ReusedFrom: result.ReusedFrom, Until: e.Until, Seconds: result.Seconds, Gap: getFiniteGap(result.Gap),
		Metrics: map[string]Spread{}, Prices: result.Prices, ProfileIs: result.ProfileIs, Profile: result.Profile,
		MetricNames: result.Metrics, ReplicateResults: result.Replicates, Path: result.Path, Tables: result.Tables, threads: e.Threads,
		Clusters: result.Clusters, ClusterStatement: result.ClusterStatement,
	}
	if result.Iterates != nil {
		r.Iterates = &Iterates{iteratesFile, *result.Iterates}
	}
	for _, rule := range e.Learners {
		r.Learners = append(r.Learners, rule.Name())
	}
	for i, group := range describeGroups(e.Game, result.Profile != nil) {
		stats := result.PayoffStats[i]
		r.Players = append(r.Players, Player{group, Number(stats.Payoff), stats.PayoffKind, Number(stats.Regret), stats.RegretKind, (*Number)(stats.SwapRegret)})
	}
	for _, m := range r.collectFinalSamples() {
		r.Metrics[m.name] = computeSpread(m.values)
	}
	return r
}

// getFiniteGap returns nil for a gap that is unset or non-finite.
func getFiniteGap(gap certify.Gap) *certify.Gap {
	if gap.Kind == "" || !tape.IsFinite(gap.Value) {
		return nil
	}
	return &gap
}

// WriteJSON implements [Outcome].
func (r *Run) WriteJSON(w io.Writer) error {
	return writeWithProfile(w, struct {
		*Run
		Profile struct{} `json:"profile,omitzero"` // shadows the run's own
	}{Run: r}, r.Profile)
}

func (r *Run) isInterrupted() bool { return r.Status == certify.Interrupted }

func (r *Run) listDetailFiles() []outputFile {
	files := []outputFile{{traceFile, r.writeTrace}, {replicatesFile, r.writeReplicates}}
	if len(r.Path.Names) > 0 {
		files = append(files, outputFile{pathFile, r.writePath})
	}
	return slices.Concat(files, r.listArrayFiles(), listTableFiles(r.Tables), listGeoJSONFiles(r.Tables))
}

// Solution is the outcome of a solver.
type Solution struct {
	Header
	solve.Solution
	Concept    solve.Concept      `json:"concept"`
	Seconds    float64            `json:"seconds"`
	Players    []Group            `json:"players"`
	Efficiency *social.Efficiency `json:"efficiency,omitzero"`
}

// NewSolution describes a solution of a game.
func NewSolution(name string, g game.Game, concept solve.Concept, found *solve.Solution, seconds float64) *Solution {
	return &Solution{newHeader(solveCommand, name, found.Tables), *found, concept, seconds, describeGroups(g, found.Profile != nil || found.Joint != nil), nil}
}

// WriteJSON implements [Outcome].
func (s *Solution) WriteJSON(w io.Writer) error {
	return WriteJSON(w, struct {
		*Solution
		// These shadow the solution's own, and put the profile last.
		Gap     *certify.Gap `json:"gap"`
		Profile [][]float64  `json:"profile"`
	}{s, getFiniteGap(s.Gap), s.Profile})
}

func (s *Solution) isInterrupted() bool { return s.Status == certify.Interrupted }

func (s *Solution) listDetailFiles() []outputFile {
	return append(listTableFiles(s.Tables), listGeoJSONFiles(s.Tables)...)
}
