// Package markov implements tabular Markov games, in which the players' choices determine rewards and state
// transitions.
//
// A profile has a policy for each player: the probabilities of its choices, state by state. Values are
// unnormalised discounted sums of rewards. A player's payoff is the mean of its values over the states, and its
// gradient is that of the payoff.
package markov

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/kernel/vec"
	"example.com/settle.git/tape"
)

// Spec describes a game.
type Spec struct {
	Players   []string
	Discounts []float64 // by player
	States    []State
	// Start is the probability that play starts in each of States, or nil if they are equally likely.
	Start []float64
	// Memory is the number of past profiles of choices that the state also holds. All histories are equally likely
	// at the start. It needs the same choices in every state.
	Memory int
	// OutcomeMemory is how many of those profiles the outcomes depend on. Each state then lists its outcomes once
	// for each such history, with the oldest profile varying slowest.
	OutcomeMemory int
	// Horizon, if not 0, is the number of steps after which the game ends. Each stage then has its own copy of the
	// states, stored in stage order.
	Horizon int
	// A sampled round has Episodes episodes of Steps steps. An episode starts in a uniformly drawn state, and
	// restarts if the game ends. The defaults are 10 steps, and half the state count or 10 episodes, whichever is
	// greater.
	Episodes, Steps int
	// Continuing makes a round one period of one unending episode instead. If the game ends, it starts again.
	Continuing bool
	// Benchmarks give the profit gain its scale. In a repeated game they default to those of the stage.
	Benchmarks *Benchmarks
	// Coordinates describes each player's choices by numbers, in a game with memory. By default the labels give them.
	Coordinates [][]Coordinate
	// Quantities has the columns that constraints can name, if [ReadWithQuantities] made the spec.
	Quantities []Quantity
	// Notices lists the input that the reader ignored or found suspect.
	Notices []string
}

// State holds the choices and outcomes of one state.
type State struct {
	Name    string
	Choices [][]string // by player
	// Outcomes has an element for each profile of choices, with the first player's choice varying slowest.
	Outcomes []Outcome
}

// Outcome is the result of a profile of choices.
type Outcome struct {
	Rewards     []float64    // by player
	Transitions []Transition // the game ends with the remaining probability
}

// Transition is the index of a next state, and its probability.
type Transition struct {
	State       int
	Probability float64
}

// Limits of a game.
const (
	MaxEntries           = 1 << 26 // rewards and transitions, over all stages
	MaxTransitions       = 1 << 22 // sampled in a round
	maxReward            = 1e100
	probabilityTolerance = 1e-9 // in a sum of probabilities
)

// SingleStateName names the state of a game that has only one.
const SingleStateName = "stage"

// The default episode length, and the minimum default number of episodes in a round.
const defaultSteps, minDefaultEpisodes = 10, 10

// Game is a Markov game. Its outcomes are indexed state by state, and only transitions of positive probability are
// stored.
type Game struct {
	groups          []game.Group
	discounts       []float64
	horizons        []float64 // by player: the maximum expected sum of the discount weights of all steps
	stageCount      int
	episodes, steps int
	start           []float64 // by state

	isContinuing, hasHorizon, reportsPath bool
	// Each state of the spec has historyCount histories, of which the first distinctHistoryCount differ in their outcomes.
	historyCount, distinctHistoryCount int
	benchmarks                         *Benchmarks    // may be nil
	coordinates                        [][]Coordinate // nil without memory

	// Offset arrays with one extra element, so that range i is [first[i], first[i+1]).
	firstChoice     [][]int // by player, then state
	firstOutcome    []int   // by state
	firstTransition []int32 // by outcome

	metrics       []game.OutcomeMetric
	rewards       [][]float64 // by player, then outcome
	nextStates    []int32     // by transition
	probabilities []float64
	canTerminate  bool // before the horizon

	getPattern      func() *transitionPattern
	getAliasTables  func() *aliasTables
	getPeriodTables func() *periodTables
}

// New returns the game, or a [game.InputError].
func New(spec Spec) (*Game, error) {
	if err := spec.validate(); err != nil {
		return nil, err
	}
	players := len(spec.Players)
	g := &Game{
		discounts: slices.Clone(spec.Discounts), stageCount: max(spec.Horizon, 1), rewards: make([][]float64, players),
		firstOutcome: []int{0}, firstTransition: []int32{0},
	}
	for _, name := range spec.Players {
		g.groups, g.firstChoice = append(g.groups, game.Group{Name: name, Players: 1, Policy: true}), append(g.firstChoice, []int{0})
	}
	g.configurePlay(spec)
	stateCount := len(g.start)
	g.start = append(g.start, make([]float64, (g.stageCount-1)*stateCount)...)
	g.reserveOutcomes(spec)
	for stage := range g.stageCount {
		for state := range spec.expandStates() {
			if spec.Horizon == 0 {
				g.appendState(state, 0, true)
				continue
			}
			state.Name = fmt.Sprintf("%s at step %d", state.Name, stage+1)
			g.appendState(state, (stage+1)*stateCount, stage+1 < g.stageCount)
		}
	}
	g.episodes, g.steps = cmp.Or(spec.Episodes, max(minDefaultEpisodes, g.StateCount()/2)), cmp.Or(spec.Steps, defaultSteps)
	if g.episodes < 1 || g.steps < 1 || g.episodes > MaxTransitions/g.steps && spec.Episodes+spec.Steps > 0 {
		return nil, game.NewInputError("episodes", "a round has from 1 to %d transitions, which is episodes times steps", MaxTransitions)
	}
	g.nextStates, g.probabilities = appendPadding(g.nextStates), appendPadding(g.probabilities)
	g.getPattern, g.getAliasTables = sync.OnceValue(g.buildTransitionPattern), sync.OnceValue(g.buildAliasTables)
	g.getPeriodTables = sync.OnceValue(g.buildPeriodTables)
	return g, g.computeHorizons()
}

