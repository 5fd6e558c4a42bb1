package agents

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/service/store"
)

// A fixture is a service on a new store, with a clock that the test moves.
type fixture struct {
	*Service
	*testing.T
	clock time.Time
}

func openFixture(t *testing.T, path string) *fixture {
	s, err := store.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	f := &fixture{New(s, Limits{MaxAgents: 1000, MaxOpenDecisions: 10_000, MaxStoreBytes: 1 << 30, Timeout: time.Minute}), t, time.Unix(1e9, 0)}
	f.now = func() time.Time { return f.clock }
	return f
}

func newFixture(t *testing.T) *fixture { return openFixture(t, filepath.Join(t.TempDir(), "store.db")) }

func requireFirstReply[Reply any](t *testing.T, results []Result[Reply]) Reply {
	t.Helper()
	if results[0].Err != nil {
		t.Fatal(results[0].Err)
	}
	return results[0].Reply
}

func (f *fixture) tryCreateAgent(name, settings string) Result[Agent] {
	c := CreateRequest{Agent: name}
	if err := json.Unmarshal([]byte(settings), &c); err != nil {
		f.Fatal(err)
	}
	return f.CreateAgents(c)[0]
}

func (f *fixture) requireAgent(name, settings string) Agent {
	f.Helper()
	return requireFirstReply(f.T, []Result[Agent]{f.tryCreateAgent(name, settings)})
}

func (f *fixture) requestDecision(name string) Decision {
	f.Helper()
	return requireFirstReply(f.T, f.Decide(DecisionRequest{Agent: name}))
}

func (f *fixture) sendReward(name string, d Decision, reward float64) Result[FeedbackReply] {
	return f.Learn(Feedback{Agent: name, ID: d.ID, Reward: &reward})[0]
}

func (f *fixture) getCounts(name string) [4]int {
	a := requireFirstReply(f.T, f.GetAgents(name))
	return [4]int{a.Decisions, a.Feedbacks, a.Lost, a.Open}
}

const onePrice = `{"actions": {"price": [1, 5]}}`

func TestLateDuplicateReorderedAndMissingFeedback(t *testing.T) {
	f := newFixture(t)
	f.requireAgent("a", `{"actions": {"x": [-100, 100]}, "feedback": "full", "learner": {"type": "rogd", "step": 1}}`)
	d := []Decision{f.requestDecision("a"), f.requestDecision("a"), f.requestDecision("a"), f.requestDecision("a")}
	sendGradient := func(d Decision, gradient float64) Result[FeedbackReply] {
		return f.Learn(Feedback{Agent: "a", ID: d.ID, Gradient: Numbers{gradient}})[0]
	}
	for _, step := range []struct {
		decision int
		gradient float64
		expected Outcome
	}{{2, 1, Applied}, {0, 2, Applied}, {2, 1, Repeated}, {0, 50, Repeated}} {
		if actual := sendGradient(d[step.decision], step.gradient); actual.Err != nil || actual.Reply.Outcome != step.expected {
			t.Errorf("%+v gives %+v", step, actual)
		}
	}
	f.clock = f.clock.Add(40 * time.Second)
	later := f.requestDecision("a")
	f.clock = f.clock.Add(40 * time.Second)
	if err := sendGradient(d[1], 50).Err; !errors.Is(err, ErrExpired) {
		t.Errorf("overdue feedback gives %v", err)
	}
	if lost, err := f.ExpireDecisions(); lost != 2 || err != nil {
		t.Errorf("%d decisions expired: %v", lost, err)
	}
	if err := sendGradient(d[3], 50).Err; !errors.Is(err, ErrExpired) {
		t.Errorf("feedback on a lost decision gives %v", err)
	}
	// With 2 received and 2 lost, reception is (1 + 2) / (1 + 4).
	sendGradient(later, 3)
	if actual, expected := requireFirstReply(t, f.GetAgents("a")).Strategy[0], 1+2+3/0.6; math.Abs(actual-expected) > 1e-12 || f.getCounts("a") != [4]int{5, 3, 2, 0} {
		t.Errorf("the strategy is %v, expected %v; counts %v", actual, expected, f.getCounts("a"))
	}
}

