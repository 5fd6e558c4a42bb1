// Package feedback transmits outcomes from a game to its players, with loss, delay and noise.
package feedback

import (
	"cmp"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Kind is the content of a player's feedback.
type Kind string

// Full is the gradient of a player's payoff in its own action.
const (
	Full             Kind = "full"
	Payoff           Kind = "payoff"
	PayoffAndActions Kind = "payoff-and-actions"
)

// Kinds lists every [Kind].
var Kinds = []Kind{Full, Payoff, PayoffAndActions}

// Channel describes the transmission from the game to the players. Its zero value is full, perfect feedback.
type Channel struct {
	Kind Kind
	// GroupKinds, if set, replaces Kind. It has an entry for each group of players.
	GroupKinds []Kind

	Loss  Loss
	Delay Delay
	Noise Noise
}

// EffectiveKind returns the kind of feedback, with the default filled in. Where the groups' kinds differ, it is
// the least detailed one.
func (c Channel) EffectiveKind() Kind {
	for _, kind := range []Kind{Payoff, PayoffAndActions, Full} {
		if slices.Contains(c.GroupKinds, kind) {
			return kind
		}
	}
	return cmp.Or(c.Kind, Full)
}

// HasKind reports whether some group receives the given kind of feedback.
func (c Channel) HasKind(kind Kind) bool {
	return c.EffectiveKind() == kind || slices.Contains(c.GroupKinds, kind)
}

// ForGroup returns the channel with the kind of one group as its only kind.
func (c Channel) ForGroup(group int) Channel {
	if group < len(c.GroupKinds) {
		c.Kind, c.GroupKinds = c.GroupKinds[group], nil
	}
	return c
}

// Validate returns a [game.InputError] if the channel is invalid for the players of groups.
func (c Channel) Validate(groups []game.Group) error {
	if c.GroupKinds != nil && len(c.GroupKinds) != len(groups) {
		return game.NewInputError("feedback.kind", "the list has %d entries; give one kind, or one for each of the %d entries of players", len(c.GroupKinds), len(groups))
	}
	for _, kind := range append([]Kind{cmp.Or(c.Kind, Full)}, c.GroupKinds...) {
		if !slices.Contains(Kinds, kind) {
			return game.NewInputError("feedback.kind", "%q is not one of %q", kind, Kinds)
		}
	}
	for _, part := range []struct {
		key string
		err error
	}{{"loss", c.Loss.validate(groups)}, {"delay", c.Delay.validate(groups)}, {"noise", c.Noise.validate(groups)}} {
		if part.err != nil {
			return &game.InputError{Key: "feedback." + part.key, Cause: part.err}
		}
	}
	return nil
}

// GroupChannel is a channel opened for one crowd.
type GroupChannel struct {
	Channel
	// TurnCount is the number of [DelayBuffer]s that the crowd uses in a round, which share the limits on memory.
	TurnCount int

	crowd            *tape.Crowd
	totalPlayerCount int         // in the whole game
	lastDelivered    *tape.Var   // whether the last message was delivered, under burst loss
	noiseSD          *tape.Value // see [GroupChannel.SetNoiseSD]
}

// Open returns the channel for a crowd, in a game of the given number of players.
func (c Channel) Open(crowd *tape.Crowd, players int) *GroupChannel {
	g := &GroupChannel{Channel: c, TurnCount: 1, crowd: crowd, totalPlayerCount: players}
	if c.Loss.Burst > 0 {
		g.lastDelivered = crowd.Var(1, crowd.Batch().Number(0))
	}
	return g
}

func (g *GroupChannel) newPlayerTable(v game.PerPlayer) *tape.Value {
	return v.RecordForCrowd(g.crowd, g.totalPlayerCount, 1)
}
