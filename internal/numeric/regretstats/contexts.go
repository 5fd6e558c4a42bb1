package regretstats

import (
	"fmt"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// ContextCounter counts what a batch's first replicate plays in each context, while there are few enough
// to list.
type ContextCounter struct {
	groups        []game.Group
	counts        []contextCount
	hasOverflowed bool
}

// A contextCount is stored in checkpoints.
type contextCount struct {
	Context      []float64
	RoundCount   float64
	ChoiceCounts []float64 // by group, player and choice
}

// NewContextCounter records adding a round. It returns nil if there is no context.
func NewContextCounter(groups []game.Group, arena game.Arena, actions game.Profile) *ContextCounter {
	const maxContexts, maxValues = 64, 1 << 20
	context := game.RecordContext(arena)
	if context == nil {
		return nil
	}
	_, entries := game.CountPlayersAndEntries(groups)
	c, current := &ContextCounter{groups: groups}, make([]float64, context.Size)
	context.Batch().Remember(&c.counts)
	context.Batch().Remember(&c.hasOverflowed)
	context.Batch().Apply(append(game.Profile{context}, actions...), nil, func(_ int, in, _ []tape.Array) error {
		in[0].ReadPlayer(current, 0, 0)
		i := slices.IndexFunc(c.counts, func(count contextCount) bool { return slices.Equal(count.Context, current) })
		if c.hasOverflowed = c.hasOverflowed || i < 0 && len(c.counts) >= min(maxContexts, maxValues/entries); c.hasOverflowed {
			return nil
		} else if i < 0 {
			i, c.counts = len(c.counts), append(c.counts, contextCount{Context: slices.Clone(current), ChoiceCounts: make([]float64, entries)})
		}
		c.counts[i].RoundCount++
		played := c.counts[i].ChoiceCounts
		for _, group := range in[1:] {
			for entry := range group.Players * group.Size {
				played[entry] += group.At(entry/group.Size, entry%group.Size, 0)
			}
			played = played[group.Players*group.Size:]
		}
		return nil
	})
	return c
}

// Tables lists the share of each context's rounds in which each choice was taken.
func (c *ContextCounter) Tables() []game.Table {
	if c == nil || c.hasOverflowed {
		return nil
	}
	t := game.Table{Name: "policy", Columns: []string{"context", "player", "choice", "share"}}
	for _, count := range slices.SortedFunc(slices.Values(c.counts), func(a, b contextCount) int { return slices.Compare(a.Context, b.Context) }) {
		var context any = strings.Trim(fmt.Sprint(count.Context), "[]")
		if len(count.Context) == 1 {
			context = count.Context[0]
		}
		for _, g := range c.groups {
			for entry, choiceCount := range count.ChoiceCounts[:g.Players*g.ComponentCount()] {
				if choiceCount > 0 {
					t.Rows = append(t.Rows, []any{context, g.PlayerName(entry / g.ComponentCount()), g.Actions[0].Choices[entry%g.ComponentCount()], choiceCount / count.RoundCount})
				}
			}
			count.ChoiceCounts = count.ChoiceCounts[g.Players*g.ComponentCount():]
		}
	}
	return []game.Table{t}
}
