package jit

import (
	"runtime"
	"unsafe"

	"example.com/settle.git/internal/memory"
)

// Kernel is a recorded loop, bound to its buffers. It is not safe for concurrent use; see [Kernel.Clone].
type Kernel struct {
	program   *program
	code      *machineCode // nil while the kernel is interpreted
	frame     []float64
	externals [][]float64 // by buffer; they keep alive what the frame's slots point to
	work      int         // the instructions that an iteration executes
}

func newKernel(b *Builder) *Kernel {
	b.buffers[slotBuffer].length, b.buffers[constantBuffer].length = int32(len(b.slots)), int32(len(b.constants)*b.target.Lanes)
	p := getProgram(b)
	k := &Kernel{program: p, code: p.code.Load(), externals: b.externals, work: b.work}
	k.allocateFrame()
	slots, constants := k.getSlots(), reinterpret[uint64](k.frame[p.layout.offsets[constantBuffer]:])
	copy(slots[frameSlot+1:], b.slots[frameSlot+1:])
	for id, data := range k.externals {
		if data != nil {
			slots[p.buffers[id].pointer] = getAddress(data)
		}
	}
	for i := range len(b.constants) * b.target.Lanes {
		constants[i] = b.constants[i/b.target.Lanes]
	}
	return k
}

// getAddress returns the address of memory on the heap, which Go never moves.
func getAddress(data []float64) int64 {
	return int64(uintptr(unsafe.Pointer(&data[0]))) //nolint:gosec // the kernel holds a reference to data
}

func (k *Kernel) getSlots() []int64 { return reinterpret[int64](k.frame) }

// allocateFrame gives the kernel a frame of its own, with room for the spills of its machine code.
func (k *Kernel) allocateFrame() {
	length := k.program.layout.length + cacheLineLanes
	if k.code != nil {
		length += k.code.spillLength
	}
	frame := memory.MakeFloats(length)
	frame = frame[-getAddress(frame)/laneBytes&(cacheLineLanes-1):]
	copy(frame, k.frame)
	k.frame = frame
	k.getSlots()[frameSlot] = getAddress(frame)
}

// Clone returns a kernel with the same buffers and its own temporaries, for another thread.
func (k *Kernel) Clone() *Kernel {
	clone := *k
	clone.allocateFrame()
	return &clone
}

// SetParameter sets the value of [Builder.Parameter].
func (k *Kernel) SetParameter(n int) { k.getSlots()[parameterSlot] = int64(n) }

// Run runs count iterations, starting with the given one.
func (k *Kernel) Run(first, count int) {
	// Machine code cannot be preempted, so it returns to Go after about a third of a millisecond.
	const maxWorkPerCall = 1 << 21
	if k.code == nil {
		if k.code = k.program.assembleIfWorthwhile(count * k.work); k.code != nil {
			k.allocateFrame()
		}
	}
	slots := k.getSlots()
	for end := first + count; first < end; first += count {
		if count = end - first; count*k.work > maxWorkPerCall {
			count = max(maxWorkPerCall/k.work, 1)
		}
		slots[firstIterationSlot], slots[endIterationSlot] = int64(first), int64(first+count)
		if k.code == nil {
			k.interpret()
		} else {
			callMachineCode(k.code.entry, &k.frame[0])
		}
	}
	runtime.KeepAlive(k)
}
