package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/settle.git/internal/testutil/servertest"
)

var liveTime = flag.Duration("live-time", 10*time.Second, "how long the live workloads call the server")

func registerLiveWorkloads() {
	registerWorkload("live-single", func(b *bench) error { return b.runLoadTest(32, callDecideAndFeedback) })
	registerWorkload("live-batch", func(b *bench) error { return b.runLoadTest(4, callBatchedDecideAndFeedback) })
}

const liveAgents, liveBatch = 100_000, 500

// A caller plays agents that it picks at random, and times its calls.
type caller struct {
	servertest.Client
	durations []time.Duration
}

func (c *caller) callTimed(method, path string, body, reply any) error {
	defer func(began time.Time) { c.durations = append(c.durations, time.Since(began)) }(time.Now())
	return c.Call(method, path, body, reply)
}

type liveMessage struct {
	Agent  string   `json:"agent,omitempty"`
	ID     string   `json:"id,omitempty"`
	Reward *float64 `json:"reward,omitzero"`
}

type liveReply struct {
	ID      string    `json:"id"`
	Outcome string    `json:"outcome"`
	Error   string    `json:"error"`
	Action  []float64 `json:"action"`
}

func drawAgentName() string { return fmt.Sprint("agent-", rand.N(liveAgents)) }

func (r liveReply) computeProfit() *float64 { return new(r.Action[0] * (6 - r.Action[0])) }

func callDecideAndFeedback(c *caller) (pairs int, err error) {
	var r liveReply
	path := "/v1/agents/" + drawAgentName() + "/decisions"
	if err := c.callTimed("POST", path, "{}", &r); err != nil {
		return 0, err
	}
	return 1, c.callTimed("PUT", path+"/"+r.ID+"/feedback", liveMessage{Reward: r.computeProfit()}, nil)
}

func callBatchedDecideAndFeedback(c *caller) (pairs int, err error) {
	messages, replies := make([]liveMessage, liveBatch), make([]liveReply, 0, liveBatch)
	for i := range messages {
		messages[i].Agent = drawAgentName()
	}
	if err := c.callTimed("POST", "/v1/batch/decisions", messages, &replies); err != nil {
		return 0, err
	}
	for i, r := range replies {
		if r.Error != "" {
			return 0, errors.New(r.Error)
		}
		messages[i].ID, messages[i].Reward = r.ID, r.computeProfit()
	}
	err = c.callTimed("POST", "/v1/batch/feedback", messages, &replies)
	for _, r := range replies {
		if r.Outcome == "applied" {
			pairs++
		}
	}
	return pairs, err
}

// runLoadTest calls a server of 100,000 agents from this process, on the same two cores.
func (b *bench) runLoadTest(callers int, play func(*caller) (pairs int, err error)) error {
	directory := filepath.Join(b.workDirectory, b.workload)
	serve := exec.CommandContext(b.ctx, b.binary, "serve", "--data", directory)
	if runtime.NumCPU() != 2 {
		return fmt.Errorf("%w: the server shares two cores with its callers; run the benchmark under taskset -c 0,1", errSkipped)
	}
	client, err := servertest.Start(serve)
	if err != nil {
		return err
	}
	if err = createAgents(client); err == nil {
		err = generateLoad(client, callers, play)
	}
	if err = errors.Join(err, serve.Process.Signal(os.Interrupt), serve.Wait()); err != nil {
		return err
	}
	file, err := os.Stat(filepath.Join(directory, "store.db"))
	if err == nil {
		fmt.Printf("  peak memory %d MB, file %d MB\n", readPeakBytes(serve.ProcessState)>>20, file.Size()>>20)
	}
	return err
}

func createAgents(client servertest.Client) error {
	for first := 0; first < liveAgents; first += liveBatch {
		agents := make([]any, liveBatch)
		for i := range agents {
			agents[i] = map[string]any{"agent": fmt.Sprint("agent-", first+i), "actions": map[string]any{"price": []int{1, 5}}}
		}
		if err := client.Call("POST", "/v1/batch/agents", agents, nil); err != nil {
			return err
		}
	}
	return nil
}

func generateLoad(client servertest.Client, count int, play func(*caller) (int, error)) error {
	var group errgroup.Group
	var pairs atomic.Int64
	callers, began := slices.Repeat([]caller{{Client: client}}, count), time.Now()
	for i := range callers {
		group.Go(func() error {
			for time.Since(began) < *liveTime {
				played, err := play(&callers[i])
				if pairs.Add(int64(played)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	rate := float64(pairs.Load()) / time.Since(began).Seconds()
	var durations []time.Duration
	for _, c := range callers {
		durations = append(durations, c.durations...)
	}
	slices.Sort(durations)
	quantile := func(q float64) float64 { return durations[int(q*float64(len(durations)-1))].Seconds() * 1000 }
	fmt.Printf("  %s pairs/s from %d callers; a call takes %.3g ms at the median, %.3g at the 99th percentile, %.3g at most\n",
		formatWithSIPrefix(rate), count, quantile(0.5), quantile(0.99), quantile(1))
	return nil
}
