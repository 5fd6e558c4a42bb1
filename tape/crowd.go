package tape

import (
	"math/bits"
	"slices"

	"example.com/settle.git/internal/kernel/lanewise"
)

// A tile is a range of players that passes through many operations before the next range starts. Its size
// depends only on the game, because sums are accumulated tile by tile.
const (
	minTileSize = 64
	maxTileSize = 512
)

// Crowd is a range of consecutive players whose values are computed together.
type Crowd struct {
	batch       *Batch
	id          int // from 1
	firstPlayer int
	playerCount int
	tileSize    int
}

// Crowd returns the players numbered from first, whose actions have about size components.
func (b *Batch) Crowd(first, players, size int) *Crowd {
	tile := min(max(1<<bits.Len(uint(maxTileSize/size)), minTileSize), maxTileSize)
	if b.width > 1 {
		tile = players
	}
	b.crowdCount++
	return &Crowd{batch: b, id: b.crowdCount, firstPlayer: first, playerCount: players, tileSize: tile}
}

// Batch returns the batch that the crowd belongs to.
func (c *Crowd) Batch() *Batch { return c.batch }

// FirstPlayer returns the index of the crowd's first player in the game.
func (c *Crowd) FirstPlayer() int { return c.firstPlayer }

// PlayerCount returns the number of players.
func (c *Crowd) PlayerCount() int { return c.playerCount }

func (c *Crowd) tileCount() int { return (c.playerCount + c.tileSize - 1) / c.tileSize }

// Shape specifies which axes a value has, besides the replicates.
type Shape struct {
	crowd *Crowd // nil if all players share the value
	Size  int    // components; 1 is a scalar
}

var scalar = Shape{Size: 1}

// Shape returns the shape with size components for each player.
func (c *Crowd) Shape(size int) Shape {
	if c.playerCount == 1 {
		return Shape{Size: size} // so that a single player's components can fill the vector lanes
	}
	return Shape{c, size}
}

// Table returns a constant with size components for each player. It drops the players' axis if all
// have the same, and both axes if all entries are equal.
func (c *Crowd) Table(size int, at func(player, component int) float64) *Value {
	first := make([]float64, size)
	for k := range first {
		first[k] = at(0, k)
		for p := 1; p < c.playerCount; p++ {
			if at(p, k) != first[k] {
				return c.batch.newTable(c.Shape(size), at)
			}
		}
	}
	if slices.Min(first) == slices.Max(first) {
		return c.batch.Number(first[0])
	}
	return c.batch.Vector(first)
}

// Broadcast returns v with a value for each player and for each of size components.
func (c *Crowd) Broadcast(v *Value, size int) *Value { return v.broadcastTo(c.Shape(size)) }

// SumOverPlayers returns the sum of v over the players.
func (c *Crowd) SumOverPlayers(v *Value) *Value { return c.reducePlayers(lanewise.Add, v) }

// MaxOverPlayers returns the maximum of v over the players. It may ignore a NaN.
func (c *Crowd) MaxOverPlayers(v *Value) *Value { return c.reducePlayers(lanewise.Max, v) }

func (c *Crowd) reducePlayers(op lanewise.Op, v *Value) *Value {
	if c.playerCount == 1 {
		return v
	}
	return c.batch.recordOp(Value{kind: overPlayers, op: op, Size: v.Size, args: []*Value{c.Broadcast(v, v.Size)}})
}
