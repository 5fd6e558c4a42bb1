package jit

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A program is the part of a kernel that does not depend on its addresses and constants. The batches of a run
// and the cells of a sweep record the same programs, and share them through a cache.
type program struct {
	target       *Target
	instructions []instruction
	lastUses     []valueID
	buffers      []buffer
	layout       layout

	interpretedWork atomic.Int64
	assembleOnce    sync.Once
	code            atomic.Pointer[machineCode] // nil before assembly, and if executable memory was refused
}

type machineCode struct {
	entry       *byte
	spillLength int // in lanes
}

type programKey struct {
	target                *Target
	instructions, buffers string
}

// maxCachedInstructions bounds the cache at about 40 MB. It is emptied when it is full.
const maxCachedInstructions = 1 << 19

var cache = struct {
	sync.Mutex
	programs         map[programKey]*program
	instructionCount int
}{programs: map[programKey]*program{}}

// viewAsString returns the bytes of items, which must not change while the string is in use.
func viewAsString[T instruction | buffer](items []T) string {
	return unsafe.String((*byte)(unsafe.Pointer(&items[0])), len(items)*int(unsafe.Sizeof(items[0]))) //nolint:gosec // neither type has pointers or padding
}

// getProgram returns the program that b has recorded.
func getProgram(b *Builder) *program {
	key := programKey{b.target, viewAsString(b.instructions), viewAsString(b.buffers)}
	cache.Lock()
	p := cache.programs[key]
	cache.Unlock()
	if p != nil {
		return p
	}
	p = &program{target: b.target, instructions: slices.Clone(b.instructions), buffers: slices.Clone(b.buffers)}
	p.lastUses = removeDeadCode(p.instructions, p.buffers)
	p.layout = newLayout(p.instructions, p.lastUses, p.buffers)

	cache.Lock()
	defer cache.Unlock()
	if cache.instructionCount += len(p.instructions); cache.instructionCount > maxCachedInstructions {
		clear(cache.programs)
		cache.instructionCount = len(p.instructions)
	}
	cache.programs[programKey{b.target, strings.Clone(key.instructions), strings.Clone(key.buffers)}] = p
	return p
}

// mapCode is replaced by the test of a refusal.
var mapCode = mapExecutable

// assembleIfWorthwhile counts work that is about to be done, and returns the machine code once interpreting
// all the work so far would take longer than assembly.
func (p *program) assembleIfWorthwhile(work int) *machineCode {
	// Assembling an instruction takes as long as interpreting six, and mapping the code as long as two thousand.
	const assemblyCost, mappingCost = 6, 2000
	if p.target.newEncoder == nil {
		return nil
	}
	if !p.target.isEager && p.interpretedWork.Add(int64(work)) < int64(assemblyCost*len(p.instructions)+mappingCost) {
		return nil
	}
	p.assembleOnce.Do(func() {
		bytes, spillLength := assemble(p)
		if mapped, err := mapCode(bytes); err == nil {
			code := &machineCode{&mapped[0], spillLength}
			runtime.AddCleanup(code, unmapExecutable, mapped)
			p.code.Store(code)
		}
	})
	return p.code.Load()
}
