package finite

import (
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Structure says how the players' random payoffs are related.
type Structure string

// In a ZeroSum game of two players the second's payoffs are the first's negated. In a Common one all have the first's.
const (
	Independent Structure = "independent"
	ZeroSum     Structure = "zero-sum"
	Common      Structure = "common"
)

// PayoffLaw is the distribution of each payoff: Location plus Scale times a variate that is uniform on (0, 1), or else
// standard normal.
type PayoffLaw struct {
	IsGaussian      bool
	Location, Scale float64
	Structure       Structure
}

// Random is a game in normal form whose payoffs are drawn anew for each replicate.
type Random struct {
	// First is the game of the first replicate under the seed given to [NewRandom]. Its names serve for all replicates.
	First *Table
	law   PayoffLaw
}

// maxBatchedPayoffs is the size above which the tables of a batch's replicates would together leave the cache.
const maxBatchedPayoffs = 1 << 12

// NewRandom returns the game in which player i has sizes[i] actions, or a [game.InputError].
func NewRandom(sizes []int, law PayoffLaw, seed uint64) (*Random, error) {
	const maxMagnitude = 1e100 // so that no draw overflows
	switch _, err := countProfiles(sizes); {
	case err != nil:
		return nil, err
	case !slices.Contains([]Structure{Independent, ZeroSum, Common}, law.Structure):
		return nil, game.NewInputError("payoffs", "the structure %q is not %s, %s or %s", law.Structure, Independent, ZeroSum, Common)
	case law.Structure == ZeroSum && len(sizes) != 2:
		return nil, game.NewInputError("payoffs", "a zero-sum game has two players, and size has %d entries", len(sizes))
	case !(law.Scale > 0 && law.Scale < maxMagnitude && max(law.Location, -law.Location) < maxMagnitude):
		return nil, game.NewInputError("payoffs", "the law needs high above low, or a positive sd, and numbers of magnitude below %g", maxMagnitude)
	}
	first, err := NewTable(sizes, law.drawPayoffs(sizes, seed, 0))
	return &Random{first, law}, err
}

// recordPayoffs returns each player's payoffs by profile, as constants of the batch.
func (law PayoffLaw) recordPayoffs(b *tape.Batch, sizes []int) []*tape.Value {
	profileCount, _ := countProfiles(sizes) // NewRandom has checked them
	payoffs := make([]*tape.Value, len(sizes))
	for player := range payoffs {
		switch draws := b.Draws(fmt.Sprint("payoffs ", player), profileCount).FixedPerReplicate(); {
		case player > 0 && law.Structure == Common:
			payoffs[player] = payoffs[0]
		case player > 0 && law.Structure == ZeroSum:
			payoffs[player] = payoffs[0].Times(-1)
		case law.IsGaussian:
			payoffs[player] = draws.Normal().Times(law.Scale).Plus(law.Location)
		default:
			payoffs[player] = draws.Uniform().Times(law.Scale).Plus(law.Location)
		}
	}
	return payoffs
}

func (law PayoffLaw) drawPayoffs(sizes []int, seed uint64, replicate int) (payoffs [][]float64) {
	b := tape.NewBatch(tape.Options{Seed: seed, FirstReplicate: replicate, Replicates: 1})
	defer b.Close()
	for _, own := range law.recordPayoffs(b, sizes) {
		payoffs = append(payoffs, own.Array().Vector(0, 0))
	}
	return payoffs
}

// DrawTable returns the game that a replicate plays in an experiment with the given seed.
func (r *Random) DrawTable(seed uint64, replicate int) *Table {
	return &Table{Title: r.First.Title, Players: r.First.Players, Actions: r.First.Actions, Payoffs: r.law.drawPayoffs(r.First.ActionCounts(), seed, replicate)}
}

// Groups implements [game.Game].
func (r *Random) Groups() []game.Group { return r.First.Groups() }

// Traits implements [game.TraitSource].
func (r *Random) Traits() game.Traits {
	return game.Traits{VariesByReplicate: true, Unbatched: len(r.First.Payoffs)*len(r.First.Payoffs[0]) > maxBatchedPayoffs}
}

// ProveProperties implements [game.Prover], for the games of all replicates.
func (r *Random) ProveProperties(p game.Property, _ bool) game.Proof {
	switch p {
	case game.ZeroSum, game.Monotone:
		return game.Proof{Holds: r.law.Structure == ZeroSum, Reason: "the payoffs sum to 0 in every profile"}
	case game.Potential:
		return game.Proof{Holds: r.law.Structure == Common, Reason: "all the players have the same payoffs"}
	}
	return game.Proof{Holds: p == game.Smooth || p == game.Affine && len(r.First.Players) <= 2}
}

// Open implements [game.Game]. The arena is a [game.Finite].
func (r *Random) Open(b *tape.Batch) (game.Arena, error) {
	if options := b.Options(); r.Traits().Unbatched {
		return r.DrawTable(options.Seed, options.FirstReplicate).Open(b)
	}
	a, sizes, strides := &randomArena{law: r.law}, r.First.ActionCounts(), r.First.Strides()
	crowds := game.NewCrowds(b, r.Groups())
	for player, payoffs := range r.law.recordPayoffs(b, sizes) {
		size, stride := sizes[player], strides[player]
		profiles := make([]int, payoffs.Size)
		for i := range profiles {
			profiles[i] = computeFirstProfile(i/size, size, stride) + i%size*stride
		}
		a.sets, a.matrices = append(a.sets, space.MixedStrategies(crowds[player], size)), append(a.matrices, payoffs.Gather(profiles))
	}
	return a, nil
}

// A randomArena has each replicate's payoffs in its lane.
type randomArena struct {
	law      PayoffLaw
	sets     []*space.Set
	matrices []*tape.Value // by player, with a row for each profile of the others and a column for each choice
}

func (a *randomArena) Sets() []*space.Set { return a.sets }

func (a *randomArena) Play(strategies game.Profile) []game.Reply {
	return recordMixedPlay(strategies, func(player int, others *tape.Value) *tape.Value {
		return tape.MatMul(others, a.matrices[player], others.Size)
	})
}

func (a *randomArena) PlayChoices(choices game.Profile) []game.Reply {
	strategies := make(game.Profile, len(choices))
	for player, choice := range choices {
		strategies[player] = choice.OneHot(a.sets[player].Size())
	}
	return a.Play(strategies)
}

// PayoffRange returns that of the law, which is the same in every replicate.
func (a *randomArena) PayoffRange() float64 {
	const gaussianRange = 4 // in standard deviations; it holds 95% of the draws
	if a.law.IsGaussian {
		return gaussianRange * a.law.Scale
	}
	return a.law.Scale
}
