package vec

import "math"

// An EpisodeSampler samples episodes of a Markov game in parallel, one per lane, which hides the latency of
// each step. Slices indexed by step and lane are contiguous, and followed by a block of padding. Integers are
// stored as float64s. The kernels do not check the indices in the tables.
type EpisodeSampler struct {
	StateCount   float64 // also the index that denotes the end of the game
	Width        float64 // the distance between states in a policy
	Lanes, Steps int
	Players      []EpisodePlayer
	Outcomes     Spans // of each state, with the first player's choice varying slowest
	Transitions  Spans // the alias entries of each outcome
	AliasTable   []AliasEntry
	StateBits    uint64 // the width of a state in an [AliasEntry]

	ReplicateOffsets, CurrentStates []float64 // by lane, in whole blocks: its offset within a policy's state, and its current state
	Scratch                         []float64 // [EpisodeScratchRows] times the length of CurrentStates
	StartDraws, TransitionDraws     []float64 // uniform draws, by step and lane
	NextStates                      []float64 // the result, by step and lane
}

// EpisodeScratchRows is the number of temporaries that the kernels store for each lane.
const EpisodeScratchRows = 5

// An EpisodePlayer is one player of an [EpisodeSampler].
type EpisodePlayer struct {
	Choices                               Spans     // of each state
	Policy                                []float64 // the probabilities of each state's first choices, then of the second, and so on
	Rows, Stride                          int       // of the policy
	Rewards                               []float64 // by outcome
	Draws, SampledChoices, SampledRewards []float64 // by step and lane
}

// An AliasEntry is an entry of an outcome's alias table, from which one is drawn uniformly. It selects its
// first state if the fractional part of the draw is below its threshold. One word holds the two states and,
// above them, the leading bits of the threshold: 52 bits for up to 63 states, and 36 for ten thousand.
type AliasEntry uint64

// NewAliasEntry packs an entry. stateBits is the number of bits that hold any state.
func NewAliasEntry(threshold float64, first, second, stateBits int) AliasEntry {
	return AliasEntry(min(max(threshold, 0), 1-0x1p-53)*0x1p64)>>(2*stateBits)<<(2*stateBits) | AliasEntry(second<<stateBits|first)
}

// Spans partitions a list into consecutive ranges, one for each owner.
type Spans struct {
	Offsets       []float64 // by owner, and then the length; nil if all have UniformLength
	UniformLength float64
}

// NewSpans takes the offset of each owner's range, followed by the list's length.
func NewSpans[T int | int32](first []T) Spans {
	s, isUniform := Spans{make([]float64, len(first)), float64(first[1])}, true
	for owner, at := range first {
		s.Offsets[owner], isUniform = float64(at), isUniform && int(at) == owner*int(first[1])
	}
	if isUniform {
		s.Offsets = nil
	}
	return s
}

func (s *Spans) getRange(owner float64) (first, count float64) {
	if s.Offsets == nil {
		return owner * s.UniformLength, s.UniformLength
	}
	return s.Offsets[int(owner)], s.Offsets[int(owner)+1] - s.Offsets[int(owner)]
}

// Run starts every episode in a state drawn uniformly, and restarts it whenever the game ends.
func (w *EpisodeSampler) Run(isa ISA) {
	for lane := range w.CurrentStates {
		w.CurrentStates[lane] = w.StateCount
	}
	if isa != Plain {
		w.runKernel(isa)
		return
	}
	for step := range w.Steps {
		for lane := range w.Lanes {
			w.sampleStep(lane, step*w.Lanes+lane)
		}
	}
}

func (w *EpisodeSampler) sampleStep(lane, at int) {
	state, outcome := w.CurrentStates[lane], 0.0
	if state == w.StateCount {
		state = math.Floor(w.StartDraws[at] * w.StateCount)
	}
	for i := range w.Players {
		p := &w.Players[i]
		draw, choice := p.Draws[at], 0.0
		for row := range p.Rows - 1 {
			draw -= p.Policy[row*p.Stride+int(state*w.Width+w.ReplicateOffsets[lane])]
			if draw >= 0 {
				choice++
			}
		}
		first, count := p.Choices.getRange(state)
		choice = min(choice, count-1)
		outcome, p.SampledChoices[at] = outcome*count+choice, first+choice
	}
	first, _ := w.Outcomes.getRange(state)
	for i := range w.Players {
		w.Players[i].SampledRewards[at] = w.Players[i].Rewards[int(first+outcome)]
	}
	first, count := w.Transitions.getRange(first + outcome)
	integerPart, rest := math.Modf(float64(w.TransitionDraws[at] * count))
	aliasEntry := w.AliasTable[int(first+integerPart)]
	if float64(aliasEntry>>12)*0x1p-52 <= rest {
		aliasEntry >>= w.StateBits
	}
	w.CurrentStates[lane] = float64(aliasEntry & (1<<w.StateBits - 1))
	w.NextStates[at] = w.CurrentStates[lane]
}
