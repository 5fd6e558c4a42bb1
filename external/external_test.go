package external_test

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/external"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/testutil/spectest"
)

type requestBuilder struct {
	ID, Replicate, Round, Player, Decided int
	Type, Set                             string
	Seed, Choice                          *int
	Probe                                 bool
	Reward                                *float64
	Actions                               [][]float64
	Context, Start, Low, High, Action     []float64
	State, Gradient, Open, Others, Next   []float64
}

type reply = map[string]any

// startSocketServer answers requests on a Unix socket. A nil reply is not sent.
func startSocketServer(t *testing.T, respond func(requestBuilder) reply) (program external.Program, stopServer func()) {
	t.Helper()
	directory, err := os.MkdirTemp("", "") //nolint:usetesting // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	program.Socket = filepath.Join(directory, "s")
	listener, err := net.Listen("unix", program.Socket)
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		lines := bufio.NewScanner(conn)
		for lines.Buffer(nil, 1<<24); lines.Scan(); {
			var r requestBuilder
			if err := json.Unmarshal(lines.Bytes(), &r, json.MatchCaseInsensitiveNames(true)); err != nil {
				t.Errorf("%v in %s", err, lines.Text())
			} else if body := respond(r); body != nil {
				if body["id"] == nil {
					body["id"] = r.ID
				}
				_ = json.MarshalEncode(jsontext.NewEncoder(conn), body, jsonopt.Exact)
			}
		}
	})
	return program, func() {
		_ = listener.Close()
		serving.Wait()
		_ = os.RemoveAll(directory)
	}
}

// runExperiment runs an example's name or an experiment's text, with settings such as "rounds=10".
func runExperiment(t *testing.T, input string, program external.Program, settings ...string) (*settle.Result, error) {
	t.Helper()
	doc, err := catalog.Builtin.Load(spectest.WriteInput(t, input), spectest.ParseOverrides(settings...))
	if err != nil {
		return nil, err
	}
	e, err := doc.ReadExperiment(t.Context())
	if err != nil {
		return nil, err
	}
	e.Program = program
	return settle.Run(t.Context(), e)
}

func requireResult(t *testing.T, input string, respond func(requestBuilder) reply, settings ...string) *settle.Result {
	t.Helper()
	program, stopServer := startSocketServer(t, respond)
	defer stopServer()
	result, err := runExperiment(t, input, program, settings...)
	if err != nil || result.ProgramError != nil {
		t.Fatal(err, result)
	}
	return result
}

func assertClose(t *testing.T, actual, expected [][]float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(slices.Concat(actual...), slices.Concat(expected...), func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("got %v, expected %v within %g", actual, expected, tolerance)
	}
}

const (
	market   = "game: {type: external, players: [{name: firm, count: 3, actions: {q: [0, 1]}}]}"
	formulas = "game: {players: [{name: firm, count: 3, params: {c: [0.1, 0.2, 0.3]}, actions: {q: [0, 1]}, reward: q * (1 - sum(q) - c)}]}"
)

var costs, cournotEquilibrium = []float64{0.1, 0.2, 0.3}, [][]float64{{0.3}, {0.2}, {0.1}}

func computeCournotReply(r requestBuilder) reply {
	price, rewards, gradients := 1-r.Actions[0][0]-r.Actions[1][0]-r.Actions[2][0], make([]any, 3), make([]any, 3)
	for i, q := range r.Actions {
		rewards[i], gradients[i] = q[0]*(price-costs[i]), []float64{price - costs[i] - q[0]}
	}
	return reply{"rewards": rewards, "gradients": gradients}
}

func TestProgramMatchesEquivalentFormulaGame(t *testing.T) {
	for _, c := range [][2]string{{"payoff", "one-point"}, {"payoff", "two-point"}, {"full", "rogd"}, {"full", "extragradient"}} {
		settings := []string{"feedback={loss: 0.3, kind: " + c[0] + "}", "learner=" + c[1], "rounds=60", "replicates=3"}
		actual, expected := requireResult(t, market, computeCournotReply, settings...), requireResult(t, formulas, nil, settings...)
		assertClose(t, actual.Profile, expected.Profile, 1e-9)
		assertClose(t, [][]float64{{actual.PayoffStats[0].Payoff}}, [][]float64{{expected.PayoffStats[0].Payoff}}, 1e-9)
	}
}

