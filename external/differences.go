package external

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A finite difference has the step relativeStep times the action's magnitude. That magnitude is at most the width of the
// range, and at least minMagnitude times the lesser of the width and 1. Truncation and rounding errors are then both near 1e-12.
const relativeStep, minMagnitude = 1e-3, 0.05

// A stencil is a fourth-order formula for a derivative: the sum of weights times the values at offsets, in steps.
type stencil struct{ offsets, weights []float64 }

var (
	centralStencil  = stencil{[]float64{-2, -1, 1, 2}, []float64{1.0 / 12, -8.0 / 12, 8.0 / 12, -1.0 / 12}}
	oneSidedStencil = stencil{[]float64{0, 1, 2, 3, 4}, []float64{-25.0 / 12, 4, -3, 4.0 / 3, -0.25}}
)

// selectStencil returns a stencil and a step, which may be negative, that stay within [low, high] around x.
func selectStencil(x, low, high float64) (s stencil, step float64) {
	width := high - low
	step = relativeStep * min(max(math.Abs(x), minMagnitude*min(width, 1)), width)
	switch {
	case width == 0:
		return stencil{}, 0
	case x-2*step < low:
		return oneSidedStencil, step
	case x+2*step > high:
		return oneSidedStencil, -step
	}
	return centralStencil, step
}

// differencedGame is a continuous game whose rewards come from the program, and its gradients from finite differences.
type differencedGame struct{ source Game }

func (g differencedGame) Groups() []game.Group { return g.source.Groups() }

func (differencedGame) Traits() game.Traits {
	return game.Traits{Unbatched: true, ApproximateGradients: true}
}

func (g differencedGame) Open(b *tape.Batch) (game.Arena, error) { return g.openArena(b) }

func (g differencedGame) openArena(b *tape.Batch) (*differencedArena, error) {
	base, err := g.source.BaseGame.Open(b)
	if err != nil {
		return nil, err
	}
	a := &differencedArena{source: g.source.newArena(b), sets: base.Sets()}
	for _, set := range a.sets {
		low, high := set.Bounds()
		a.low = append(a.low, tape.CopyRows([]tape.Array{set.Var(low).Array()}, 0)...)
		a.high = append(a.high, tape.CopyRows([]tape.Array{set.Var(high).Array()}, 0)...)
	}
	return a, nil
}

func (g differencedGame) checkDeterministic(seed uint64) error {
	b := tape.NewBatch(tape.Options{Seed: seed, Replicates: 1})
	defer b.Close()
	a, err := g.openArena(b)
	if err != nil {
		return err
	}
	return a.source.checkRepeatable(func(r *requestBuilder, key random.Key) {
		r.addKey("actions").addList(len(a.low), func(player int) {
			r.addList(len(a.low[player]), func(k int) {
				r.addNumber(a.low[player][k] + key.With(uint64(player)).With(uint64(k)).Uniform()*(a.high[player][k]-a.low[player][k]))
			})
		})
	})
}

type differencedArena struct {
	source    *arena
	sets      []*space.Set
	low, high [][]float64 // by player
}

func (a *differencedArena) Sets() []*space.Set { return a.sets }

// MaxSearchEvaluations implements the interface certify.SearchLimiter. It allows a scan of 256 points of a player's set.
func (*differencedArena) MaxSearchEvaluations() int { return 520 }

func (a *differencedArena) Play(actions game.Profile) []game.Reply {
	return a.recordReplies(0, actions, actions)
}

// IsolateDeviations implements [game.Deviator].
func (a *differencedArena) IsolateDeviations(group int, actual game.Profile) game.Arena {
	return deviationArena{a, group, actual}
}

// In a deviationArena each player of one group meets the rest of the actual profile.
type deviationArena struct {
	*differencedArena
	group  int
	actual game.Profile
}

func (a deviationArena) Play(actions game.Profile) []game.Reply {
	return a.recordReplies(a.group, actions[a.group:a.group+1], a.actual)
}

// A deviation is a player's own action, against the actions of the others in profile.
type deviation struct {
	player  int
	action  []float64
	profile [][]float64
}

func (d deviation) addToRequest(r *requestBuilder) {
	r.addKey("actions").addList(len(d.profile), func(player int) {
		if player == d.player {
			r.addNumbers(d.action)
		} else {
			r.addNumbers(d.profile[player])
		}
	})
}

