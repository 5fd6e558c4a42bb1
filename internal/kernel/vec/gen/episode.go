package main

import (
	"fmt"
	"unsafe"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/settle.git/internal/kernel/vec"
)

// storeIndices stores integral floats as integers, for gatherScalar.
func (m machine) storeIndices(indices operand.Mem, a value) operand.Mem {
	m.assign(m.memoryOperands(indices), m.toInteger(a))
	return indices
}

// gatherScalar reads a table at stored indices. It loads numbers one by one, which takes half the time of a gather.
func (m machine) gatherScalar(table, indices operand.Mem) value {
	entry := func(lane int) operand.Mem { return table.Idx(load(indices.Offset(8*lane)), 8) }
	var fill func(dst operand.Op, lane, lanes int)
	fill = func(dst operand.Op, lane, lanes int) {
		if lanes == 2 {
			asm.VBROADCASTSD(entry(lane), dst)
			asm.VMOVHPD(entry(lane+1), lowXMM(dst), lowXMM(dst))
			return
		}
		upper := m.newRegister()
		fill(dst, lane, lanes/2)
		fill(upper, lane+lanes/2, lanes/2)
		switch {
		case lanes == 8:
			asm.VINSERTF64X4(operand.U8(1), upper.(reg.VecVirtual).AsY(), dst, dst)
		case m.isAVX512():
			asm.VINSERTF64X2(operand.U8(1), lowXMM(upper), dst, dst)
		default:
			asm.VINSERTF128(operand.U8(1), lowXMM(upper), dst, dst)
		}
	}
	return m.emit(func(copyIndex int, dst operand.Op) { fill(dst, copyIndex*m.bytes/8, m.bytes/8) })
}

// An episodeEmitter emits the passes of a step. Each is short, so that the processor overlaps its vectors, and
// stores its results in scratch rows for the next.
type episodeEmitter struct {
	machine
	owner, from               reg.Register // the sampler, and the step's offset in its slices
	lane, offset, scratchRows reg.Register // of the vector: within the step, within the slices, and its scratch rows
}

// The scratch rows of a vector.
const (
	scratch = iota
	policyRow
	outcomeRow
	aliasRow
	remainderRow
)

var (
	samplerLayout vec.EpisodeSampler
	playerLayout  vec.EpisodePlayer
)

func (w episodeEmitter) field(offset uintptr) operand.Mem { return structField(w.owner, offset) }

func (w episodeEmitter) scratchRow(row int) operand.Mem {
	return at(w.scratchRows).Offset(row * w.unroll * w.bytes)
}

func (w episodeEmitter) laneOperands(offset uintptr) value {
	return w.memoryOperands(at(load(w.field(offset))).Idx(w.lane, 8))
}

func (w episodeEmitter) stepOperands(owner reg.Register, offset uintptr) value {
	return w.memoryOperands(at(load(structField(owner, offset))).Idx(w.offset, 8))
}

// scaleDraws multiplies draws. It clamps them, so that the padding cannot index outside a table.
func (w episodeEmitter) scaleDraws(draws uintptr, by value) value {
	return w.mul(w.min(w.max(w.stepOperands(w.owner, draws), w.constant(0)), w.constant(1-0x1p-53)), by)
}

func (w episodeEmitter) forEachPlayer(label string, f func(player reg.Register)) {
	players := w.field(unsafe.Offsetof(samplerLayout.Players))
	player, remaining := load(players), load(players.Offset(8))
	asm.Label(label)
	f(player)
	asm.ADDQ(operand.U32(unsafe.Sizeof(playerLayout)), player)
	asm.DECQ(remaining)
	asm.JG(operand.LabelRef(label))
}

// sampleEpisodes follows [vec.EpisodeSampler.sampleStep]. The last vector of a step overruns into the
// next, which then overwrites it.
func sampleEpisodes(m machine, sampler reg.Register) {
	m.unroll = m.bytes / 32
	w := episodeEmitter{m, sampler, newZeroRegister(), asm.GP64(), asm.GP64(), asm.GP64()}
	steps, lanes := load(w.field(unsafe.Offsetof(samplerLayout.Steps))), w.field(unsafe.Offsetof(samplerLayout.Lanes))
	asm.Label("step")
	for i, pass := range []func(){w.emitRestart, w.emitActions, w.emitTransition} {
		label := fmt.Sprint("pass", i)
		asm.XORQ(w.lane, w.lane)
		asm.MOVQ(w.field(unsafe.Offsetof(samplerLayout.Scratch)), w.scratchRows)
		asm.Label(label)
		asm.LEAQ(at(w.from).Idx(w.lane, 1), w.offset)
		pass()
		asm.ADDQ(operand.U32(vec.EpisodeScratchRows*m.unroll*m.bytes), w.scratchRows)
		emitLoopEnd(label, w.lane, m.unroll*m.bytes/8, lanes)
	}
	asm.ADDQ(lanes, w.from)
	asm.DECQ(steps)
	asm.JG(operand.LabelRef("step"))
}

