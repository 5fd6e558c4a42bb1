package formula

import (
	"cmp"
	"slices"
	"sync"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// Network links the players of a family.
type Network struct {
	Links []Link
	// Diagonal, if given, takes each player's link to itself out of the network, and makes its weight
	// a parameter of this name.
	Diagonal Text
}

// Link says that one player receives from another. Players count from 0. Repeated links add up.
type Link = tape.Link

// A network has the weights of each [symbolic.WeightView], made when first needed.
type network [symbolic.Self + 1]func() *sparseWeights

// sparseWeights lists the links that each player receives, in order of their senders.
type sparseWeights struct {
	start []int
	links []Link
}

// buildNetwork builds the group's network, and returns its parameters with the diagonal among them.
func (p *group) buildNetwork(player Player) ([]Param, error) {
	if p.family == symbolic.Shared {
		return nil, player.Name.errorf(0, "%s has a network, so it needs a count or a table", source.QuoteTruncated(p.Name))
	}
	given, err := player.Network(p.Players)
	if err != nil {
		return nil, err
	}
	links, diagonal := make([]Link, 0, len(given.Links)), make([]float64, p.Players)
	for _, link := range given.Links {
		switch {
		case min(link.From, link.To) < 0 || int(max(link.From, link.To)) >= p.Players:
			return nil, player.Name.errorf(0, "the network of %s links a player that it does not have", source.QuoteTruncated(p.Name))
		case link.From == link.To && given.Diagonal.isSet():
			diagonal[link.To] += link.Weight
		case link.Weight != 0:
			links = append(links, link)
		}
	}
	incoming := newSparseWeights(p.Players, links)
	view := func(change func(Link) Link) func() *sparseWeights {
		return sync.OnceValue(func() *sparseWeights {
			var changed []Link
			for _, link := range incoming.links {
				if link = change(link); link.Weight != 0 {
					changed = append(changed, link)
				}
			}
			return newSparseWeights(p.Players, changed)
		})
	}
	p.network = &network{
		symbolic.Incoming: func() *sparseWeights { return incoming },
		symbolic.Outgoing: view(func(l Link) Link { return Link{From: l.To, To: l.From, Weight: l.Weight} }),
		symbolic.Mutual: view(func(l Link) Link {
			return Link{From: l.From, To: l.To, Weight: l.Weight * incoming.findWeight(l.To, l.From)}
		}),
		symbolic.Self: view(func(l Link) Link {
			if l.From != l.To {
				return Link{}
			}
			return l
		}),
	}
	if !given.Diagonal.isSet() {
		return player.Params, nil
	}
	return append(slices.Clip(player.Params), Param{given.Diagonal, Column(func() ([]float64, error) { return diagonal, nil })}), nil
}

func newSparseWeights(players int, links []Link) *sparseWeights {
	slices.SortStableFunc(links, func(a, b Link) int { return int(cmp.Or(a.To-b.To, a.From-b.From)) })
	w := &sparseWeights{start: make([]int, players+1), links: links[:0]}
	for _, link := range links {
		if last := len(w.links) - 1; last >= 0 && w.links[last].To == link.To && w.links[last].From == link.From {
			w.links[last].Weight += link.Weight
			continue
		}
		w.links = append(w.links, link)
		w.start[link.To+1]++
	}
	for p := range players {
		w.start[p+1] += w.start[p]
	}
	return w
}

func (w *sparseWeights) incomingLinks(player int) []Link {
	return w.links[w.start[player]:w.start[player+1]]
}

func (w *sparseWeights) findWeight(from, to int32) float64 {
	links := w.incomingLinks(int(to))
	if i, found := slices.BinarySearchFunc(links, from, func(l Link, from int32) int { return int(l.From - from) }); found {
		return links[i].Weight
	}
	return 0
}

// recordWeightedSums records each player's weighted sum of v.
func (w *sparseWeights) recordWeightedSums(crowd *tape.Crowd, v *tape.Value) *tape.Value {
	const minLinksPerThread = 1 << 13
	b := crowd.Batch()
	if len(w.links) == 0 {
		return b.Number(0).Repeat(v.Size)
	}
	if count := crowd.PlayerCount(); count > 1 && count <= tape.MaxNeighbourPlayers && len(w.links) <= tape.MaxNeighbourLinks {
		return crowd.SumOverNeighbours(v, w.links)
	}
	parts := min(len(w.links)/minLinksPerThread+1, crowd.PlayerCount())
	return b.Transform([]*tape.Value{crowd.Broadcast(v, v.Size)}, crowd.Shape(v.Size), func(in []tape.Array, out tape.Array) {
		b.ParallelFor(parts, func(_, part int) {
			for k := range out.Size {
				w.multiplyRows(out.Data[k*out.Stride:], in[0].Data[k*in[0].Stride:], out.Width, part*out.Players/parts, (part+1)*out.Players/parts)
			}
		})
	})
}

// multiplyRows fills in the sums of the players from first to end, for width adjacent replicates.
func (w *sparseWeights) multiplyRows(sums, values []float64, width, first, end int) {
	for p := first; p < end; p++ {
		links := w.incomingLinks(p)
		if width == 1 {
			sum := 0.0
			for _, l := range links {
				sum += float64(l.Weight * values[l.From])
			}
			sums[p] = sum
			continue
		}
		for r := 0; r < width; r += 4 {
			var a, b, c, d float64
			for _, l := range links {
				x := values[int(l.From)*width+r:][:4]
				a, b, c, d = a+float64(l.Weight*x[0]), b+float64(l.Weight*x[1]), c+float64(l.Weight*x[2]), d+float64(l.Weight*x[3])
			}
			*(*[4]float64)(sums[p*width+r:]) = [4]float64{a, b, c, d}
		}
	}
}