func TestWithoutProbesOnlyPlayedProfilesAreRequested(t *testing.T) {
	const rounds, replicates = 20, 70
	var requestCounts [replicates]int
	result := requireResult(t, market, func(r requestBuilder) reply {
		if requestCounts[r.Replicate]++; r.Type != "play" || r.Round != requestCounts[r.Replicate] || r.Seed != nil {
			t.Errorf("request %d of its replicate is %+v", requestCounts[r.Replicate], r)
		}
		return computeCournotReply(r)
	}, "rounds=20", "replicates=70")
	if slices.Min(requestCounts[:]) != rounds || slices.Max(requestCounts[:]) != rounds {
		t.Errorf("the requests by replicate are %v", requestCounts)
	}
	if result.Gap.Kind != "" || slices.Contains(result.Metrics, "gap") || !math.IsInf(result.PayoffStats[0].Regret, 1) {
		t.Errorf("got %+v, %v and %+v, expected no gap and no regret", result.Gap, result.Metrics, result.PayoffStats)
	}
}

func TestNullIsLostFeedbackAndNotZero(t *testing.T) {
	result := requireResult(t, market, func(r requestBuilder) reply {
		body := computeCournotReply(r)
		rewards := body["rewards"].([]any)
		for i := range rewards {
			if rewards[i] = rewards[i].(float64) + 100; (r.Round*7+i)%(i+2) == 0 {
				rewards[i] = nil
			}
		}
		return body
	}, "rounds=3000")
	assertClose(t, result.Profile, cournotEquilibrium, 0.03)
	assertClose(t, [][]float64{{result.PayoffStats[0].Payoff}}, [][]float64{{100.04}}, 0.03)

	allLost := requireResult(t, market, func(requestBuilder) reply { return reply{"rewards": nil} }, "rounds=300")
	if assertClose(t, allLost.Profile, [][]float64{{0.5}, {0.5}, {0.5}}, 0); allLost.Status != certify.Stalled {
		t.Errorf("players without feedback have status %s, expected stalled", allLost.Status)
	}
}

func TestLateReplyEqualsNull(t *testing.T) {
	// The reply to round 3 is delayed until the request of round 4.
	var delayedReply reply
	late := requireResult(t, market, func(r requestBuilder) reply {
		body := computeCournotReply(r)
		if body["id"] = r.ID; r.Round == 3 {
			delayedReply = body
			return nil
		} else if r.Round == 4 {
			return delayedReply
		}
		return body
	}, "rounds=8", "game.timeout=0.5")
	null := requireResult(t, market, func(r requestBuilder) reply {
		if r.Round == 3 || r.Round == 4 {
			return reply{"rewards": []any{nil, nil, nil}}
		}
		return computeCournotReply(r)
	}, "rounds=8")
	assertClose(t, late.Profile, null.Profile, 0)
}

func TestLargeRequestsDoNotBlock(t *testing.T) {
	const players = 20_000
	result := requireResult(t, market, func(r requestBuilder) reply {
		return reply{"rewards": slices.Repeat([]float64{1.0 / 3}, len(r.Actions))}
	}, "game.players.0.count=20000", "rounds=2", "replicates=2")
	if len(result.Profile) != players || math.Abs(result.PayoffStats[0].Payoff-1.0/3) > 1e-9 {
		t.Errorf("%d players earned %v", len(result.Profile), result.PayoffStats)
	}
}

func TestProbesFindTheGap(t *testing.T) {
	result := requireResult(t, market, computeCournotReply, "game.probes=1", "learner=fixed", "start=[0.1, 0.25, 0.3]", "rounds=1")
	// The first firm's best response is 0.175, and the gain is the square of the distance to it.
	if expected := 0.125 * 0.125; math.Abs(result.Gap.Value-expected) > 1e-7 || result.Gap.Kind != game.Estimate {
		t.Errorf("the gap is %+v, expected the third firm's gain of %v", result.Gap, expected)
	}

	budget := "game: {type: external, probes: 1, players: [{actions: {x: {size: 3, total: 1}}}, {choices: [a, b]}]}"
	result = requireResult(t, budget, func(r requestBuilder) reply {
		x := r.Actions[0]
		if math.Abs(x[0]+x[1]+x[2]-1) > 1e-9 || slices.Min(x) < 0 || len(r.Actions[1]) != 1 {
			t.Errorf("%v cannot be played", r.Actions)
		}
		return reply{"rewards": []float64{3 * x[2], 0}}
	}, "learner=fixed", "rounds=1")
	assertClose(t, [][]float64{{result.Gap.Value}}, [][]float64{{2}}, 1e-3)
}

