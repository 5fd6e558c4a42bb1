package external_test

import (
	"encoding/json/v2"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/service/agents"
	"example.com/settle.git/internal/service/store"
)

// A liveMirror is a program that keeps a live agent for each simulated player, and gives both the same feedback.
type liveMirror struct {
	*testing.T
	agents          *agents.Service
	names           [2]string
	random          *rand.Rand
	delayedFeedback [][]agents.Feedback // by round
}

func (s *liveMirror) answerRequest(r requestBuilder) reply {
	if r.Type == "context" {
		return reply{"context": []int{s.random.IntN(3)}}
	}
	decisions := s.agents.Decide(agents.DecisionRequest{Agent: s.names[0], Context: r.Context}, agents.DecisionRequest{Agent: s.names[1], Context: r.Context})
	rewards, gradients, messages := make([]*float64, 2), make([][]float64, 2), make([]agents.Feedback, 2)
	for p, d := range decisions {
		own, other := r.Actions[p], r.Actions[1-p]
		if (d.Err != nil || !slices.Equal(d.Reply.Action, own)) && !s.Failed() {
			s.Errorf("round %d, player %d: live %v, simulated %v", r.Round, p, d, own)
		}
		if messages[p] = (agents.Feedback{Agent: s.names[p], ID: d.Reply.ID, Lost: s.random.IntN(4) == 0}); messages[p].Lost {
			continue
		}
		rewards[p] = new(own[0]*(3+floats.Sum(r.Context)-other[0]) - floats.Dot(own, own) + s.random.Float64())
		for k := range 3 {
			gradients[p] = append(gradients[p], 1-own[k%len(own)]*s.random.Float64())
		}
		messages[p].Reward, messages[p].Gradient, messages[p].Others = rewards[p], gradients[p], other
	}
	s.delayedFeedback = append(s.delayedFeedback, messages)
	for _, receipt := range s.agents.Learn(s.delayedFeedback[0]...) {
		if receipt.Err != nil && !s.Failed() {
			s.Errorf("round %d: %v", r.Round, receipt.Err)
		}
	}
	s.delayedFeedback = s.delayedFeedback[1:]
	return reply{"rewards": rewards, "gradients": gradients}
}

func TestLiveAgentMatchesSimulatedPlayer(t *testing.T) {
	const numbers, choices = `"actions": {"%s": {"size": 3, "range": [0, 2], "total": [0, 3]}}`, `"choices": ["%s", "b", "c"]`
	agentStore, err := store.Open(filepath.Join(t.TempDir(), "store.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer agentStore.Close()
	service := agents.New(agentStore, agents.Limits{MaxAgents: 1000, MaxOpenDecisions: 10_000, MaxStoreBytes: 1 << 30, Timeout: time.Hour})
	for family, f := range []struct {
		set, kind string
		learners  []string
	}{
		{numbers, "full", []string{"ogd", "rogd", "erogd", "optimistic", "anchored"}},
		{numbers, "payoff", []string{"one-point", "uniform"}},
		{choices, "full", []string{"mirror-descent", "hedge", "optimistic-hedge", "regret-matching", "regret-matching+", "fictitious-play", "swap-regret"}},
		{choices, "payoff", []string{"exp3", "exp3-p", "exp3-ix", "tsallis-inf", "swap-regret", "ucb", "thompson-sampling", "one-point"}},
		{choices, "payoff-and-actions", []string{"gpmw", "contextual-gpmw", "constrained-gpmw"}},
	} {
		for i, learner := range f.learners {
			for _, delay := range []int{0, 2} {
				t.Run(fmt.Sprint(learner, ", ", f.kind, ", delay ", delay), func(t *testing.T) {
					s := &liveMirror{T: t, agents: service, random: rand.New(rand.NewPCG(1, 2)), delayedFeedback: make([][]agents.Feedback, delay)}
					settings := fmt.Sprintf(`"feedback": {"kind": %q, "delay": %d}, "learner": %q, "seed": 7`, f.kind, delay, learner)
					sets, context := []string{fmt.Sprintf(f.set, "x"), fmt.Sprintf(f.set, "y")}, "null"
					for p, set := range sets {
						c := agents.CreateRequest{Agent: fmt.Sprint(family, "-", i, "-", delay, "-", p), Player: agents.Unsigned(p)}
						if s.names[p] = c.Agent; json.Unmarshal([]byte("{"+set+", "+settings+"}"), &c) != nil || service.CreateAgents(c)[0].Err != nil {
							t.Fatal("cannot create the agent")
						}
					}
					if f.kind == "payoff-and-actions" {
						context = "1"
					}
					const experiment = `{"game": {"type": "external", "context": %s, "players": [{%s}, {%s}]}, "rounds": %d, %s}`
					requireResult(t, fmt.Sprintf(experiment, context, sets[0], sets[1], *mirrorRounds, settings), s.answerRequest)
				})
			}
		}
	}
}

var mirrorRounds = flag.Int("mirror-rounds", 30, "number of rounds in which live agents are compared with simulated ones")
