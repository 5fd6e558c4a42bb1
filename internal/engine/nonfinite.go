package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/tape"
)

// The quantities that are watched, as errors name them.
const (
	rewardQuantity   = "reward"
	gradientQuantity = "gradient"
	lossQuantity     = "probability of loss"
	noiseQuantity    = "standard deviation of the noise"
)

// nonFiniteDetector detects a NaN or an infinity at almost no cost, by summing the values that it watches.
// A replicate can be replayed exactly, so the search for the player and the round waits until then.
type nonFiniteDetector struct {
	state *stage.State
	sum   *tape.Var
	sums  []float64 // the memory of sum, by lane
	// capturesValues is set in a diagnostic replay.
	capturesValues bool
	captured       []capturedValue
}

// capturedValue is a watched value in the latest round, with the actions that caused it.
type capturedValue struct {
	group    int
	quantity string
	value    *tape.Var
	actions  []*tape.Var
}

func newNonFiniteDetector(state *stage.State, capturesValues bool) *nonFiniteDetector {
	sum := state.Batch.Var(1, state.Batch.Number(0))
	return &nonFiniteDetector{state: state, sum: sum, sums: sum.Array().Data, capturesValues: capturesValues}
}

// watchValue records adding a group's value v to the sum.
func (d *nonFiniteDetector) watchValue(group int, quantity string, v *tape.Value, actions game.Profile) {
	groups, zero := d.state.GroupStates, d.state.Batch.Number(0)
	crowd := groups[group].Set.Crowd
	d.sum.Add(crowd.SumOverPlayers(v).SumComponents())
	if !d.capturesValues {
		return
	}
	c := capturedValue{group: group, quantity: quantity, value: crowd.Var(v.Size, zero)}
	c.value.Set(v)
	for i, g := range groups {
		c.actions = append(c.actions, g.Set.Var(zero))
		c.actions[i].Set(actions[i])
	}
	d.captured = append(d.captured, c)
}

// isFinite reports whether every watched value of the replicate in lane has been finite.
func (d *nonFiniteDetector) isFinite(lane int) bool { return tape.IsFinite(d.sums[lane]) }

// diagnoseNonFinite replays the replicate in options, which failed by lastRound, and returns the cause.
// A black-box game cannot be replayed.
func diagnoseNonFinite(ctx context.Context, s *setup.Setup, options tape.Options, lastRound int) error {
	batch, err := newBatchRunner(s, options, true)
	if err != nil {
		return err
	}
	defer batch.close()
	// One more round shows what made the last gap not finite.
	for batch.round <= lastRound && ctx.Err() == nil && !batch.recording.state.IsBlackBox {
		if err := batch.playThroughRound(batch.round + 1); err != nil {
			return err
		}
		detector := batch.recording.detector
		if detector.isFinite(0) {
			continue
		}
		for _, quantity := range []string{rewardQuantity, gradientQuantity, lossQuantity, noiseQuantity} { // each may explain the next
			for _, c := range detector.captured {
				if cause := detector.checkCapturedValue(c, batch.round); c.quantity == quantity && cause != nil {
					return cause
				}
			}
		}
	}
	return game.NewInputError("", "the numbers of replicate %d stopped being finite by round %d; if a step is given, it may be too large", options.FirstReplicate, lastRound)
}

// checkCapturedValue returns an error for the first player whose part of c is not finite.
func (d *nonFiniteDetector) checkCapturedValue(c capturedValue, round int) error {
	values := c.value.Array()
	for p := range values.Players {
		for k := range values.Size {
			x := values.At(p, k, 0)
			if tape.IsFinite(x) {
				continue
			}
			key, fault := "", strings.Replace(fmt.Sprint(x), "Inf", "infinity", 1)
			switch c.quantity {
			case lossQuantity:
				key, fault = "feedback.loss", "not between 0 and 1"
			case noiseQuantity:
				key = "feedback.noise"
			}
			when := fmt.Sprintf("round %d", round)
			if d.state.ReplicateCount > 1 {
				when += fmt.Sprintf(" of replicate %d", d.state.Options.FirstReplicate)
			}
			return game.NewInputError(key, "the %s of %s is %s in %s, with %s", c.quantity, formatPlayer(d.state.Groups[c.group], p), fault, when, d.formatActions(c, p))
		}
	}
	return nil
}

// formatActions lists the action of player, who is in c's group, and those of a few others.
func (d *nonFiniteDetector) formatActions(c capturedValue, player int) string {
	const maxShown = 6
	formatAction := func(group, player int) string {
		g := d.state.Groups[group]
		action := c.actions[group].Array().Vector(player, 0)
		var parts []string
		for _, a := range g.Actions {
			part := a.Name + " = " + formatVector(action[:a.Size], maxShown)
			if choice := slices.Index(action[:a.Size], 1); a.Choices != nil && choice >= 0 {
				part = "the choice " + strconv.Quote(a.Choices[choice])
			}
			parts, action = append(parts, part), action[a.Size:]
		}
		return strings.Join(parts, ", ") + " for " + formatPlayer(g, player)
	}
	shown := []string{formatAction(c.group, player)}
	for i, g := range d.state.Groups {
		for p := 0; p < g.Players && len(shown) < maxShown; p++ {
			if i != c.group || p != player {
				shown = append(shown, formatAction(i, p))
			}
		}
	}
	if len(shown) < d.state.PlayerCount {
		shown = append(shown, fmt.Sprintf("and %d more players", d.state.PlayerCount-len(shown)))
	}
	return strings.Join(shown, "; ")
}

func formatPlayer(g game.Group, player int) string {
	if g.Players == 1 {
		return strconv.Quote(g.Name)
	}
	return fmt.Sprintf("%q number %d", g.Name, player+1)
}

func formatVector(v []float64, maxLength int) string {
	switch {
	case len(v) == 1:
		return fmt.Sprintf("%.6g", v[0])
	case len(v) > maxLength:
		return strings.TrimSuffix(fmt.Sprintf("%.6g", v[:maxLength]), "]") + " …]"
	}
	return fmt.Sprintf("%.6g", v)
}