func TestChoicesAreSentAsIndicesAndPointsAsValues(t *testing.T) {
	const both = "game: {type: external, players: [{choices: [a, b, c]}, {actions: {price: {points: [2.5, 4, 7]}}}]}"
	respond := func(r requestBuilder) reply {
		computePayoff := func(price float64) float64 { return -math.Abs(price - 4) }
		return reply{
			"rewards":   []float64{r.Actions[0][0], computePayoff(r.Actions[1][0])},
			"gradients": [][]float64{{0, 1, 2}, {computePayoff(2.5), computePayoff(4), computePayoff(7)}},
		}
	}
	for _, kind := range []string{"payoff", "full"} {
		assertClose(t, requireResult(t, both, respond, "rounds=1000", "feedback="+kind).Profile, [][]float64{{0, 0, 1}, {0, 1, 0}}, 0.1)
	}
	// The second player's uniform play earns -1.5, and its best price earns 0.
	result := requireResult(t, both, respond, "learner=fixed", "rounds=1", "game.probes=300")
	assertClose(t, [][]float64{{result.Gap.Value}}, [][]float64{{1.5}}, 0.2)
}

func TestContextIsRequestedBeforeEachRound(t *testing.T) {
	const guessingGame = "game: {type: external, context: 1, players: [{choices: [0, 1]}]}"
	correctCount := 0.0
	requireResult(t, guessingGame, func(r requestBuilder) reply {
		context := float64(r.Round * r.Round / 3 % 2)
		if r.Type == "context" {
			return reply{"context": []float64{context}}
		}
		reward := 1 - math.Abs(r.Actions[0][0]-r.Context[0])
		if r.Context[0] != context {
			t.Errorf("round %d was shown %v and played in %v", r.Round, context, r.Context)
		} else if r.Round > 100 {
			correctCount += reward
		}
		return reply{"rewards": []float64{reward}}
	}, "feedback=payoff-and-actions", "learner=contextual-gpmw", "rounds=200")
	if correctCount < 85 {
		t.Errorf("it followed the context in %v of the last 100 rounds", correctCount)
	}
}

func TestEpisodicLearnersFindDelayedReward(t *testing.T) {
	// To leave pays 1. To wait pays nothing, and to leave after that pays 3.
	const delayedReward = "game: {type: external, episodes: {states: 2, steps: 20}, players: [{choices: [leave, wait]}]}"
	for _, learner := range []string{"q-learning", "natural-policy-gradient", "v-learning"} {
		var state [2]int
		result := requireResult(t, delayedReward, func(r requestBuilder) reply {
			current := &state[r.Replicate]
			switch {
			case r.Type == "reset":
				*current = 0
			case *current < 0:
				t.Error("a step followed the end")
			case r.Actions[0][0] == 0:
				reward := 1 + 2**current
				*current = -1
				return reply{"rewards": []int{reward}, "done": true}
			default:
				*current = 1 - *current
			}
			return reply{"rewards": []int{0}, "states": []int{*current}}
		}, "learner="+learner, "rounds=60", "replicates=2")
		if p := result.Profile[0]; p[1] < 0.6 || p[2] < 0.6 {
			t.Errorf("%s ends with %v", learner, p)
		}
	}
}

func TestAProgramsDynamicsAreLearned(t *testing.T) {
	const controlGame = `game:
  type: external
  horizon: 4
  state: {x: {range: [-2, 2], start: 1}}
  players: [{actions: {u: [-1, 1]}, reward: -x^2}]
learner: {type: hmarl, iterations: 30}
rounds: 6`
	moves := 0
	actual := requireResult(t, controlGame, func(r requestBuilder) reply {
		if moves++; r.Round == 2 {
			return reply{"state": nil}
		}
		return reply{"state": []float64{r.State[0] - r.Actions[0][0]}}
	})
	// The first state costs 1, and the best policy goes straight to 0. To do nothing costs 4.
	if reward, _ := actual.Final("reward"); reward.Mean < -1.5 || reward.Mean > -1 || moves != 5*4+1 {
		t.Errorf("after %d moves an episode earns %v", moves, reward.Mean)
	}
}

