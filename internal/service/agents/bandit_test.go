package agents

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/internal/service/store"
)

// playBernoulli plays decisions on arms that pay 1 with the given probabilities, and returns the count of each arm.
func (f *fixture) playBernoulli(name string, decisionCount int, probabilities ...float64) []int {
	const batchSize = 50 // decisions that are open at a time
	rng, counts := rand.New(rand.NewPCG(1, 2)), make([]int, len(probabilities))
	for range decisionCount / batchSize {
		var batch []Feedback
		for _, result := range f.Decide(slices.Repeat([]DecisionRequest{{Agent: name}}, batchSize)...) {
			arm, rewards := int(result.Reply.Action[0]), make(Numbers, len(probabilities))
			for i, probability := range probabilities {
				if rng.Float64() < probability {
					rewards[i] = 1
				}
			}
			counts[arm]++
			batch = append(batch, Feedback{Agent: name, ID: result.Reply.ID, Reward: &rewards[arm], Gradient: rewards})
		}
		requireFirstReply(f.T, f.Learn(batch...))
	}
	return counts
}

func TestDefaultAgentTracksNewBestChoice(t *testing.T) {
	f := newFixture(t)
	for _, kind := range []string{"payoff", "full"} {
		f.requireAgent(kind, `{"choices": ["a", "b"], "feedback": "`+kind+`"}`)
		f.playBernoulli(kind, 2000, 0.7, 0.3)
		if counts := f.playBernoulli(kind, 1000, 0.3, 0.7); counts[1] < 700 {
			t.Errorf("%s feedback: the new best choice was played %d times of 1,000, expected at least 700", kind, counts[1])
		}
	}
}

func TestOnlyDefaultLearnerEnablesForgetting(t *testing.T) {
	f := newFixture(t)
	for learner, expected := range map[string]bool{`{}`: true, `{"explore": 0.1}`: true, `"tsallis-inf"`: false, `{"step": 0.1}`: false, `{"forgetting": 0}`: false} {
		settings := f.requireAgent("a", `{"choices": ["a", "b"], "learner": `+learner+`}`).Settings
		if actual := strings.Contains(string(settings), `"forgetting":"adaptive"`); actual != expected {
			t.Errorf("learner %s has the settings %s", learner, settings)
		}
		if err := f.DeleteAgent("a"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBanditsOfFormat1KeepTheirRequestAndSurviveAnOutlier(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	if err := store.Restore(path, bytes.NewReader(must(os.ReadFile("testdata/format1/backup"))), 1<<30); err != nil {
		t.Fatal(err)
	}
	f := openFixture(t, path)
	const name = "payoff-18" // tsallis-inf, stored as the default learner was
	if description := f.requireAgent(name, `{"choices": ["a", "b", "c"]}`); description.IsNew || description.Decisions != 10 {
		t.Errorf("the request that made the agent returns %+v", description)
	}
	if err := f.tryCreateAgent(name, `{"choices": ["a", "b", "c"], "learner": {"forgetting": "adaptive"}}`).Err; !errors.Is(err, ErrConflict) {
		t.Errorf("a request for forgetting returns %v, expected a conflict", err)
	}
	requireFirstReply(t, []Result[FeedbackReply]{f.sendReward(name, f.requestDecision(name), -1e6)})
	f.playBernoulli(name, 3000, 0.1, 0.9, 0.1)
	if strategy := requireFirstReply(t, f.GetAgents(name)).Strategy; strategy[1] < 0.9 {
		t.Errorf("the strategy after an outlier is %v, expected over 0.9 on choice 1", strategy)
	}
}
