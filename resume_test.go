package settle_test

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/archive"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/rundata"
	"example.com/settle.git/settletest"
)

// countingExperiment counts the rewards that it computes, and is interrupted when the count reaches stopAt.
type countingExperiment struct {
	settle.Experiment
	directory           string
	rewardCount, stopAt atomic.Int64
	stop                func()
}

func newCountingExperiment(t *testing.T) *countingExperiment {
	c := &countingExperiment{directory: t.TempDir()}
	c.Rounds, c.Replicates, c.Threads = 5000, 1, 1
	c.Feedback = feedback.Channel{Loss: feedback.Loss{Rate: game.Same(0.5)}, Noise: feedback.Noise{SD: game.Same(0.1)}}
	c.Game = game.Plain{{Name: "alone", Low: []float64{0}, High: []float64{1}, Curvature: game.Concave, Reward: func(a [][]float64, gradient []float64) float64 {
		if c.rewardCount.Add(1) == c.stopAt.Load() {
			c.stop()
		}
		gradient[0] = 0.3 - a[0][0]
		return -gradient[0] * gradient[0] / 2
	}}}
	return c
}

// playIntoArchive plays into the archive, and returns the rewards that it took.
func (c *countingExperiment) playIntoArchive(t *testing.T, play func(context.Context, settle.Experiment) error) int64 {
	t.Helper()
	opened, err := archive.Open(c.directory)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	e := c.Experiment
	e.Archive, c.stop = opened.Shelf("test"), stop
	c.rewardCount.Store(0)
	if err := play(ctx, e); err != nil {
		t.Fatal(err)
	}
	return c.rewardCount.Load()
}

func (c *countingExperiment) runWithArchive(t *testing.T) (result *settle.Result, rewards int64) {
	t.Helper()
	rewards = c.playIntoArchive(t, func(ctx context.Context, e settle.Experiment) (err error) {
		result, err = settle.Run(ctx, e)
		return err
	})
	return result, rewards
}

func (c *countingExperiment) assertEqualsUninterrupted(t *testing.T, actual *settle.Result) {
	t.Helper()
	if expected := spectest.Run(t, c.Experiment); !reflect.DeepEqual(actual.Replicates, expected.Replicates) || !reflect.DeepEqual(actual.Path, expected.Path) {
		t.Errorf("it ends with %v, and uninterrupted with %v", actual.Profile, expected.Profile)
	}
}

func TestInterruptedRunResumesFromCheckpoint(t *testing.T) {
	c := newCountingExperiment(t)
	c.stopAt.Store(4000)
	c.runWithArchive(t)
	c.stopAt.Store(0)
	result, rewards := c.runWithArchive(t)
	if c.assertEqualsUninterrupted(t, result); rewards > 1200 {
		t.Errorf("the last 1000 rounds took %d rewards", rewards)
	}
	if remaining, _ := filepath.Glob(filepath.Join(c.directory, "*.checkpoint")); remaining != nil {
		t.Errorf("%v is left", remaining)
	}
}

func TestFinishedReplicatesAreNotPlayedAgain(t *testing.T) {
	c := newCountingExperiment(t)
	c.Rounds, c.Replicates = 100, 9
	for _, part := range []archive.Span{{First: 6, Count: 2}, {First: 0, Count: 3}} {
		c.playIntoArchive(t, func(ctx context.Context, e settle.Experiment) error { return settle.RunPart(ctx, e, part) })
	}
	for _, step := range []struct{ replicates, reused int }{{9, 5}, {12, 9}, {2, 2}} {
		c.Replicates = step.replicates
		result, rewards := c.runWithArchive(t)
		if c.assertEqualsUninterrupted(t, result); result.Reused != step.reused || (rewards == 0) != (step.reused == step.replicates) {
			t.Errorf("of %d replicates, %d were reused, and the rest took %d rewards", step.replicates, result.Reused, rewards)
		}
	}
}