func TestExternalLearnerMatchesBuiltInOGD(t *testing.T) {
	const step = 0.2
	settings := []string{"feedback={loss: 0.3, delay: {law: geometric, mean: 3}}", "rounds=40", "replicates=3"}
	actions := map[[2]int]float64{}
	actual := requireResult(t, formulas, func(r requestBuilder) reply {
		playerKey := [2]int{r.Replicate, r.Player}
		switch r.Type {
		case "start":
			actions[playerKey] = r.Start[0]
		case "learn":
			actions[playerKey] = min(max(actions[playerKey]+step*r.Gradient[0], 0), 1)
		}
		return reply{"action": []float64{actions[playerKey]}, "strategy": []float64{actions[playerKey]}}
	}, append(settings, "learner=external")...)
	expected := requireResult(t, formulas, nil, append(settings, "learner={type: ogd, step: 0.2, projection: eager}")...)
	assertClose(t, actual.Profile, expected.Profile, 1e-12)
	assertClose(t, [][]float64{actual.Replicates[2].Trace.Last()[:1]}, [][]float64{expected.Replicates[2].Trace.Last()[:1]}, 1e-12)
}

func TestConstantExternalLearnerMatchesFixedInEveryFamily(t *testing.T) {
	for _, example := range []string{"kelly", "capped-charging", "rock-paper-scissors", "auction", "braess", "lq-three", "distancing"} {
		for _, kind := range []string{"full", "payoff", "payoff-and-actions"} {
			starts, learnCount := map[int][]float64{}, 0
			settings := []string{"feedback={delay: 1, kind: " + kind + "}", "rounds=6", "until=null", "replicates=1"}
			actual := requireResult(t, example, func(r requestBuilder) reply {
				switch r.Type {
				case "start":
					starts[r.Player] = r.Start
				case "learn":
					if learnCount++; r.Decided != r.Round-1 || (kind == "full") != (r.Gradient != nil) || kind != "full" && r.Reward == nil && r.Next == nil {
						t.Errorf("in %s with %s feedback the learn request is %+v", example, kind, r)
					}
				}
				action := starts[r.Player]
				return reply{"action": append(action, make([]float64, max(len(r.Open)-len(action), 0))...)}
			}, append(settings, "learner=external")...)
			expected := requireResult(t, example, nil, append(settings, "learner=fixed")...)
			if assertClose(t, actual.Profile, expected.Profile, 1e-9); learnCount != 5*len(starts) || math.Abs(actual.Gap.Value-expected.Gap.Value) > 1e-6*(1+expected.Gap.Value) {
				t.Errorf("in %s with %s feedback %d players got %d learn requests, and the gap is %v for %v", example, kind, len(starts), learnCount, actual.Gap, expected.Gap)
			}
		}
	}
}

func TestInvalidReplyKeepsEarlierRounds(t *testing.T) {
	expected := requireResult(t, market, computeCournotReply, "rounds=49")
	for cause, replyErr := range map[string]reply{
		`"rewards" needs a list of 3, one for each player, and has 2`: {"rewards": []int{1, 2}},
		`and has 0`:                           {"reward": 1},
		`"rewards" cannot hold that string`:   {"rewards": []string{"1", "2", "3"}},
		`no request with the id 7 is waiting`: {"id": 7, "rewards": nil},
	} {
		program, stopServer := startSocketServer(t, func(r requestBuilder) reply {
			if r.Round == 50 {
				return replyErr
			}
			return computeCournotReply(r)
		})
		actual, err := runExperiment(t, market, program)
		if stopServer(); err != nil || actual.Status != certify.Interrupted || actual.Rounds != 50 || !strings.Contains(actual.ProgramError.Error(), cause) {
			t.Fatalf("expected an interruption in round 50 with %s, got %v and %+v", cause, err, actual)
		} else if !reflect.DeepEqual(actual.Profile, expected.Profile) {
			t.Errorf("it kept %v, and 49 rounds give %v", actual.Profile, expected.Profile)
		}
	}
}

func TestInvalidSettingsAreRejected(t *testing.T) {
	for setting, cause := range map[string]string{
		"until=0.1":                 "needs a gap",
		"game.timeout=0":            "number of seconds",
		"game.context=2":            "needs players with choices",
		"game.episodes=3":           "one player with choices",
		"game.players.0.choices=[]": "either actions or choices",
		"game.players.0.reward=q":   "reward",
		"learner=hedge":             "needs full feedback",
	} {
		if _, err := runExperiment(t, market, external.Program{Command: []string{"unstarted"}}, setting); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, expected %q", setting, err, cause)
		}
	}
}
