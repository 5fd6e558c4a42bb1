package jit

import (
	"cmp"
	"slices"
)

// A layout gives the parts of a kernel's frame their positions, in lanes: the slots, the constants and the temporaries.
type layout struct {
	offsets []int32 // by buffer; zero for an external one
	length  int
}

// cacheLineLanes aligns the parts of the frame.
const cacheLineLanes = 8

func roundUpToCacheLine(lanes int) int { return (lanes + cacheLineLanes - 1) &^ (cacheLineLanes - 1) }

// removeDeadCode removes the stores to temporaries that are never loaded, and the instructions without a reader.
// It returns the position of each value's last use.
func removeDeadCode(instructions []instruction, buffers []buffer) (lastUses []valueID) {
	isRead := make([]bool, len(buffers))
	for id, info := range buffers {
		isRead[id] = id < reservedBufferCount || info.pointer != frameSlot
	}
	for i := range instructions {
		if in := &instructions[i]; in.op.accessesMemory() && !in.op.isStore() {
			isRead[in.buffer()] = true
		}
	}
	lastUses = make([]valueID, len(instructions))
	for i := len(instructions) - 1; i > 0; i-- {
		in := &instructions[i]
		if in.op.hasResult() && lastUses[i] == 0 || in.op.isStore() && !isRead[in.buffer()] {
			*in = instruction{op: opRemoved}
		}
		for _, arg := range in.args {
			lastUses[arg] = max(lastUses[arg], valueID(i))
		}
	}
	return lastUses
}

// An interval is a range of instructions, with both ends included.
type interval struct{ first, last valueID }

// findLiveIntervals returns the instructions during which each buffer must keep its contents. A load lasts until
// its last use, since it may be repeated until then.
func findLiveIntervals(instructions []instruction, lastUses []valueID, bufferCount int) []interval {
	intervals := make([]interval, bufferCount)
	var openLoops []valueID
	var accessed []int32 // the buffers that the open loops have accessed
	var accessedBefore []int
	for i := range instructions {
		switch in, id := &instructions[i], valueID(i); {
		case in.op == opBeginLoop:
			openLoops, accessedBefore = append(openLoops, id), append(accessedBefore, len(accessed))
		case in.op == opEndLoop:
			depth := len(openLoops) - 1
			for _, buffer := range accessed[accessedBefore[depth]:] {
				// What was stored before the loop is needed in every iteration.
				if intervals[buffer].first < openLoops[depth] {
					intervals[buffer].last = id
				}
			}
			openLoops, accessedBefore = openLoops[:depth], accessedBefore[:depth]
		case in.op.accessesMemory():
			live := &intervals[in.buffer()]
			if live.first == 0 {
				live.first = id
			}
			live.last, accessed = max(live.last, id, lastUses[i]), append(accessed, in.buffer())
		}
	}
	extendOverDefiningLoops(instructions, intervals)
	return intervals
}

// extendOverDefiningLoops starts the interval of a buffer that outlives a loop with that loop, whose iterations
// may each store a part of it.
func extendOverDefiningLoops(instructions []instruction, intervals []interval) {
	var openLoops []interval
	for i := len(instructions) - 1; i > 0; i-- {
		if instructions[i].op == opEndLoop {
			openLoops = append(openLoops, interval{instructions[i].loopStart(), valueID(i)})
		}
		if in := &instructions[i]; in.op == opBeginLoop {
			openLoops = openLoops[:len(openLoops)-1]
		} else if in.op.accessesMemory() && intervals[in.buffer()].first == valueID(i) {
			live := &intervals[in.buffer()]
			for _, loop := range openLoops {
				if loop.last < live.last {
					live.first = min(live.first, loop.first)
				}
			}
		}
	}
}

// newLayout lets temporaries of equal length share memory where their live intervals are disjoint.
func newLayout(instructions []instruction, lastUses []valueID, buffers []buffer) layout {
	intervals := findLiveIntervals(instructions, lastUses, len(buffers))
	l := layout{offsets: make([]int32, len(buffers))}
	var temporaries []int
	for id, info := range buffers {
		if id < reservedBufferCount {
			l.offsets[id], l.length = int32(l.length), l.length+roundUpToCacheLine(int(info.length))
		} else if info.pointer == frameSlot && intervals[id].first != 0 {
			temporaries = append(temporaries, id)
		}
	}
	byEnd := slices.SortedFunc(slices.Values(temporaries), func(a, b int) int { return cmp.Compare(intervals[a].last, intervals[b].last) })
	slices.SortFunc(temporaries, func(a, b int) int { return cmp.Compare(intervals[a].first, intervals[b].first) })
	freeByLength := map[int32][]int32{}
	for _, id := range temporaries {
		for ; intervals[byEnd[0]].last < intervals[id].first; byEnd = byEnd[1:] {
			length := buffers[byEnd[0]].length
			freeByLength[length] = append(freeByLength[length], l.offsets[byEnd[0]])
		}
		length := buffers[id].length
		if free := freeByLength[length]; len(free) > 0 {
			l.offsets[id], freeByLength[length] = free[len(free)-1], free[:len(free)-1]
		} else {
			l.offsets[id], l.length = int32(l.length), l.length+roundUpToCacheLine(int(length))
		}
	}
	return l
}
