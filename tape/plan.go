package tape

import (
	"slices"

	"example.com/settle.git/internal/memory"
)

// A group is a run of elementwise tasks of one size, which share a loop over the components, or any other task alone.
type group struct {
	tasks []*task
	stage *stage
}

// A stage is the groups of one loop over a crowd's players, or groups that belong to no crowd.
type stage struct {
	crowd  *Crowd
	groups []*group
	step   int
}

// A step is one kernel of a round, or one task in Go. The stage of a crowd of several tiles is a kernel by itself.
type step []*stage

func (s *stage) runsInGo() bool { return s.groups[0].tasks[0].runsInGo() }
func (s *stage) isTiled() bool  { return s.crowd != nil && s.crowd.tileCount() > 1 }

// storage is how long a value is kept after it is computed.
type storage uint8

const (
	inRegisters storage = iota // for one iteration of its group's loop
	inStage                    // for one iteration of the loop over the players
	inKernel                   // for one tile, or one column of replicates
	inMemory                   // whole, in the layout of an [Array]
)

// planSteps fuses tasks, given by rank, into loops, and assigns their storage.
func planSteps(tasks []*task) (steps []step) {
	var stages []*stage
	getCrowdID := func(t *task) int {
		if t.stageCrowd == nil {
			return 0
		}
		return t.stageCrowd.id
	}
	for i, run := range sortIntoLoops(tasks, 1, getCrowdID) {
		stages = append(stages, planStages(run, i+2)...)
	}
	isAlone := func(s *stage) bool { return s.runsInGo() || s.isTiled() }
	for i, run := range splitRuns(stages, func(a, b *stage) bool { return !isAlone(a) && !isAlone(b) }) {
		for _, s := range run {
			s.step = i
		}
		steps = append(steps, run)
	}
	assignStorage(steps)
	return steps
}

// planStages groups the tasks of one loop over players into a stage. Without such a loop, each group is a stage.
func planStages(tasks []*task, pass int) (stages []*stage) {
	getLoopSize := func(t *task) int {
		if t.isFusible() && t.Size > 1 {
			return t.Size
		}
		return 0
	}
	for _, run := range sortIntoLoops(tasks, pass, getLoopSize) {
		run = slices.DeleteFunc(run, func(t *task) bool { return t.isLeaf })
		for _, fused := range splitRuns(run, func(a, b *task) bool { return a.isFusible() && b.isFusible() }) {
			if crowd := fused[0].stageCrowd; crowd == nil || stages == nil {
				stages = append(stages, &stage{crowd: crowd})
			}
			g := &group{tasks: fused, stage: stages[len(stages)-1]}
			g.stage.groups = append(g.stage.groups, g)
			for _, t := range fused {
				t.group = g
			}
		}
	}
	return stages
}

// isFusible reports whether each entry of the task depends only on the same entry of its inputs.
func (t *task) isFusible() bool { return t.kind == elementwise || t.kind == lookup }

// assignStorage gives each task the narrowest storage that reaches its readers. It reuses the memory of dead values.
func assignStorage(steps []step) {
	freeByLength, freedByStep := map[int][][]float64{}, make([][][]float64, len(steps))
	for i, stages := range steps {
		for t := range iterateTasks(stages...) {
			var lastStep int
			if t.storage, lastStep = t.findStorage(); t.storage != inMemory || t.isStore || t.kind == call {
				continue
			}
			length := t.bufferLength()
			if free := freeByLength[length]; len(free) > 0 {
				t.memory, freeByLength[length] = free[len(free)-1], free[:len(free)-1]
			} else {
				t.memory = memory.MakeFloats(length)
			}
			freedByStep[lastStep] = append(freedByStep[lastStep], t.memory)
		}
		for _, data := range freedByStep[i] {
			freeByLength[len(data)] = append(freeByLength[len(data)], data)
		}
	}
}

// findStorage returns the storage that reaches the task's readers, and the last step that has one.
func (t *task) findStorage() (needed storage, lastStep int) {
	// maxTemporarySize bounds a kernel's frame. Only a batch of one replicate has longer vectors.
	const maxTemporarySize = 1 << 14
	own := t.group.stage
	if t.isStore || t.kind == call {
		return inMemory, own.step
	}
	for _, reader := range t.readers {
		other := reader.group.stage
		switch lastStep = max(lastStep, other.step); {
		case other.step != own.step:
			needed = inMemory
		case other != own || reader.kind == overTile:
			needed = max(needed, inKernel)
		case reader.group != t.group:
			needed = max(needed, inStage)
		}
	}
	if needed != inRegisters && t.Size > maxTemporarySize {
		needed = inMemory
	}
	return needed, lastStep
}

func iterateTasks(stages ...*stage) func(yield func(*task) bool) {
	return func(yield func(*task) bool) {
		for _, s := range stages {
			for _, g := range s.groups {
				for _, t := range g.tasks {
					if !yield(t) {
						return
					}
				}
			}
		}
	}
}
