package settle_test

import (
	"bytes"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/archive"
	"example.com/settle.git/internal/base/npy"
	"example.com/settle.git/internal/testutil/spectest"
)

func haveSameBits(a, b []float64) bool {
	return bytes.Equal(npy.AppendValues(nil, a), npy.AppendValues(nil, b))
}

func TestIteratesAreTheProfilesOfShorterRuns(t *testing.T) {
	const unequalFamily = `game: {players: [{count: 3, params: {c: [1, 2, 3]}, actions: {x: {size: 2, range: [0, 1]}}, reward: "x[0] - c*x[0]^2 - x[1]^2"}, {actions: {y: {size: 3, radius: 1}}, reward: "-y[0]"}]}`
	for _, replicateCount := range []int{1, 19} {
		e := spectest.LoadExperiment(t, unequalFamily, "start=random", "feedback={loss: 0.3, delay: 2}", "learner={type: ogd, step: 0.05}", "rounds=23", "iterates=7")
		e.Replicates = replicateCount
		iterates := spectest.Run(t, e).Iterates
		if iterates.Shape != [3]int{replicateCount, 3, 9} {
			t.Fatalf("the shape is %v", iterates.Shape)
		}
		for sample := range 3 {
			e.Iterates, e.Rounds = settle.Iterates{}, 7*(sample+1)
			result := spectest.Run(t, e)
			if expected := slices.Concat(result.Profile...); !slices.Equal(iterates.Sample(0, sample), expected) {
				t.Errorf("sample %d is %v, expected %v", sample, iterates.Sample(0, sample), expected)
			}
			for i, replicate := range result.Replicates {
				if !slices.Equal(iterates.Sample(i, sample), replicate.Profile) {
					t.Errorf("sample %d of replicate %d is %v, expected %v", sample, i, iterates.Sample(i, sample), replicate.Profile)
				}
			}
		}
	}
}

func TestIteratesAreNaNAfterAReplicateStops(t *testing.T) {
	e := spectest.LoadExperiment(t, spectest.ThreeFirms, "feedback.loss=0.8", "until=1e-4", "rounds=3000", "replicates=20", "iterates={every: 5}")
	result := spectest.Run(t, e)
	for i, replicate := range result.Replicates {
		for sample := range result.Iterates.Shape[1] {
			if x := result.Iterates.Sample(i, sample)[2]; math.IsNaN(x) != (5*(sample+1) > replicate.Rounds) {
				t.Fatalf("replicate %d stopped in round %d, and its sample %d has %v", i, replicate.Rounds, sample, x)
			}
		}
	}
	if e.Threads = 3; !haveSameBits(spectest.Run(t, e).Iterates.Values, result.Iterates.Values) {
		t.Error("the iterates depend on the threads")
	}
}

func TestIterateFileSurvivesShardsInterruptionAndCorruption(t *testing.T) {
	c := newCountingExperiment(t)
	c.Rounds, c.Replicates, c.Iterates = 400, 40, settle.Iterates{Every: 3}
	expected := spectest.Run(t, c.Experiment).Iterates
	expectedFile := npy.AppendValues(npy.FormatHeader(40, 133, 1), expected.Values)
	c.Iterates.Path = filepath.Join(t.TempDir(), "iterates.npy")
	assertFile := func(stage string, expectedReuseCount int) {
		t.Helper()
		result, _ := c.runWithArchive(t)
		if actual, _ := os.ReadFile(c.Iterates.Path); !bytes.Equal(actual, expectedFile) || result.Reused != expectedReuseCount {
			t.Errorf("%s: the file differs, or %d replicates were reused and not %d", stage, result.Reused, expectedReuseCount)
		}
	}

	c.playIntoArchive(t, func(ctx context.Context, e settle.Experiment) error {
		return settle.RunPart(ctx, e, archive.Span{First: 25, Count: 15})
	})
	c.stopAt.Store(5000)
	if interrupted, _ := c.runWithArchive(t); interrupted.Rounds == 0 || interrupted.Replicates[0].Rounds == c.Rounds {
		t.Fatal("the first replicate was not interrupted")
	}
	c.stopAt.Store(0)
	assertFile("resumed", 15)
	if attachments, _ := filepath.Glob(filepath.Join(c.directory, "*.npy")); len(attachments) != 1 {
		t.Errorf("the archive has the attachments %v", attachments)
	}

	corrupted := slices.Clone(expectedFile)
	corrupted[npy.HeaderSize+5]++
	if err := os.WriteFile(c.Iterates.Path, corrupted, 0o600); err != nil {
		t.Fatal(err)
	}
	assertFile("corrupted", 39)

	c.Iterates.Path = ""
	if result, _ := c.runWithArchive(t); !haveSameBits(result.Iterates.Values, expected.Values) || result.Reused != 40 {
		t.Error("the reused iterates in memory differ")
	}
}

func TestInvalidIterateRequestsAreRefused(t *testing.T) {
	for expected, settings := range map[string][]string{
		"set rounds beside until":       {"iterates=10", "until=1e-9"},
		"20 is more than the 10 rounds": {"iterates=20", "rounds=10"},
		"raise iterates.every":          {"iterates=1", "rounds=1e15", "replicates=1000"},
	} {
		spectest.AssertInputError(t, spectest.TryRun(t, spectest.WriteInput(t, spectest.ThreeFirms), spectest.ParseOverrides(settings...)...), expected)
	}
	e := spectest.LoadExperiment(t, spectest.ThreeFirms, "iterates=1", "rounds=1e15")
	e.Iterates.Path = filepath.Join(t.TempDir(), "iterates.npy")
	_, err := settle.Run(t.Context(), e)
	spectest.AssertInputError(t, err, "GB of disk space")
}
