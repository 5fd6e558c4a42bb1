package external

import (
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

type arena struct {
	Game
	batch       *tape.Batch
	groups      []game.Group
	playerCount int
	sets        []*space.Set
	gridPoints  [][]*tape.Value // by group and coordinate, the value of each choice; nil unless the group has a grid
	context     *tape.Value
	queryCount  int // queries recorded so far
}

func (a *arena) Sets() []*space.Set { return a.sets }

// hasMixedStrategy reports whether a group's action is a mixed strategy.
func (a *arena) hasMixedStrategy(group int) bool { return a.groups[group].Actions[0].Choices != nil }

// newZeroReplies returns a reply for each group with payoff and gradient 0.
func (a *arena) newZeroReplies() []game.Reply {
	zero := a.batch.Number(0)
	return slices.Repeat([]game.Reply{{Payoff: zero, Gradient: zero}}, len(a.groups))
}

// getRoundKey returns the random key of round in the replicate of lane.
func (a *arena) getRoundKey(lane, round int) random.Key {
	o := a.batch.Options()
	return random.Seed(o.Seed).For("program").With(uint64(o.FirstReplicate + lane)).With(uint64(round))
}

// beginRequest starts a request for the replicate of lane. Its seed, if one is sent, derives from key.
func (a *arena) beginRequest(kind string, lane, round int, key random.Key) *requestBuilder {
	r := a.session.beginRequest(kind, a.batch.Options().FirstReplicate+lane, round)
	if a.SendsSeeds {
		r.addIntegerField("seed", int(key>>33)) // every language's generator accepts a 31-bit seed
	}
	if a.Params != "" {
		r.addKey("params").addRaw(a.Params)
	}
	return r
}

// Context implements [game.Contextual]. If a reply is lost, the context keeps its previous value.
func (a *arena) Context() *tape.Value {
	if a.context == nil && a.ContextSize > 0 {
		a.context = a.batch.Call(nil, []tape.Shape{{Size: a.ContextSize}}, func(round int, _, out []tape.Array) error {
			for lane := range a.batch.ReplicateCount() {
				a.beginRequest("context", lane, round, a.getRoundKey(lane, round).For("context"))
			}
			a.session.exchangeRequests(a.Timeout, func(lane int, r *reply) error { return storeVector("context", r.Context, out[0], 0, lane) })
			return nil
		})[0]
	}
	return a.context
}

// Play is called only to analyse the game between rounds, so its requests are marked as probes.
func (a *arena) Play(actions game.Profile) []game.Reply {
	return a.recordQuery(actions, nil, true, true)
}

// QueryFeedback implements [game.BlackBox].
func (a *arena) QueryFeedback(actions, choices game.Profile, gradients bool) []game.Reply {
	return a.recordQuery(actions, choices, gradients, false)
}

func (a *arena) recordQuery(actions, choices game.Profile, gradients, probe bool) []game.Reply {
	const outputsPerGroup = 3 // received, payoff and gradient
	inputs, shapes, kind := a.recordRequestActions(actions, choices), []tape.Shape(nil), "play"
	if gradients {
		kind = "gradients"
	}
	for _, set := range a.sets {
		shapes = append(shapes, set.Crowd.Shape(1), set.Crowd.Shape(1), set.Crowd.Shape(1))
		if gradients {
			shapes[len(shapes)-1].Size = set.Size()
		}
	}
	if a.Context() != nil {
		inputs = append(inputs, a.context)
	}
	outputs := a.batch.Call(inputs, shapes, func(round int, in, out []tape.Array) error {
		for lane := range a.batch.ReplicateCount() {
			r := a.beginRequest(kind, lane, round, a.getRoundKey(lane, round))
			if a.addActionsToRequest(r, in, lane); a.context != nil {
				r.addKey("context").addRow(in[len(a.groups)], 0, lane)
			}
			if probe {
				r.addKey("probe").addRaw("true")
			}
		}
		for _, array := range out {
			clear(array.Data)
		}
		a.session.exchangeRequests(a.Timeout, func(lane int, r *reply) error { return a.storeReply(r, gradients, lane, out) })
		return nil
	})
	var replies []game.Reply
	for groupOutputs := range slices.Chunk(outputs, outputsPerGroup) {
		replies = append(replies, game.Reply{Received: groupOutputs[0], Payoff: groupOutputs[1], Gradient: groupOutputs[2]})
	}
	return replies
}

// recordRequestActions records actions in the protocol's representation. A mixed strategy is replaced by a choice,
// which is sampled here if choices is nil.
func (a *arena) recordRequestActions(actions, choices game.Profile) []*tape.Value {
	encoded := make([]*tape.Value, len(actions))
	for i, set := range a.sets {
		switch encoded[i] = set.Crowd.Broadcast(actions[i], set.Size()); {
		case choices != nil:
			encoded[i] = choices[i]
		case a.hasMixedStrategy(i):
			encoded[i] = encoded[i].SampleIndex(set.Crowd.Draws(fmt.Sprint("choice ", a.queryCount), 1).Uniform())
		}
		if a.gridPoints[i] != nil {
			var coordinates []*tape.Value
			for _, values := range a.gridPoints[i] {
				coordinates = append(coordinates, values.Dot(encoded[i].OneHot(set.Size())))
			}
			encoded[i] = tape.Concat(coordinates...)
		}
	}
	a.queryCount++
	return encoded
}

func (a *arena) addActionsToRequest(r *requestBuilder, actions []tape.Array, lane int) {
	group, player := 0, 0
	r.addKey("actions").addList(a.playerCount, func(int) {
		if r.addRow(actions[group], player, lane); player+1 < a.groups[group].Players {
			player++
		} else {
			group, player = group+1, 0
		}
	})
}

// storeReply copies r to lane of out. A player receives no feedback if its reward or its gradient is null.
func (a *arena) storeReply(r *reply, gradients bool, lane int, out []tape.Array) error {
	if r.Rewards == nil || gradients && r.Gradients == nil {
		return nil
	} else if err := checkLength("rewards", r.Rewards, a.playerCount, "player"); err != nil {
		return err
	} else if err := checkLength("gradients", r.Gradients, a.playerCount, "player"); gradients && err != nil {
		return err
	}
	for i, set := range a.sets {
		received, payoff, gradient := out[3*i], out[3*i+1], out[3*i+2]
		for p := range set.Crowd.PlayerCount() {
			player := set.Crowd.FirstPlayer() + p
			if r.Rewards[player] == nil || gradients && r.Gradients[player] == nil {
				continue
			}
			received.Data[received.DataIndex(p, 0, lane)], payoff.Data[payoff.DataIndex(p, 0, lane)] = 1, *r.Rewards[player]
			if !gradients {
				continue
			} else if err := storeVector("gradients", r.Gradients[player], gradient, p, lane); err != nil {
				return fmt.Errorf("for %s, %w", a.groups[i].PlayerName(p), err)
			}
		}
	}
	return nil
}