func (w episodeEmitter) emitRestart() {
	state, end := w.copy(w.laneOperands(unsafe.Offsetof(samplerLayout.CurrentStates))), w.broadcastScalar(w.field(unsafe.Offsetof(samplerLayout.StateCount)))
	state = w.blend(w.compare(state, equal, end), w.floor(w.scaleDraws(unsafe.Offsetof(samplerLayout.StartDraws), end)), state)
	w.assign(w.laneOperands(unsafe.Offsetof(samplerLayout.CurrentStates)), state)
	w.storeIndices(w.scratchRow(policyRow), w.mulAdd(state, w.broadcastScalar(w.field(unsafe.Offsetof(samplerLayout.Width))), w.laneOperands(unsafe.Offsetof(samplerLayout.ReplicateOffsets))))
}

func (w episodeEmitter) emitActions() {
	state, outcome := w.copy(w.laneOperands(unsafe.Offsetof(samplerLayout.CurrentStates))), w.newZeros()
	w.forEachPlayer("choose", func(player reg.Register) {
		choice := w.sampleChoice(player, w.copy(w.stepOperands(player, unsafe.Offsetof(playerLayout.Draws))), w.scratchRow(policyRow))
		first, count := w.loadSpan("choices", structField(player, unsafe.Offsetof(playerLayout.Choices)), w.scratchRow(scratch), state)
		choice = w.min(choice, w.sub(count, w.constant(1)))
		w.assign(outcome, w.mulAdd(outcome, count, choice))
		w.assign(w.stepOperands(player, unsafe.Offsetof(playerLayout.SampledChoices)), w.add(first, choice))
	})
	first, _ := w.loadSpan("outcomes", w.field(unsafe.Offsetof(samplerLayout.Outcomes)), w.scratchRow(scratch), state)
	outcome = w.add(first, outcome)
	w.storeIndices(w.scratchRow(outcomeRow), outcome)
	first, count := w.loadSpan("exits", w.field(unsafe.Offsetof(samplerLayout.Transitions)), w.scratchRow(scratch), outcome)
	draw := w.scaleDraws(unsafe.Offsetof(samplerLayout.TransitionDraws), count)
	integerPart := w.floor(draw)
	w.storeIndices(w.scratchRow(aliasRow), w.add(first, integerPart))
	w.assign(w.memoryOperands(w.scratchRow(remainderRow)), w.sub(draw, integerPart))
}

func (w episodeEmitter) emitTransition() {
	aliasEntry := w.gatherScalar(at(load(w.field(unsafe.Offsetof(samplerLayout.AliasTable)))), w.scratchRow(aliasRow))
	bits := w.broadcastScalar(w.field(unsafe.Offsetof(samplerLayout.StateBits)))
	threshold := w.sub(w.or(w.shiftRight(aliasEntry, 12), w.constant(1)), w.constant(1))
	aliasEntry = w.blend(w.compare(threshold, lessEqual, w.memoryOperands(w.scratchRow(remainderRow))), w.emitBinary(asm.VPSRLVQ, aliasEntry, bits), aliasEntry)
	next := w.xor(aliasEntry, w.emitBinary(asm.VPSLLVQ, w.emitBinary(asm.VPSRLVQ, aliasEntry, bits), bits))
	next = w.sub(w.or(next, w.constant(twoTo52)), w.constant(twoTo52))
	w.assign(w.laneOperands(unsafe.Offsetof(samplerLayout.CurrentStates)), next)
	w.assign(w.stepOperands(w.owner, unsafe.Offsetof(samplerLayout.NextStates)), next)
	w.forEachPlayer("reward", func(player reg.Register) {
		rewards := w.gatherScalar(at(load(structField(player, unsafe.Offsetof(playerLayout.Rewards)))), w.scratchRow(outcomeRow))
		w.assign(w.stepOperands(player, unsafe.Offsetof(playerLayout.SampledRewards)), rewards)
	})
}

// sampleChoice counts the probabilities of a player's policy that fit into the draw.
func (m machine) sampleChoice(player reg.Register, draw value, within operand.Mem) value {
	choice, row, remaining := m.newZeros(), load(structField(player, unsafe.Offsetof(playerLayout.Policy))), load(structField(player, unsafe.Offsetof(playerLayout.Rows)))
	stride := load(structField(player, unsafe.Offsetof(playerLayout.Stride)))
	asm.Label("row")
	asm.DECQ(remaining)
	asm.JLE(operand.LabelRef("chosen"))
	m.assign(draw, m.sub(draw, m.gatherScalar(at(row), within)))
	m.assign(choice, m.add(choice, m.maskToFloat(m.compare(m.constant(0), lessEqual, draw))))
	asm.LEAQ(at(row).Idx(stride, 8), row)
	asm.JMP(operand.LabelRef("row"))
	asm.Label("chosen")
	return choice
}

// loadSpan reads the [vec.Spans] at the address spans.
func (m machine) loadSpan(label string, spans, scratchRow operand.Mem, owner value) (first, count value) {
	count = m.copy(m.broadcastScalar(spans.Offset(int(unsafe.Offsetof(vec.Spans{}.UniformLength)))))
	first, table := m.mul(owner, count), load(spans)
	asm.TESTQ(table, table)
	asm.JZ(operand.LabelRef(label))
	index := m.storeIndices(scratchRow, owner)
	m.assign(first, m.gatherScalar(at(table), index))
	m.assign(count, m.sub(m.gatherScalar(at(table).Offset(8), index), first))
	asm.Label(label)
	return first, count
}
