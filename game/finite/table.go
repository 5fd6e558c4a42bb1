// Package finite holds games in normal form, and reads and writes their files.
package finite

import (
	"math/big"
	"strconv"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/tape"
)

// Limits on a [Table].
const (
	MaxPayoffs = 1 << 26 // over all players
	maxPlayers = 1000
	maxActions = 1 << 20 // per player
)

// Table is a finite game in normal form. Profiles are numbered with player 1's action varying slowest,
// as in a nested list.
type Table struct {
	Title   string
	Players []string
	Actions [][]string  // labels, by player
	Payoffs [][]float64 // by player, then profile
	// Notices lists the input that the reader ignored or found suspect.
	Notices []string
	// Metrics are reported beside the payoffs, as means under the answer.
	Metrics []game.OutcomeMetric

	exactPayoffs map[payoffKey]*big.Rat // the payoffs that differ from the shortest decimal of their float
}

type payoffKey struct{ player, profile int }

// NewTable returns the game in which player i has sizes[i] actions and receives payoffs[i]. It retains payoffs
// without copying. Players are named "player 1", "player 2", … and actions "1", "2", … until [Table.SetNames] is
// called.
func NewTable(sizes []int, payoffs [][]float64) (*Table, error) {
	profiles, err := countProfiles(sizes)
	if err != nil {
		return nil, err
	}
	if len(payoffs) != len(sizes) {
		return nil, game.NewInputError("payoffs", "there are %d players, but payoffs for %d", len(sizes), len(payoffs))
	}
	t := &Table{Payoffs: payoffs}
	for player, own := range payoffs {
		if len(own) != profiles {
			return nil, game.NewInputError("payoffs", "player %d has %d payoffs for %d profiles", player+1, len(own), profiles)
		}
		for profile, payoff := range own {
			if !tape.IsFinite(payoff) {
				return nil, game.NewInputError("payoffs", "payoff %d of player %d is %v, not a finite number", profile+1, player+1, payoff)
			}
		}
		labels := make([]string, sizes[player])
		for action := range labels {
			labels[action] = strconv.Itoa(action + 1)
		}
		t.Players = append(t.Players, "player "+strconv.Itoa(player+1))
		t.Actions = append(t.Actions, labels)
	}
	return t, nil
}

// NewZeroSum returns the two-player zero-sum game whose row player's payoffs are matrix, in row-major order.
func NewZeroSum(rows, columns int, matrix []float64) (*Table, error) {
	return FromTensors([]Tensor{{Shape: []int{rows, columns}, Values: matrix}})
}

func countProfiles(sizes []int) (int, error) {
	if len(sizes) == 0 {
		return 0, game.NewInputError("players", "a game needs a player")
	}
	if len(sizes) > maxPlayers {
		return 0, game.NewInputError("players", "the game has more than the limit of %d players", maxPlayers)
	}
	profiles := 1
	for player, size := range sizes {
		if size > maxActions {
			return 0, game.NewInputError("actions", "player %d has more than the limit of %d actions", player+1, maxActions)
		}
		if size < 1 {
			return 0, game.NewInputError("actions", "player %d has no actions", player+1)
		}
		if size > MaxPayoffs/len(sizes)/profiles {
			return 0, game.NewInputError("payoffs", "the game has more than the limit of %d payoffs", MaxPayoffs)
		}
		profiles *= size
	}
	return profiles, nil
}

// SetNames sets the names of the players and their actions. A nil list or an empty name keeps the current name.
func (t *Table) SetNames(players []string, actions [][]string) error {
	if players != nil && len(players) != len(t.Players) {
		return game.NewInputError("players", "there are %d names for %d players", len(players), len(t.Players))
	}
	if actions != nil && len(actions) != len(t.Players) {
		return game.NewInputError("actions", "there are %d lists of actions for %d players", len(actions), len(t.Players))
	}
	for player, labels := range actions {
		if labels != nil && len(labels) != len(t.Actions[player]) {
			return game.NewInputError("actions", "there are %d names for the %d actions of player %d", len(labels), len(t.Actions[player]), player+1)
		}
	}
	overwriteNames(t.Players, players)
	for player, labels := range actions {
		overwriteNames(t.Actions[player], labels)
	}
	return nil
}

func overwriteNames(names, newNames []string) {
	for i, name := range newNames {
		if name != "" {
			names[i] = name
		}
	}
}

// ActionCounts returns each player's number of actions.
func (t *Table) ActionCounts() []int {
	sizes := make([]int, len(t.Actions))
	for player, labels := range t.Actions {
		sizes[player] = len(labels)
	}
	return sizes
}

// Strides returns, for each player, the increase in the profile index when its action index increases by 1.
func (t *Table) Strides() []int {
	return computeStrides(t.ActionCounts())
}

func computeStrides(sizes []int) []int {
	strides := make([]int, len(sizes))
	for axis, stride := len(sizes)-1, 1; axis >= 0; axis-- {
		strides[axis] = stride
		stride *= sizes[axis]
	}
	return strides
}

// ExactPayoff returns a payoff as written in the input: 0.1 is exactly 1/10. The caller may modify the result.
func (t *Table) ExactPayoff(player, profile int) *big.Rat {
	return numeral.ToRational(t.Payoffs[player][profile], t.exactPayoffs[payoffKey{player, profile}])
}

// SetExactPayoff sets a payoff to exact, which must lie within the range of float64.
func (t *Table) SetExactPayoff(player, profile int, exact *big.Rat) {
	key := payoffKey{player, profile}
	t.Payoffs[player][profile], _ = exact.Float64()
	delete(t.exactPayoffs, key)
	if t.ExactPayoff(player, profile).Cmp(exact) == 0 {
		return
	}
	if t.exactPayoffs == nil {
		t.exactPayoffs = map[payoffKey]*big.Rat{}
	}
	t.exactPayoffs[key] = new(big.Rat).Set(exact)
}