func TestAnAgentLearnsFromOverlappingLossyFeedback(t *testing.T) {
	f := newFixture(t)
	f.requireAgent("a", `{"actions": {"price": [1, 5]}, "start": 1.5}`)
	for batchIndex := range 150 {
		var feedback []Feedback
		for i, r := range slices.Backward(f.Decide(slices.Repeat([]DecisionRequest{{Agent: "a"}}, 10)...)) {
			message := Feedback{Agent: "a", ID: r.Reply.ID, Lost: (batchIndex+i)%3 == 0}
			if price := r.Reply.Action[0]; !message.Lost {
				message.Cost = new(1000 + price*(price-7))
			}
			feedback = append(feedback, message)
		}
		f.Learn(feedback...)
	}
	if a := requireFirstReply(t, f.GetAgents("a")); math.Abs(a.Strategy[0]-3.5) > 0.05 || math.Abs(a.Reception-2.0/3) > 0.01 {
		t.Errorf("the price is %v, expected 3.5; reception is %v, expected 2/3", a.Strategy, a.Reception)
	}
}

func TestEvictedLostDecisionsNeverAcceptFeedback(t *testing.T) {
	f := newFixture(t)
	f.requireAgent("a", onePrice)
	decisions := f.Decide(slices.Repeat([]DecisionRequest{{Agent: "a"}}, 1000)...)
	f.clock = f.clock.Add(time.Hour)
	if lost, err := f.ExpireDecisions(); lost != 1000 || err != nil {
		t.Fatal(lost, err)
	}
	for _, d := range decisions {
		if r := f.sendReward("a", d.Reply, 1); !errors.Is(r.Err, ErrExpired) && r.Reply.Outcome != Closed {
			t.Fatalf("feedback on the lost decision %s gives %+v", d.Reply.ID, r)
		}
	}
	if totals := f.Totals(); totals.StoreBytes > 2000 || f.getCounts("a") != [4]int{1000, 0, 1000, 0} {
		t.Errorf("%+v, counts %v", totals, f.getCounts("a"))
	}
}

func TestRecreatedAgentInheritsNoDecisions(t *testing.T) {
	f := newFixture(t)
	f.requireAgent("a", onePrice)
	old := f.requestDecision("a")
	if err := f.DeleteAgent("a"); err != nil {
		t.Fatal(err)
	}
	f.requireAgent("a", onePrice)
	f.requestDecision("a")
	if err := f.sendReward("a", old, 1).Err; !errors.Is(err, ErrNotFound) {
		t.Errorf("feedback for the deleted agent gives %v", err)
	}
	lost, err := f.ExpireDecisions()
	if totals := f.Totals(); lost != 0 || err != nil || totals.OpenDecisionCount != 1 || f.getCounts("a") != [4]int{1, 0, 0, 1} {
		t.Errorf("lost %d, %v, %+v, counts %v", lost, err, totals, f.getCounts("a"))
	}
	_ = f.DeleteAgent("a")
	_, _ = f.ExpireDecisions()
	if totals := f.Totals(); totals != (Totals{}) {
		t.Errorf("%+v is left", totals)
	}
}

func TestCreateIsIdempotent(t *testing.T) {
	f := newFixture(t)
	first := f.requireAgent("a", `{"actions": {"y": [0, 1], "x": [2, 4]}, "learner": {"type": "one-point", "width": 0.1}}`)
	f.requestDecision("a")
	for _, same := range []string{string(first.Settings), `{"learner": {"width": 0.1}, "feedback": "payoff", "actions": {"y": [0, 1], "x": [2, 4]}}`} {
		if again := f.requireAgent("a", same); again.IsNew || again.Decisions != 1 || !slices.Equal(again.Strategy, []float64{0.5, 3}) {
			t.Errorf("%s gives %+v", same, again)
		}
	}
	for _, other := range []string{
		`{"actions": {"x": [2, 4], "y": [0, 1]}, "learner": {"width": 0.1}}`,
		`{"actions": {"y": [0, 1], "x": [2, 4]}, "learner": {"width": 0.1}, "seed": 1}`,
	} {
		if err := f.tryCreateAgent("a", other).Err; !errors.Is(err, ErrConflict) {
			t.Errorf("%s gives %v", other, err)
		}
	}
}

