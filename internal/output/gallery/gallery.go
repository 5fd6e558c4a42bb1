// Package gallery tests the claims of the two papers. Each claim runs settle commands, and its verdict
// is computed from their measurements.
package gallery

import (
	"cmp"
	_ "embed"
	"encoding/csv"
	"encoding/json/v2"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/output/results"
)

//go:embed claims.yaml
var claimsYAML []byte

// Paper is a source of claims.
type Paper struct {
	Title, Authors string
	Claims         []Claim
}

// Claim is a paraphrased statement of a paper, with its trials.
type Claim struct {
	Name, Where, Says string
	// Setting describes the experiment, and Note explains the outcome.
	Setting, Note string
	// Command is the prefix of each trial's command, and Measure and Expect are the trials' defaults.
	Command, Measure, Expect string
	Trials                   []Trial
	// Figure is a metric to draw for the trials, or "NAME of LABEL" for a figure of one trial's page.
	Figure string
	// Panels means that a trial's label starts with its panel's title, as in "constant loss: OGD".
	Panels bool
}

// Trial is one command and one measure of its outcome.
type Trial struct {
	Label, With, Measure string
	// Expect is what the claim implies, such as "< 0.01", "= proved" or "> LABEL"; "any" is a control.
	Expect string
	// Seeds, if above 1, is the number of seeds over which a numeric measure is averaged.
	Seeds int
}

// LoadClaimsByPaper returns the claims, by paper.
func LoadClaimsByPaper() (papers []Paper) {
	if err := yaml.Load(claimsYAML, &papers, yaml.WithKnownFields()); err != nil {
		panic(err) // the file is embedded
	}
	return papers
}

// Runner runs a settle command and returns its JSON output. If directory is not empty, the results are
// written there, and outcome is read back from it.
type Runner func(args []string, directory string) (summary []byte, outcome results.Outcome, err error)

// RunTrials runs the claim's trials, with their results under a directory of the claim's name.
func (c Claim) RunTrials(run Runner) (report.Finding, error) {
	finding := report.Finding{Name: c.Name, Location: c.Where, Statement: c.Says, Setting: c.Setting, Note: c.Note}
	resultsByCommand, measurements := map[string]*commandResult{}, map[string]measurement{}
	var all []*commandResult
	for i, t := range c.Trials {
		command := strings.TrimSpace(c.Command + " " + t.With)
		if resultsByCommand[command] == nil {
			e, err := runCommand(run, command, path.Join(c.Name, fmt.Sprint(i+1)))
			if err != nil {
				return finding, err
			}
			e.label, resultsByCommand[command], all = t.Label, e, append(all, e)
		}
		r, err := resultsByCommand[command].measureMean(run, cmp.Or(t.Measure, c.Measure), t.Seeds)
		if err != nil {
			return finding, err
		}
		measurements[t.Label] = r
		finding.Trials = append(finding.Trials, report.Trial{
			Label: t.Label, Command: "settle " + command, Directory: resultsByCommand[command].directory, Measure: r.description, Value: r.String(),
		})
	}
	for i, t := range c.Trials {
		finding.Trials[i].Implied, finding.Trials[i].Holds = evaluateExpectation(measurements[t.Label], cmp.Or(t.Expect, c.Expect), measurements)
	}
	var err error
	finding.Figure, err = c.buildFigure(all)
	return finding, err
}

func runCommand(run Runner, command, directory string) (*commandResult, error) {
	words := csv.NewReader(strings.NewReader(command)) // double quotes group words, as in a shell
	words.Comma = ' '
	args, err := words.Read()
	if err != nil {
		return nil, err
	}
	if args[0] == "check" {
		directory = ""
	}
	summary, outcome, err := run(args, directory)
	if err != nil {
		return nil, fmt.Errorf("settle %s: %w", command, err)
	}
	e := &commandResult{command: command, directory: directory, outcome: outcome}
	return e, json.Unmarshal(summary, &e.summary)
}

// measureMean returns the mean of a measure over seeds 1 to seeds. e is the result of seed 1.
func (e *commandResult) measureMean(run Runner, measure string, seeds int) (measurement, error) {
	r, err := e.readMeasure(measure)
	for seed := 2; seed <= seeds && err == nil; seed++ {
		var other *commandResult
		var next measurement
		if other, err = runCommand(run, fmt.Sprint(e.command, " --seed ", seed), fmt.Sprint(e.directory, "-seed-", seed)); err == nil {
			next, err = other.readMeasure(measure)
		}
		r.number += (next.number - r.number) / float64(seed)
	}
	return r, err
}

func (c Claim) buildFigure(all []*commandResult) (*plot.Figure, error) {
	if c.Figure == "" {
		return nil, nil
	}
	if name, label, isPageFigure := strings.Cut(c.Figure, " of "); isPageFigure {
		i := slices.IndexFunc(all, func(e *commandResult) bool { return e.label == label })
		figures, _, err := report.BuildFigures(all[i].outcome, []spec.Figure{{Name: c.Name, BaseFigure: name}})
		if err != nil {
			return nil, err
		}
		figures[0].Title += " (" + label + ")"
		return &figures[0], nil
	}
	var entries []report.OverlayEntry
	for _, e := range all {
		if run, ok := e.outcome.(*results.Run); ok && slices.Contains(run.MetricNames, c.Figure) {
			entry := report.OverlayEntry{Series: e.label, Run: run}
			if c.Panels {
				entry.Panel, entry.Series, _ = strings.Cut(e.label, ": ")
			}
			entries = append(entries, entry)
		}
	}
	f, err := report.BuildRunComparisonFigure(spec.Figure{Name: c.Name, Metrics: []string{c.Figure}}, entries)
	return &f, err
}
