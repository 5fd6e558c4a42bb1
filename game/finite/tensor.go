package finite

import (
	"fmt"
	"iter"
	"math/big"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// Tensor is a multidimensional array of payoffs, with the names that its file supplied.
type Tensor struct {
	Shape  []int
	Values []float64 // the first index varies slowest

	Title   string
	Players []string   // nil, or a name for each axis
	Actions [][]string // nil, or the labels of each axis
	// Notices lists the input that the reader ignored or found suspect.
	Notices []string

	exact map[int]*big.Rat // by index in Values
}

// Append appends payoff to Values. exact may be nil if the payoff equals the shortest decimal form of the float.
func (t *Tensor) Append(payoff float64, exact *big.Rat) {
	if exact != nil {
		if t.exact == nil {
			t.exact = map[int]*big.Rat{}
		}
		t.exact[len(t.Values)] = exact
	}
	t.Values = append(t.Values, payoff)
}

// splitByPlayer splits a tensor that holds a complete game into one tensor per player.
func (t Tensor) splitByPlayer() ([]Tensor, error) {
	if len(t.Shape) == 3 && t.Shape[0] == 1 {
		t.Shape = t.Shape[1:]
	}
	if len(t.Shape) == 2 {
		return []Tensor{t, t.negatePayoffs()}, nil
	}
	if len(t.Shape) < 2 || t.Shape[0] != len(t.Shape)-1 {
		return nil, game.NewInputError("payoffs", "the shape is %s, but a game is one matrix, or an array for each player with an index for each player; "+
			"two players with 3 and 4 actions have the shape 2×3×4", formatShape(t.Shape))
	}
	stack := make([]Tensor, t.Shape[0])
	size := len(t.Values) / len(stack)
	for player := range stack {
		stack[player] = Tensor{Shape: t.Shape[1:], Values: t.Values[player*size:][:size:size], exact: map[int]*big.Rat{}}
	}
	for offset, exact := range t.exact {
		stack[offset/size].exact[offset%size] = exact
	}
	return stack, nil
}

// FromTensors returns the game with one tensor per player, each indexed by player 1's action first. A single
// tensor is either a stack of such tensors, or the row player's payoff matrix in a zero-sum game.
func FromTensors(tensors []Tensor) (t *Table, err error) {
	if len(tensors) == 1 {
		if tensors, err = tensors[0].splitByPlayer(); err != nil {
			return nil, err
		}
	}
	var sizes []int
	payoffs := make([][]float64, len(tensors))
	for player, own := range tensors {
		if len(own.Shape) != len(tensors) {
			return nil, game.NewInputError("payoffs", "player %d's payoffs have the shape %s, but need an index for each of the %d players", player+1, formatShape(own.Shape), len(tensors))
		}
		if sizes = tensors[0].Shape; !slices.Equal(own.Shape, sizes) {
			return nil, game.NewInputError("payoffs", "player %d's payoffs have the shape %s, and player 1's %s; index all by player 1's action first", player+1, formatShape(own.Shape), formatShape(sizes))
		}
		payoffs[player] = own.Values
	}
	if t, err = NewTable(sizes, payoffs); err != nil {
		return nil, err
	}
	if err := validateLabels(tensors); err != nil {
		return nil, err
	}
	for player, own := range slices.Backward(tensors) { // in reverse, so that the first tensor's names take precedence
		for profile, exact := range own.exact {
			t.SetExactPayoff(player, profile, exact)
		}
		if err := t.SetNames(own.Players, own.Actions); err != nil {
			return nil, err
		}
		t.Notices = slices.Concat(own.Notices, t.Notices)
		if own.Title != "" {
			t.Title = own.Title
		}
	}
	return t, nil
}

func (t Tensor) negatePayoffs() Tensor {
	negated := Tensor{Shape: t.Shape, Values: memory.MakeFloats(len(t.Values)), exact: map[int]*big.Rat{}}
	for offset, payoff := range t.Values {
		negated.Values[offset] = 0 - payoff // never −0
	}
	for offset, exact := range t.exact {
		negated.exact[offset] = new(big.Rat).Neg(exact)
	}
	return negated
}

// validateLabels rejects a tensor whose labels show that it is transposed or ordered differently from the first.
func validateLabels(tensors []Tensor) error {
	for player, own := range tensors {
		for index, labels := range own.Actions[:min(len(own.Actions), len(tensors[0].Actions))] {
			first := tensors[0].Actions[index]
			for action := range min(len(labels), len(first)) {
				if !strings.EqualFold(labels[action], first[action]) {
					return game.NewInputError("payoffs", "player %d's payoffs have the label %s where player 1's have %s; in both, put player 1's actions in the rows, in the same order",
						player+1, source.QuoteTruncated(labels[action]), source.QuoteTruncated(first[action]))
				}
			}
		}
	}
	return nil
}

func formatShape(sizes []int) string {
	if len(sizes) == 0 {
		return "of a single number"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", "×")
}

// iterateColumnMajor yields the row-major offsets of an array of the given shape with the first axis varying
// fastest, as in Gambit and Fortran.
func iterateColumnMajor(shape []int) iter.Seq[int] {
	return func(yield func(int) bool) {
		strides, index := computeStrides(shape), make([]int, len(shape))
		for offset := 0; yield(offset); {
			axis := 0
			for ; axis < len(shape) && index[axis] == shape[axis]-1; axis++ {
				offset -= index[axis] * strides[axis]
				index[axis] = 0
			}
			if axis == len(shape) {
				return
			}
			index[axis]++
			offset += strides[axis]
		}
	}
}
