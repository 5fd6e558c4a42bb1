package tape

import (
	"math"
	"slices"
)

// Array is the memory of a value.
type Array struct {
	Data    []float64
	Players int // 1 if all players share the value
	Size    int
	Width   int // the distance between players; 1 in a batch of one replicate
	Stride  int // the distance between components
}

func (v *Value) newArray(data []float64) Array {
	a := Array{Data: data, Players: 1, Size: v.Size, Width: v.batch.width, Stride: v.stride()}
	if v.crowd != nil {
		a.Players = v.crowd.playerCount
	}
	return a
}

// DataIndex returns the index of an entry in Data. The replicate counts from the batch's first.
func (a Array) DataIndex(player, component, replicate int) int {
	return component*a.Stride + player*a.Width + replicate
}

// At returns an entry. An axis that the value lacks is ignored.
func (a Array) At(player, component, replicate int) float64 {
	return a.Data[a.DataIndex(min(player, a.Players-1), min(component, a.Size-1), replicate)]
}

// Vector returns a copy of a player's components.
func (a Array) Vector(player, replicate int) []float64 {
	return a.ReadPlayer(make([]float64, a.Size), player, replicate)
}

// CopyRows returns a copy of a replicate's part of some arrays, with a vector for each of their players.
func CopyRows(arrays []Array, replicate int) (rows [][]float64) {
	for _, a := range arrays {
		rows = slices.Grow(rows, a.Players)
		entries := make([]float64, a.Players*a.Size)
		for p := range a.Players {
			rows = append(rows, a.ReadPlayer(entries[p*a.Size:][:a.Size:a.Size], p, replicate))
		}
	}
	return rows
}

// ReadPlayer fills dst with a player's components, and returns it.
func (a Array) ReadPlayer(dst []float64, player, replicate int) []float64 {
	if a.Stride == 1 && len(dst) == a.Size {
		copy(dst, a.Data)
		return dst
	}
	for k := range dst {
		dst[k] = a.At(player, k, replicate)
	}
	return dst
}

// WritePlayer sets a player's components.
func (a Array) WritePlayer(source []float64, player, replicate int) {
	data, stride := a.Data[a.DataIndex(player, 0, replicate):], a.Stride
	for k, x := range source {
		data[k*stride] = x
	}
}

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