func TestAgentsExploreIndependentlyByDefault(t *testing.T) {
	f, equalCount := newFixture(t), 0
	f.requireAgent("shop-1", onePrice)
	f.requireAgent("shop-2", onePrice)
	for pair := range slices.Chunk(f.Decide(slices.Repeat([]DecisionRequest{{Agent: "shop-1"}, {Agent: "shop-2"}}, 400)...), 2) {
		if pair[0].Reply.Action[0] == pair[1].Reply.Action[0] {
			equalCount++
		}
	}
	if equalCount < 160 || equalCount > 240 {
		t.Errorf("two agents perturbed their prices identically in %d of 400 rounds", equalCount)
	}
}

func TestInvalidSettingsAreRejected(t *testing.T) {
	f := newFixture(t)
	for settings, expected := range map[string]string{
		`{}`:                         "either actions",
		`{"choices": ["a", "a"]}`:    `"a" is empty, or given twice`,
		`{"actions": {"x": [1, 0]}}`: "low end is above",
		`{"actions": {"x": {"size": 1025, "range": [0, 1]}}}`:                   "the limit is 1024",
		`{"actions": {"x": [0, 1]}, "learner": "two-point"}`:                    "two queries",
		`{"actions": {"x": [0, 1]}, "learner": "rogd"}`:                         "needs full feedback",
		`{"actions": {"x": [0, 1]}, "learner": "tikhonov", "feedback": "full"}`: "give it a penalty",
		`{"actions": {"x": [0, 1]}, "start": {"file": "service_test.go"}}`:      "cannot come from a file",
		`{"actions": {"x": [0, 1]}, "timeout": 0}`:                              "timeout",
		`{"actions": {"x": [0, 1]}, "agent": "a/b"}`:                            "is not a valid name",
	} {
		err := f.tryCreateAgent("a", settings).Err
		if _, invalid := errors.AsType[*game.InputError](err); !invalid || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s gives %v, expected %q", settings, err, expected)
		}
	}
	if totals := f.Totals(); totals != (Totals{}) {
		t.Errorf("%+v was stored", totals)
	}
}

func TestInvalidFeedbackLeavesDecisionOpen(t *testing.T) {
	f := newFixture(t)
	f.requireAgent("payoff", onePrice)
	f.requireAgent("full", `{"choices": ["a", "b"], "feedback": "full"}`)
	f.requireAgent("steep", `{"actions": {"x": [0, 1]}, "feedback": "full", "learner": {"type": "ogd", "step": 1e300}}`)
	for _, bad := range []Feedback{
		{Agent: "payoff"}, {Agent: "payoff", Reward: new(1.0), Cost: new(1.0)}, {Agent: "payoff", Reward: new(1e200)},
		{Agent: "payoff", Reward: new(1.0), Lost: true}, {Agent: "full", Reward: new(1.0)}, {Agent: "full", Gradient: Numbers{1}},
		{Agent: "steep", Gradient: Numbers{1e99}},
	} {
		bad.ID = f.requestDecision(bad.Agent).ID
		before := requireFirstReply(t, f.GetAgents(bad.Agent))
		if err, after := f.Learn(bad)[0].Err, requireFirstReply(t, f.GetAgents(bad.Agent)); err == nil || fmt.Sprint(after) != fmt.Sprint(before) {
			t.Errorf("%+v gives %v, and leaves %+v", bad, err, after)
		}
	}
}

func TestLimitsDoNotBlockFeedback(t *testing.T) {
	f := newFixture(t)
	f.MaxAgents, f.MaxOpenDecisions = 1, 1
	f.requireAgent("a", onePrice)
	d := f.requestDecision("a")
	limitErrs := []error{f.tryCreateAgent("b", onePrice).Err, f.Decide(DecisionRequest{Agent: "a"})[0].Err}
	f.MaxAgents, f.MaxOpenDecisions, f.MaxStoreBytes = 10, 10, 1
	for _, err := range append(limitErrs, f.tryCreateAgent("b", onePrice).Err, f.Decide(DecisionRequest{Agent: "a"})[0].Err) {
		if !errors.Is(err, ErrLimit) {
			t.Errorf("past a limit: %v", err)
		}
	}
	if err := errors.Join(f.tryCreateAgent("a", onePrice).Err, f.sendReward("a", d, 1).Err, f.DeleteAgent("a")); err != nil {
		t.Error(err)
	}
}
