package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/service/agents"
	"example.com/settle.git/internal/testutil/servertest"
	"example.com/settle.git/live"
)

var killCount = flag.Int("kills", 4, "how often to kill the server")

// An agentClient calls one agent, and applies every acknowledged call to a local reference agent. Each action
// depends on the entire history, so a lost or duplicated call makes the two diverge.
type agentClient struct {
	name         string
	random       *rand.Rand
	learner      *live.Learner
	reference    live.Agent
	open         []openDecision
	unsent       []openDecision // feedback that has not been acknowledged
	pendingCount int            // decision requests that have not been acknowledged
}

type openDecision struct {
	id     string
	memo   []byte
	reward float64
}

func TestKilledServerAppliesAcknowledgedCallsExactlyOnce(t *testing.T) {
	directory, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	agentClients, settings := make([]*agentClient, 8), make([]string, 8)
	for i := range agentClients {
		// Large agents make the store compact its log continually.
		settings[i] = fmt.Sprintf(`{"actions": {"x": {"size": %d, "range": [0, 1]}}`, 1+i*i*8)
		e, _, err := catalog.Builtin.ReadAgent([]byte(settings[i] + "}"))
		c := &agentClient{name: fmt.Sprint("agent-", i), random: rand.New(rand.NewPCG(3, uint64(i))), reference: live.Agent{Seed: 5}}
		if agentClients[i] = c; err == nil {
			c.learner, err = live.New(e, live.View{})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for restartCount := range *killCount + 1 {
		serve := exec.Command("settle", "serve", "--data", directory)
		client, err := servertest.Start(serve)
		if err != nil {
			t.Fatal(err)
		}
		kill := sync.OnceFunc(func() { _, _ = serve.Process.Kill(), serve.Wait() })
		t.Cleanup(kill)
		var callers sync.WaitGroup
		for i, c := range agentClients {
			if restartCount == 0 {
				err = errors.Join(err, client.Call("PUT", "/v1/agents/"+c.name, settings[i]+`, "seed": 5}`, nil))
			}
			err = errors.Join(err, c.reconcileAfterRestart(client))
		}
		if err != nil {
			t.Fatalf("after %d kills: %v", restartCount, err)
		}
		for _, c := range agentClients {
			callers.Go(func() {
				var err error
				for err == nil && restartCount < *killCount {
					err = c.playRandomStep(client)
				}
				if _, isStatusError := errors.AsType[*servertest.StatusError](err); isStatusError || errors.Is(err, errDiverged) {
					t.Errorf("after %d kills: %v", restartCount, err)
				}
			})
		}
		time.Sleep(time.Duration(random.IntN(150_000)) * time.Microsecond)
		kill()
		callers.Wait()
	}
	var decisions, feedbacks int
	for _, c := range agentClients {
		decisions, feedbacks = decisions+c.reference.Decisions, feedbacks+c.reference.Feedbacks
	}
	t.Logf("%d decisions and %d feedbacks over %d kills", decisions, feedbacks, *killCount)
}

var errDiverged = errors.New("the agent differs from its reference")

// reconcileAfterRestart resolves the interrupted call, and compares the agent with its reference.
func (c *agentClient) reconcileAfterRestart(client servertest.Client) error {
	if err := c.sendFeedback(client, "repeated"); err != nil {
		return err
	}
	var a agents.Agent
	if err := client.Call("GET", "/v1/agents/"+c.name, "", &a); err != nil {
		return err
	}
	for ; c.pendingCount > 0 && c.reference.Decisions < a.Decisions; c.pendingCount-- {
		if _, err := c.learner.Decide(&c.reference, nil); err != nil {
			return err
		}
	}
	strategy, err := c.learner.Strategy(&c.reference)
	if c.pendingCount = 0; a.Decisions != c.reference.Decisions || a.Feedbacks != c.reference.Feedbacks || !slices.Equal(a.Strategy, strategy) {
		return fmt.Errorf("%w: %d and %d against %d and %d", errDiverged, a.Decisions, a.Feedbacks, c.reference.Decisions, c.reference.Feedbacks)
	}
	return err
}

// playRandomStep asks for a few decisions, and then reports on a few of those that are open, in any order.
func (c *agentClient) playRandomStep(client servertest.Client) (err error) {
	c.pendingCount = max(c.random.IntN(8)-3, 1)
	replies := make([]agents.Decision, c.pendingCount)
	if c.pendingCount == 1 {
		err = client.Call("POST", "/v1/agents/"+c.name+"/decisions", "", &replies[0])
	} else {
		err = client.Call("POST", "/v1/batch/decisions", slices.Repeat([]agents.DecisionRequest{{Agent: c.name}}, c.pendingCount), &replies)
	}
	if err != nil {
		return err
	}
	for _, reply := range replies {
		d, err := c.learner.Decide(&c.reference, nil)
		if c.pendingCount--; err != nil || !slices.Equal(d.Action, reply.Action) {
			return errors.Join(errDiverged, err)
		}
		c.open = append(c.open, openDecision{reply.ID, d.Memo, d.Action[0] + c.random.Float64()})
	}
	c.random.Shuffle(len(c.open), func(i, j int) { c.open[i], c.open[j] = c.open[j], c.open[i] })
	keptCount := min(c.random.IntN(6), len(c.open))
	c.open, c.unsent = c.open[:keptCount], slices.Clone(c.open[keptCount:])
	return c.sendFeedback(client, agents.Applied)
}

// sendFeedback sends the unsent feedback, and expects each outcome to be applied or allowed.
func (c *agentClient) sendFeedback(client servertest.Client, allowed agents.Outcome) (err error) {
	messages, feedbackReplies := []agents.Feedback{}, make([]agents.FeedbackReply, len(c.unsent))
	for _, d := range c.unsent {
		messages = append(messages, agents.Feedback{Agent: c.name, ID: d.id, Reward: &d.reward})
	}
	if len(messages) == 1 {
		err = client.Call("PUT", "/v1/agents/"+c.name+"/decisions/"+messages[0].ID+"/feedback", messages[0], &feedbackReplies[0])
	} else {
		err = client.Call("POST", "/v1/batch/feedback", messages, &feedbackReplies)
	}
	for ; err == nil && len(c.unsent) > 0; c.unsent, feedbackReplies = c.unsent[1:], feedbackReplies[1:] {
		if err = c.learner.Learn(&c.reference, c.unsent[0].memo, []float64{c.unsent[0].reward}, nil); feedbackReplies[0].Outcome != agents.Applied && feedbackReplies[0].Outcome != allowed {
			return fmt.Errorf("%w: its feedback was %q", errDiverged, feedbackReplies[0].Outcome)
		}
	}
	return err
}