// configurePlay sets the fields that say where play starts, how it goes on, and what is reported of its path.
func (g *Game) configurePlay(spec Spec) {
	g.start, g.isContinuing, g.hasHorizon = spec.buildStartDistribution(), spec.Continuing, spec.Horizon > 0
	g.historyCount, g.distinctHistoryCount = int(spec.countHistories(spec.Memory)), int(spec.countHistories(max(spec.OutcomeMemory, spec.Memory-1)))
	g.reportsPath, g.benchmarks = spec.Continuing || spec.Memory > 0 || spec.Benchmarks != nil, spec.Benchmarks
	if g.reportsPath && g.benchmarks == nil {
		g.benchmarks = spec.findStageBenchmarks()
	}
	if spec.Memory > 0 {
		g.coordinates = spec.listCoordinates()
	}
}

// reserveOutcomes allocates the arrays by outcome, with room for one transition each.
func (g *Game) reserveOutcomes(spec Spec) {
	count := 0
	for _, state := range spec.States {
		count += len(state.Outcomes) * int(spec.countHistories(spec.Memory-spec.OutcomeMemory)) * g.stageCount
	}
	for i := range g.rewards {
		g.rewards[i] = make([]float64, 0, count)
	}
	capacity := count + vec.SparseUnroll // with the padding
	g.firstTransition, g.nextStates, g.probabilities = slices.Grow(g.firstTransition, count), make([]int32, 0, capacity), make([]float64, 0, capacity)
}

// appendState appends state, with stateOffset added to each next state. Unless hasNextStage, it drops the
// transitions.
func (g *Game) appendState(state State, stateOffset int, hasNextStage bool) {
	for i, choices := range state.Choices {
		g.groups[i].Actions = append(g.groups[i].Actions, game.Action{Name: state.Name, Size: len(choices), Choices: choices})
		g.firstChoice[i] = append(g.firstChoice[i], g.PolicySize(i)+len(choices))
	}
	for _, outcome := range state.Outcomes {
		for i, reward := range outcome.Rewards {
			g.rewards[i] = append(g.rewards[i], reward)
		}
		total := outcome.sumProbabilities()
		if total < 1-probabilityTolerance {
			total, g.canTerminate = 1, true
		}
		for _, transition := range outcome.Transitions {
			if transition.Probability > 0 && hasNextStage {
				g.nextStates, g.probabilities = append(g.nextStates, int32(stateOffset+transition.State)), append(g.probabilities, transition.Probability/total)
			}
		}
		g.firstTransition = append(g.firstTransition, int32(len(g.nextStates)))
	}
	g.firstOutcome = append(g.firstOutcome, len(g.firstTransition)-1)
}

func (o Outcome) sumProbabilities() (probability float64) {
	for _, transition := range o.Transitions {
		probability += transition.Probability
	}
	return probability
}

func (spec Spec) validate() error {
	switch {
	case len(spec.Players) == 0 || len(spec.States) == 0:
		return game.NewInputError("file", "a game needs a player and a state")
	case len(spec.Discounts) != len(spec.Players):
		return game.NewInputError("discount", "there are %d discounts for %d players", len(spec.Discounts), len(spec.Players))
	case slices.ContainsFunc(spec.Discounts, func(d float64) bool { return !(d >= 0 && d <= 1) }):
		return game.NewInputError("discount", "must be between 0 and 1")
	case spec.Horizon < 0:
		return game.NewInputError("horizon", "cannot be negative")
	case spec.Continuing && spec.Episodes+spec.Steps > 0:
		return game.NewInputError("continuing", "makes a round one period, so episodes and steps must not be set")
	case spec.Benchmarks != nil && !(spec.Benchmarks.Collusive > spec.Benchmarks.Competitive):
		return game.NewInputError("benchmarks", "the collusive reward must exceed the competitive one")
	case spec.Start != nil && (len(spec.Start) != len(spec.States) || slices.Min(spec.Start) < 0 || !(math.Abs(floats.Sum(spec.Start)-1) <= probabilityTolerance)):
		return game.NewInputError("state", "the start distribution needs a probability for each of the %d states, with a sum of 1", len(spec.States))
	}
	if err := spec.validateMemory(); err != nil {
		return err
	}
	entryCount, storedHistoryCount := 0, int(spec.countHistories(spec.OutcomeMemory))
	for _, state := range spec.States {
		if err := state.validate(len(spec.Players), len(spec.States), storedHistoryCount); err != nil {
			return game.NewInputError("file", "state %s: %w", source.QuoteTruncated(state.Name), err)
		}
		entryCount += stateOverheadEntries * storedHistoryCount
		for _, outcome := range state.Outcomes {
			entryCount += len(outcome.Rewards) + len(outcome.Transitions)
		}
	}
	switch entryCount *= int(spec.countHistories(spec.Memory - spec.OutcomeMemory)); {
	case entryCount > MaxEntries:
		return game.NewInputError("file", "the game has more than the limit of %d rewards and transitions", MaxEntries)
	case spec.Horizon > MaxEntries/entryCount:
		return game.NewInputError("horizon", "each step takes a copy of the table, and the limit for this one is %d steps", MaxEntries/entryCount)
	}
	return nil
}