func TestCorruptArchiveIsReplayed(t *testing.T) {
	for _, stopAt := range []int64{0, 4000} {
		for _, corrupt := range []func([]byte) []byte{
			func(data []byte) []byte { return data[:len(data)-3] },
			func(data []byte) []byte { return data[:5] },
			func(data []byte) []byte { data[len(data)-3]++; return data },
			func(data []byte) []byte { data[25]++; return data },
		} {
			c := newCountingExperiment(t)
			c.stopAt.Store(stopAt)
			c.runWithArchive(t)
			files, _ := filepath.Glob(filepath.Join(c.directory, "*"))
			data, err := os.ReadFile(files[0])
			if err != nil || os.WriteFile(files[0], corrupt(data), 0o600) != nil {
				t.Fatal(err)
			}
			c.stopAt.Store(0)
			result, rewards := c.runWithArchive(t)
			if c.assertEqualsUninterrupted(t, result); rewards < 5000 {
				t.Errorf("corrupt work was used: %d rewards", rewards)
			}
		}
	}
}

func TestCheckpointsHoldDelayedMessagesAndJointPlay(t *testing.T) {
	for input, kind := range map[string]string{spectest.ThreeFirms: "payoff", "shapley": "payoff", "roads": "full", "capped-charging": "full"} {
		for _, delay := range []string{"3", "{law: geometric, mean: 4}"} {
			e := spectest.LoadExperiment(t, input, "learner={}", "feedback={kind: "+kind+", loss: {rate: 0.3, burst: 4}, delay: "+delay+"}", "rounds=300", "until=0.02")
			settletest.Conforms(t, e)
		}
	}
}

// Never change the file. Its learner had another adaptive step, so the replicate is played again.
func TestACheckpointOfFormat1ThatNoLongerFitsIsReplayed(t *testing.T) {
	c := newCountingExperiment(t)
	if err := os.CopyFS(c.directory, os.DirFS("testdata/checkpoint1")); err != nil {
		t.Fatal(err)
	}
	result, _ := c.runWithArchive(t)
	c.assertEqualsUninterrupted(t, result)
}

func TestAFallbackSuppliesCheckpointsOnlyToTheirOwner(t *testing.T) {
	for owner, isResumed := range map[string]bool{"owner": true, "another": false} {
		c := newCountingExperiment(t)
		c.stopAt.Store(4000)
		c.runWithArchive(t)
		c.stopAt.Store(0)
		err := archive.AssignOwner(c.directory, "owner")
		if err != nil {
			t.Fatal(err)
		}
		stored, err := archive.Open(c.directory)
		if err != nil {
			t.Fatal(err)
		}
		e := c.Experiment
		e.Archive = stored.Shelf("renamed").WithFallback(owner, "test")
		c.rewardCount.Store(0)
		result := spectest.Run(t, e)
		if rewardCount := c.rewardCount.Load(); stored.Close() != nil || rewardCount <= 1200 != isResumed {
			t.Errorf("the run of %q took %d rewards", owner, rewardCount)
		}
		c.assertEqualsUninterrupted(t, result)
	}
}

func TestReplicatesWithOtherMetricsAreReplayed(t *testing.T) {
	c := newCountingExperiment(t)
	c.Rounds, c.Replicates = 100, 2
	c.playIntoArchive(t, func(_ context.Context, e settle.Experiment) error {
		replicate := rundata.Replicate{Rounds: 100, Trace: rundata.Trace{Rounds: []int{100}}}
		return e.Archive.SaveResult(archive.Span{First: 1, Count: 1}, map[string]any{
			"Result": settle.Result{Replicates: []rundata.Replicate{replicate}}, "Bulk": engine.PackedRows{make([]float64, 9)},
		})
	})
	result, _ := c.runWithArchive(t)
	if c.assertEqualsUninterrupted(t, result); result.Reused != 0 || result.ReusedFrom != nil {
		t.Errorf("%d replicates were reused, from %v", result.Reused, result.ReusedFrom)
	}
}
