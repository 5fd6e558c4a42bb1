package extensive

import (
	"math"
	"slices"
	"sort"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// episodeSampler is the tree with each node's children adjacent, so that a step down is one addition.
type episodeSampler struct {
	nodes                   []samplerNode
	cumulativeProbabilities []float64 // of the actions of each chance event that is not uniform
	payoffs                 []float64 // of each player at a terminal node; equal ones are shared, so that they stay in the cache
}

// uniformChancePlayer marks a chance node whose actions have equal probabilities.
const uniformChancePlayer = -3

type samplerNode struct {
	player, actionCount, firstChild int32
	// offset is the index of the first action in the player's strategy or in cumulativeProbabilities, or of the
	// first payoff in payoffs.
	offset int32
}

// playerPath is one player's part in an episode.
type playerPath struct {
	strategy             []float64
	exploration          float64
	explorationThreshold int64 // exploration × 2³²
	lastAction           int32
	probability          float64
}

func (g *Game) buildEpisodeSampler() *episodeSampler {
	s := &episodeSampler{nodes: make([]samplerNode, len(g.nodes))}
	events := make([]samplerNode, len(g.events))
	for i, event := range g.events {
		if events[i].player = uniformChancePlayer; slices.Min(event.probabilities) < slices.Max(event.probabilities) {
			events[i] = samplerNode{player: chancePlayer, offset: int32(len(s.cumulativeProbabilities))}
			total := 0.0
			for _, probability := range event.probabilities {
				total += probability
				s.cumulativeProbabilities = append(s.cumulativeProbabilities, total)
			}
		}
	}
	firstChildren, nodeCount := make([]int32, len(g.nodes)), int32(1) // by node in preorder
	terminal, payoffOffsets := 0, map[float64]int32{}
	for index, n := range g.nodes {
		converted := samplerNode{player: n.player}
		switch n.player {
		case terminalPlayer:
			converted.offset, terminal = s.internPayoffs(payoffOffsets, g.terminals.payoffs, terminal), terminal+1
		case chancePlayer:
			converted = events[n.infoset]
		default:
			converted.offset = g.getInfoset(n).offset
		}
		if n.player != terminalPlayer {
			converted.actionCount, converted.firstChild, firstChildren[index] = int32(len(g.getInfoset(n).actions)), nodeCount, nodeCount
			nodeCount += converted.actionCount
		}
		if index == 0 {
			s.nodes[0] = converted
		} else {
			s.nodes[firstChildren[n.parent]+n.action] = converted
		}
	}
	return s
}

// internPayoffs returns the offset in s.payoffs of a terminal node's payoffs, which it appends unless they equal the
// latest with the same first payoff. offsets has the offset of those.
func (s *episodeSampler) internPayoffs(offsets map[float64]int32, payoffs [][]float64, terminal int) int32 {
	first := len(s.payoffs)
	for _, own := range payoffs {
		s.payoffs = append(s.payoffs, own[terminal])
	}
	if offset, isKnown := offsets[s.payoffs[first]]; isKnown && slices.Equal(s.payoffs[offset:][:len(payoffs)], s.payoffs[first:]) {
		s.payoffs = s.payoffs[:first]
		return offset
	}
	offsets[s.payoffs[first]] = int32(first)
	return int32(first)
}

// samplePath plays one episode, updates each player's lastAction and probability, and returns the payoffs. Each step
// waits for the previous one's node, so the draws are independent of the node, and no branch depends on them.
func (s *episodeSampler) samplePath(key random.Key, players []playerPath) []float64 {
	nodes := s.nodes
	n := &nodes[0]
	for n.player != terminalPlayer {
		key += random.Increment
		bits := key.With(0)
		draw, action := bits.Uniform(), int32(uint64(bits)>>32*uint64(n.actionCount)>>32) // a uniform action
		if n.player >= 0 {
			p := &players[n.player]
			strategy, last, sampled := p.strategy, n.actionCount-1, int32(0)
			if last <= 2 { // the second comparison counts only with three actions
				sampled = isBelow(strategy[n.offset], draw) + isBelow(1-draw, strategy[n.offset+last])&(last>>1)
			} else {
				total := 0.0
				for _, probability := range strategy[n.offset:][:last] {
					total += probability
					sampled += isBelow(total, draw)
				}
			}
			explores := int32((int64(uint32(bits)) - p.explorationThreshold) >> 63) // all bits, or none
			action = action&explores | sampled&^explores
			p.lastAction = n.offset + action
			p.probability *= float64((1-p.exploration)*strategy[p.lastAction]) + p.exploration/float64(n.actionCount)
		} else if n.player == chancePlayer {
			cumulative := s.cumulativeProbabilities[n.offset:][:n.actionCount]
			action = int32(sort.SearchFloat64s(cumulative, draw*cumulative[len(cumulative)-1]))
		}
		n = &nodes[n.firstChild+action]
	}
	return s.payoffs[n.offset:][:len(players)]
}

// isBelow returns 1 if a < b, and otherwise 0. Neither may be negative. Comparing their bits is faster than
// comparing floats.
func isBelow(a, b float64) int32 {
	const magnitudeBits = math.MaxInt64 // drops the sign of -0
	return int32((math.Float64bits(a)&magnitudeBits - math.Float64bits(b)&magnitudeBits) >> 63)
}

// SampleEpisode implements [game.Tree].
func (a *arena) SampleEpisode(profile game.Profile, exploration []*tape.Value) []game.Episode {
	const fieldCount = 3 // of an episode
	options, sampler, players := a.batch.Options(), a.getSampler(), make([]playerPath, len(profile))
	key := random.Seed(options.Seed).For("tree episode").With(uint64(options.FirstReplicate))
	shapes := slices.Repeat([]tape.Shape{{Size: 1}}, fieldCount*len(players))
	outputs := a.batch.Apply(slices.Concat(profile, exploration), shapes, func(round int, in, out []tape.Array) error {
		for i := range players {
			p := &players[i]
			p.strategy, p.exploration, p.lastAction, p.probability = in[i].Data, in[len(players)+i].Data[0], space.NoAction, 1
			p.explorationThreshold = int64(p.exploration * 0x1p32)
		}
		for i, payoff := range sampler.samplePath(key.With(uint64(round)), players) {
			out[fieldCount*i].Data[0], out[fieldCount*i+1].Data[0], out[fieldCount*i+2].Data[0] = float64(players[i].lastAction), players[i].probability, payoff
		}
		return nil
	})
	var episode []game.Episode
	for fields := range slices.Chunk(outputs, fieldCount) {
		episode = append(episode, game.Episode{LastAction: fields[0], Probability: fields[1], Payoff: fields[2]})
	}
	return episode
}
