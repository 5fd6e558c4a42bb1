// Package jit compiles vector loops to machine code at run time.
//
// [Build] records a kernel in a small intermediate form: straight-line blocks of vector instructions in SSA form,
// inside counted loops. A value lives within one block, and everything else passes through memory, so registers are
// allocated block by block. A kernel is interpreted until it has run for as long as assembling it would take, and
// permanently where executable memory is refused.
//
// Every instruction gives the same bits on every [Target], except for the payload of a NaN. Denormal numbers
// count as zero, because values that decay would otherwise become slow. One case is left to the processor: whether
// an exact result less than one rounding error below 2⁻¹⁰²² is rounded up to it, or flushed.
package jit

type opcode int32

// The instructions. In the comments a, b and c are the arguments. A mask has all bits set where it holds.
const (
	opAdd opcode = iota
	opSub
	opMul
	opDiv
	opMulAdd // a×b + c, rounded once
	opMin    // a if a < b, else b
	opMax    // a if a > b, else b
	opSqrt
	opFloor
	opLess // the comparisons give masks
	opLessEqual
	opEqual
	opNotEqual // the only one that holds for NaN
	opAnd
	opOr
	opXor
	opBlend // b where the mask a holds, else c
	opAddInt
	opMulLow32 // the 64-bit product of the low halves
	opMulInt   // only if the target has it
	opShiftLeft
	opShiftRight
	opSwapLanes // exchanges lanes at the distance of the immediate

	opGather    // the entries at the integer indices a
	opLoad      // consecutive entries
	opBroadcast // one entry in every lane
	opStore
	opStoreLane // the first lane only

	opIndex     // slots[0] = slots[1] + slots[2] × slots[3]
	opBeginLoop // slots[0] = slots[1]
	opEndLoop   // increments slots[0], and repeats while it is below slots[1] and the optional mask a holds in any lane
	opRemoved
)

func (op opcode) isLoad() bool         { return op == opLoad || op == opBroadcast }
func (op opcode) isStore() bool        { return op == opStore || op == opStoreLane }
func (op opcode) accessesMemory() bool { return opGather <= op && op <= opStoreLane }
func (op opcode) hasResult() bool      { return op <= opBroadcast }

// A valueID is the position of the instruction that computes a value. Zero is no value.
type valueID = int32

// A slot is an integer in a kernel's frame: a loop counter, a limit, an offset in bytes or a buffer's address.
type slot = int32

// The slots that every kernel has.
const (
	zeroSlot  slot = iota
	frameSlot      // the address of the frame
	firstIterationSlot
	endIterationSlot
	parameterSlot
	reservedSlotCount
)

// An instruction has no padding and no pointers, so that its bytes can key the cache.
type instruction struct {
	op   opcode
	args [3]valueID
	// operands holds an immediate, or slots, or the buffer, index slot and offset in lanes of an access.
	operands [4]int32
}

func (in *instruction) immediate() int { return int(in.operands[0]) }
func (in *instruction) buffer() int32  { return in.operands[0] }
func (in *instruction) index() slot    { return in.operands[1] }
func (in *instruction) offset() int32  { return in.operands[2] }

// previousStore returns the last store to the same buffer before a store, or zero.
func (in *instruction) previousStore() valueID { return in.operands[3] }

// loopStart returns the opBeginLoop of an opEndLoop.
func (in *instruction) loopStart() valueID { return in.operands[2] }

// A buffer is external memory, or a part of the frame.
type buffer struct {
	pointer slot  // frameSlot for a part of the frame
	length  int32 // of a part of the frame, in lanes
}

// The buffers that every kernel has. Other parts of the frame are temporaries.
const (
	slotBuffer = iota
	constantBuffer
	reservedBufferCount
)

const laneBytes = 8