// stateOverheadEntries is the approximate memory of a state's name and indices, in entries.
const stateOverheadEntries = 32

func (s State) validate(players, states, historyCount int) error {
	profiles := historyCount
	for _, choices := range s.Choices {
		profiles = min(profiles*len(choices), len(s.Outcomes)+1)
	}
	if len(s.Choices) != players || profiles == 0 || profiles != len(s.Outcomes) {
		return fmt.Errorf("it needs choices for each of %d players, and an outcome for each profile of them", players)
	}
	for _, o := range s.Outcomes {
		if len(o.Rewards) != players || slices.ContainsFunc(o.Rewards, func(r float64) bool { return !(math.Abs(r) <= maxReward) }) {
			return fmt.Errorf("each outcome needs %d rewards, of magnitude at most %g", players, maxReward)
		}
		if o.sumProbabilities() > 1+probabilityTolerance || slices.ContainsFunc(o.Transitions, func(m Transition) bool {
			return m.State < 0 || m.State >= states || m.Probability < 0 || !tape.IsFinite(m.Probability)
		}) {
			return fmt.Errorf("each transition must lead to one of the %d states, and the probabilities must sum to at most 1", states)
		}
	}
	return nil
}

// Groups implements [game.Game].
func (g *Game) Groups() []game.Group { return g.groups }

// StateCount returns the number of states, over all stages.
func (g *Game) StateCount() int { return len(g.firstOutcome) - 1 }

// OutcomeCount returns the number of outcomes, over all states.
func (g *Game) OutcomeCount() int { return len(g.firstTransition) - 1 }

// EffectiveHorizon returns the maximum over the players of the expected sum of discount weights, which is at most
// 1/(1 - discount).
func (g *Game) EffectiveHorizon() float64 { return slices.Max(g.horizons) }

// Traits implements [game.TraitSource]. The exact payoffs of a large game cost as much as many sampled rounds.
func (g *Game) Traits() game.Traits {
	return game.Traits{CounterfactualCost: min(g.StateCount(), 512), Continuing: g.isContinuing}
}

// PolicySize returns the number of components of a player's policy.
func (g *Game) PolicySize(player int) int { return g.firstChoice[player][len(g.firstChoice[player])-1] }

// SliceState returns the part of policy that belongs to state. policy may be any vector with the layout of the
// player's policy.
func (g *Game) SliceState(policy []float64, player, state int) []float64 {
	return policy[g.firstChoice[player][state]:g.firstChoice[player][state+1]]
}

func (g *Game) countChoices(player, state int) int {
	return g.firstChoice[player][state+1] - g.firstChoice[player][state]
}

// Discount returns a player's discount.
func (g *Game) Discount(player int) float64 { return g.discounts[player] }

// ForEachTransition calls f with each transition of an outcome of state. outcome is an index into
// [State.Outcomes].
func (g *Game) ForEachTransition(state, outcome int, f func(Transition)) {
	outcome += g.firstOutcome[state]
	for transition := g.firstTransition[outcome]; transition < g.firstTransition[outcome+1]; transition++ {
		f(Transition{int(g.nextStates[transition]), g.probabilities[transition]})
	}
}

// ComputeRewardAndValueScales returns the maximum range of one player's rewards, and an upper bound on the magnitude of a value.
func (g *Game) ComputeRewardAndValueScales() (rewardRange, valueBound float64) {
	for i, rewards := range g.rewards {
		low, high := slices.Min(rewards), slices.Max(rewards)
		if g.canTerminate {
			low, high = min(low, 0), max(high, 0)
		}
		rewardRange, valueBound = max(rewardRange, high-low), max(valueBound, max(high, -low)*g.horizons[i])
	}
	return rewardRange, valueBound
}

// NewUniformProfile returns the profile in which every policy is uniform in every state.
func (g *Game) NewUniformProfile() [][]float64 {
	profile := make([][]float64, len(g.groups))
	for i, group := range g.groups {
		for _, state := range group.Actions {
			for range state.Size {
				profile[i] = append(profile[i], 1/float64(state.Size))
			}
		}
	}
	return profile
}
