package study

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"

	"example.com/settle.git/archive"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/results"
)

// NewJob describes a command on an experiment for a results directory.
func NewJob(command string, doc *spec.Document) results.Job {
	return results.Job{
		Name: doc.Name, Command: command, Input: doc.InputName(),
		Experiment: doc.FormatRecord(), Fingerprint: doc.ComputeFingerprint(), Compare: doc.CompareRecord,
	}
}

// Open reads and prepares an experiment whose results go to outputDirectory, which may be empty.
//
// Releases differ in the learner that they pick. If the directory holds the same experiment with
// another learner that Settle picked, that learner is kept.
func Open(ctx context.Context, input string, overrides []spec.Override, threads int, outputDirectory string) (*Study, error) {
	prepare := func(isFormat1 bool, extra ...spec.Override) (*Study, error) {
		parsed, err := catalog.Builtin.Open(input, slices.Concat(overrides, extra))
		if err != nil {
			return nil, err
		}
		if isFormat1 {
			parsed.UseFormat1Defaults()
		}
		return prepareStudy(ctx, parsed, threads)
	}
	s, err := prepare(false)
	if err != nil || outputDirectory == "" {
		return s, err
	}
	if s.singleCell == nil {
		s.format1Learners = readFormat1Learners(outputDirectory)
		return s, nil
	}
	outputDir := results.OutputDir{Path: outputDirectory}
	stored, lacksFingerprint, err := outputDir.ReadExperiment()
	if err != nil {
		return s, nil //nolint:nilerr // the directory holds no experiment to resume
	}
	var pinned []spec.Override
	learner, choice := readPickedLearner(&outputDir, stored, lacksFingerprint)
	if s.singleCell.doc.LearnerChoice != "" && learner != "" && !strings.HasPrefix(s.singleCell.doc.LearnerChoice, learner+",") {
		pinned = []spec.Override{{Flag: "--out", Path: "learner.type", Value: learner}}
	}
	if isFormat1 := lacksFingerprint || archive.HasOwner(outputDir.WorkPath()); isFormat1 || pinned != nil {
		if resumed, err := prepare(isFormat1, pinned...); err == nil && resumed.Job.CheckStoredExperiment(stored) == nil {
			if s.singleCell.doc.LearnerChoice != "" {
				resumed.singleCell.doc.LearnerChoice = cmp.Or(choice, resumed.singleCell.doc.LearnerChoice)
			}
			return resumed, nil
		}
	}
	return s, nil
}

// readPickedLearner returns the learner of a stored experiment.yaml and the reason for it, unless the
// user chose it. An unfinished directory of format 1 does not record who chose.
func readPickedLearner(outputDir *results.OutputDir, stored []byte, lacksFingerprint bool) (learner, choice string) {
	learner = spec.ReadRecordedLearner(stored)
	choice, err := outputDir.ReadLearnerChoice()
	if err != nil && lacksFingerprint {
		choice = learner + spec.StoredLearnerReason
	}
	if !strings.HasPrefix(choice, learner+",") {
		return "", ""
	}
	return learner, choice
}

// findCellShelf returns the stored work of a cell. Format 1 named it by the swept settings alone.
func (s *Study) findCellShelf(index int, doc *spec.Document, includesFormat1 bool) *archive.Shelf {
	settings := s.FormatCellIdentity(index, doc)
	shelf := s.Archive.Shelf(settings + doc.ComputeFingerprint())
	if includesFormat1 {
		return shelf.WithFallback(s.Job.Fingerprint, settings)
	}
	return shelf
}

// readFormat1Learners returns the learners that Settle picked for the format 1 work of a sweep, by
// [formatSettings]. Only the summary records them.
func readFormat1Learners(directory string) map[string]string {
	outputDir, learners := results.OutputDir{Path: directory}, map[string]string{}
	cellChoices, _ := outputDir.ReadCellLearnerChoices() // an unfinished sweep may have no summary
	for _, c := range cellChoices {
		if c.Version == "" || strings.HasSuffix(c.Choice, spec.StoredLearnerReason) {
			learners[formatSettings(c.Settings)], _, _ = strings.Cut(c.Choice, ",")
		}
	}
	return learners
}

// formatSettings returns a text that identifies the swept values, whatever their JSON formatting.
func formatSettings(settings map[string]jsontext.Value) string {
	canonical := map[string]string{}
	for path, value := range settings {
		value = value.Clone()
		_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false)) // an invalid value stays unchanged
		canonical[path] = string(value)
	}
	return fmt.Sprintf("%q", canonical)
}

// readSweepCell reads a cell and finds its stored work. Work of format 1 keeps the learner that made it,
// and is recomputed if that learner is unknown.
func (w worker) readSweepCell(ctx context.Context, index int) (*cell, error) {
	readWithDefaults := func(format1 *spec.Format1Defaults) (*cell, error) {
		doc, err := w.reader.ReadCell(index)
		if err != nil {
			return nil, err
		}
		doc.Format1 = format1
		c, err := readCell(ctx, doc)
		if err == nil {
			c.Archive = w.findCellShelf(index, doc, true)
		}
		return c, err
	}
	c, err := readWithDefaults(nil)
	if err != nil || !c.Archive.HasFallbackWork() {
		return c, err
	}
	learner := w.format1Learners[formatSettings(results.GetCellSettings(w.Grid, index))]
	if learner == "" && c.doc.IsChoiceRevised {
		c.Archive = w.findCellShelf(index, c.doc, false)
		return c, nil
	}
	return readWithDefaults(&spec.Format1Defaults{Learner: learner})
}
