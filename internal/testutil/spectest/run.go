package spectest

import (
	"slices"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
)

// ReadExperiment returns a document's experiment.
func ReadExperiment(t testing.TB, doc *spec.Document) settle.Experiment {
	t.Helper()
	e, err := doc.ReadExperiment(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// LoadExperiment returns the experiment that [Open] reads.
func LoadExperiment(t testing.TB, input string, settings ...string) settle.Experiment {
	t.Helper()
	return ReadExperiment(t, Open(t, input, settings...))
}

// Run runs an experiment, and fails the test on an error.
func Run(t testing.TB, e settle.Experiment) *settle.Result {
	t.Helper()
	result, err := settle.Run(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// LoadAndRun runs the experiment that [Open] reads.
func LoadAndRun(t testing.TB, input string, settings ...string) *settle.Result {
	t.Helper()
	return Run(t, LoadExperiment(t, input, settings...))
}

// CollectFinalValues returns a metric's last value in each replicate.
func CollectFinalValues(r *settle.Result, metric string) (values []float64) {
	for _, replicate := range r.Replicates {
		values = append(values, replicate.Trace.Last()[slices.Index(r.Metrics, metric)])
	}
	return values
}

// AssertFinalAtMost fails the test unless the metric's final value is at most limit in every replicate.
func AssertFinalAtMost(t testing.TB, label string, r *settle.Result, metric string, limit float64) {
	t.Helper()
	if maximum := slices.Max(CollectFinalValues(r, metric)); !(maximum <= limit) {
		t.Errorf("%s: the maximum %s is %.3g, expected at most %g", label, metric, maximum, limit)
	}
}

// OpenAndRun is [LoadAndRun] that also returns the document.
func OpenAndRun(t testing.TB, input string, settings ...string) (*spec.Document, *settle.Result) {
	t.Helper()
	doc := Open(t, input, settings...)
	return doc, Run(t, ReadExperiment(t, doc))
}

// TryRun loads and runs the experiment file at path, and returns the first error.
func TryRun(t testing.TB, path string, overrides ...spec.Override) error {
	t.Helper()
	doc, err := catalog.Builtin.Load(path, overrides)
	if err != nil {
		return err
	}
	e, err := doc.ReadExperiment(t.Context())
	if err == nil {
		_, err = settle.Run(t.Context(), e)
	}
	return doc.LocateError(err)
}