// recordReplies records the replies of the groups from firstGroup to ownActions, each player meeting the rest of profile.
// Payoffs and gradients are separate calls, so that an unused one sends no requests.
func (a *differencedArena) recordReplies(firstGroup int, ownActions, profile game.Profile) []game.Reply {
	var inputs []*tape.Value
	for i, set := range a.sets {
		inputs = append(inputs, set.Crowd.Broadcast(profile[i], set.Size()))
	}
	sets := a.sets[firstGroup:][:len(ownActions)]
	var payoffShapes, gradientShapes []tape.Shape
	for i, set := range sets {
		inputs = append(inputs, set.Crowd.Broadcast(ownActions[i], set.Size()))
		payoffShapes, gradientShapes = append(payoffShapes, set.Crowd.Shape(1)), append(gradientShapes, set.Crowd.Shape(set.Size()))
	}
	payoffs, gradients := a.recordCall(sets, inputs, payoffShapes, a.queryPayoffs), a.recordCall(sets, inputs, gradientShapes, a.queryGradients)
	replies := make([]game.Reply, len(a.sets))
	for i := range sets {
		replies[firstGroup+i] = game.Reply{Payoff: payoffs[i], Gradient: gradients[i]}
	}
	return replies
}

// recordCall records query, which returns a row for each player of sets. inputs has a profile, and then their own actions.
func (a *differencedArena) recordCall(sets []*space.Set, inputs []*tape.Value, shapes []tape.Shape, query func([]deviation) ([][]float64, error)) []*tape.Value {
	firstPlayer := sets[0].Crowd.FirstPlayer()
	return a.source.batch.Call(inputs, shapes, func(_ int, in, out []tape.Array) error {
		profile := a.readActions(in[:len(a.sets)], 0)
		var deviations []deviation
		for i, action := range a.readActions(in[len(a.sets):], firstPlayer) {
			deviations = append(deviations, deviation{firstPlayer + i, action, profile})
		}
		rows, err := query(deviations)
		for i, set := range sets {
			for p := range set.Crowd.PlayerCount() {
				out[i].WritePlayer(rows[set.Crowd.FirstPlayer()-firstPlayer+p], p, 0)
			}
		}
		return err
	})
}

// readActions returns the actions of the players from firstPlayer. It clips them to the bounds, outside which the program
// may be undefined.
func (a *differencedArena) readActions(arrays []tape.Array, firstPlayer int) [][]float64 {
	actions := tape.CopyRows(arrays, 0)
	for i, action := range actions {
		low, high := a.low[firstPlayer+i], a.high[firstPlayer+i]
		for k, x := range action {
			if action[k] = min(max(x, low[k]), high[k]); math.IsNaN(x) {
				action[k] = low[k]
			}
		}
	}
	return actions
}

// queryPayoffs returns a row with the reward of each deviation. Those that change nothing share a request.
func (a *differencedArena) queryPayoffs(deviations []deviation) ([][]float64, error) {
	payoffs := slices.Collect(slices.Chunk(make([]float64, len(deviations)), 1))
	if len(deviations) > 0 && !slices.ContainsFunc(deviations, func(d deviation) bool { return !slices.Equal(d.action, d.profile[d.player]) }) {
		rewards := make([]float64, a.source.playerCount)
		err := a.source.queryRewards(1, func(r *requestBuilder, _ int) { deviations[0].addToRequest(r) }, func(_, player int, reward float64) { rewards[player] = reward })
		for i, d := range deviations {
			payoffs[i][0] = rewards[d.player]
		}
		return payoffs, err
	}
	return payoffs, a.source.queryRewards(len(deviations), func(r *requestBuilder, i int) { deviations[i].addToRequest(r) }, func(i, player int, reward float64) {
		if player == deviations[i].player {
			payoffs[i][0] = reward
		}
	})
}

// queryGradients returns the gradient of each deviation's reward in its own action.
func (a *differencedArena) queryGradients(deviations []deviation) ([][]float64, error) {
	type derivative struct {
		stencil
		step   float64
		result *float64
	}
	var derivatives []derivative
	var probes []deviation
	gradients := make([][]float64, len(deviations))
	for i, d := range deviations {
		gradients[i] = make([]float64, len(d.action))
		for k, x := range d.action {
			s, step := selectStencil(x, a.low[d.player][k], a.high[d.player][k])
			derivatives = append(derivatives, derivative{s, step, &gradients[i][k]})
			for _, offset := range s.offsets {
				probe := deviation{d.player, slices.Clone(d.action), d.profile}
				probe.action[k] += offset * step
				probes = append(probes, probe)
			}
		}
	}
	rewards, err := a.queryPayoffs(probes)
	for _, d := range derivatives {
		for i, weight := range d.weights { // they sum to 0, so subtracting the first reward only removes rounding error
			*d.result += weight * (rewards[i][0] - rewards[0][0]) / d.step
		}
		rewards = rewards[len(d.weights):]
	}
	return gradients, err
}
