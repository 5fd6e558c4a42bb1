package tape

import (
	"cmp"
	"slices"
	"sync"

	"example.com/settle.git/internal/kernel/jit"
	"example.com/settle.git/internal/kernel/lanewise"
)

// A store writes a value to a leaf's memory, once the round has read the leaf for the last time.
type store struct{ destination, value *Value }

// A task computes one value in one program, or stores one.
type task struct {
	*Value
	inputs, readers []*task
	// predecessors holds the inputs and, for a store, the readers of the old value.
	predecessors []*task
	rank         int    // greater than those of the predecessors
	stageCrowd   *Crowd // whose players the task loops over, or nil
	isLeaf       bool   // there is nothing to compute
	isStore      bool

	// See [sortIntoLoops].
	pass, phase, maxPhase, domain int

	// See [plan].
	group   *group
	memory  []float64 // in the layout of an [Array]; nil if the value stays within one kernel
	storage storage

	// These last while a kernel is recorded.
	register    jit.Value
	currentSlot jit.Offsets // of a ring
	temporary   jit.Address
	owner       *lowering // of temporary
}

// rankSpacing leaves room for a task that serves another, or stores it.
const rankSpacing = 4

// runsInGo reports whether the task lies between two kernels.
func (t *task) runsInGo() bool {
	return t.kind == call || t.kind == goFunction || t.kind == vectorMatrixProduct && t.matrix.isLong(t.batch)
}

func (t *task) addInput(input *task) {
	t.inputs, input.readers = append(t.inputs, input), append(input.readers, t)
	t.predecessors = t.inputs
}

type schedule struct {
	batch       *Batch
	variability variability // values of lower variability are computed separately
	tasks       []*task
	pool        *taskPool
	// isWithinPeriod selects the branch of [ChooseByPeriod], and isPeriodic says that one was met.
	isWithinPeriod, isPeriodic bool

	stores    []store
	visited   []*Value
	constants []*Value
	prologue  []store
}

func (b *Batch) compileStores(stores []store, effects []*Value, maxVariability variability) *Program {
	s := &schedule{batch: b, variability: maxVariability}
	p := s.compile(stores, effects)
	if s.isPeriodic {
		p.getWithinPeriod = sync.OnceValue(func() *Program {
			return (&schedule{batch: b, variability: maxVariability, isWithinPeriod: true}).compile(stores, effects)
		})
	}
	return p
}

func (s *schedule) compile(stores []store, effects []*Value) *Program {
	const typicalTaskCount = 32
	b := s.batch
	s.pool = taskPools.Get().(*taskPool)
	s.tasks, s.visited = make([]*task, 0, typicalTaskCount), make([]*Value, 0, typicalTaskCount)
	defer s.pool.release()
	for _, st := range stores {
		if s.selectPeriodic(st.value) == st.destination {
			continue
		}
		// Otherwise one store could overwrite what another has yet to read.
		if st.value.kind == stored && st.value.variability == dynamic {
			st.value = st.value.copyWithShape(st.value.Shape)
		}
		s.stores = append(s.stores, st)
	}
	for _, effect := range effects {
		s.buildTask(effect)
	}
	for i := 0; i < len(s.stores); i++ { //nolint:intrange // carried reductions add stores
		s.buildTask(s.stores[i].value)
	}
	for _, st := range s.stores {
		s.appendStore(st)
	}
	for _, v := range s.visited {
		v.task = nil
	}
	b.foldConstants(s.constants)
	slices.SortStableFunc(s.tasks, func(a, b *task) int { return a.rank - b.rank })
	p := newProgram(b, planSteps(s.tasks))
	if s.prologue != nil {
		p.prologue = b.compileStores(s.prologue, nil, dynamic)
	}
	return p
}

// carryReductionAcrossRounds saves a large crowd a pass over memory: a reduction of a variable is computed when the
// variable is assigned, and stored for the next round. It returns the leaf that stores it, or nil.
func (s *schedule) carryReductionAcrossRounds(sum *Value) *Value {
	if sum.kind != overPlayers || sum.args[0].crowd.tileCount() == 1 {
		return nil
	}
	i := slices.IndexFunc(s.stores, func(st store) bool { return st.destination == sum.args[0] })
	if i < 0 {
		return nil
	}
	accumulator := s.batch.newLeaf(sum.Shape, dynamic)
	s.prologue = append(s.prologue, store{accumulator, sum})
	s.stores = append(s.stores, store{accumulator, sum.args[0].crowd.reducePlayers(sum.op, s.stores[i].value)})
	return accumulator
}

func (s *schedule) buildTask(v *Value) *task {
	if v.task != nil {
		return v.task
	}
	s.visited = append(s.visited, v)
	if accumulator := s.carryReductionAcrossRounds(v); accumulator != nil {
		v.task = s.buildTask(accumulator)
		return v.task
	}
	t := s.pool.newTask(s.specialize(v), rankSpacing*v.id)
	v.task, t.isLeaf = t, true
	switch v = t.Value; {
	case v.variability == constant && s.variability != constant:
		s.constants = append(s.constants, v)
	case v.kind != literal && v.kind != stored && v.variability != roundDependent:
		t.isLeaf = v.kind == output
		for _, arg := range v.args {
			t.addInput(s.adaptInput(t, s.buildTask(arg)))
		}
		if !t.isLeaf && !t.runsInGo() && v.kind != neighbourSum {
			t.stageCrowd = v.crowd
		}
		s.tasks = append(s.tasks, t)
	}
	return t
}

// adaptInput returns input, or a new task that gives it the form that reader needs.
func (s *schedule) adaptInput(reader, input *task) *task {
	var adapter *task
	switch {
	case reader.kind == overPlayers && input.crowd.tileCount() > 1:
		adapter = s.pool.newTask(&Value{batch: s.batch, kind: overTile, op: reader.op, Size: input.Size * input.crowd.tileCount(), variability: dynamic}, reader.rank-1)
		adapter.stageCrowd = input.crowd
	case reader.runsInGo() && input.variability == roundDependent:
		adapter = s.pool.newTask(s.newCopy(scalar), reader.rank-1)
	default:
		return input
	}
	adapter.addInput(input)
	s.tasks = append(s.tasks, adapter)
	return adapter
}

func (s *schedule) newCopy(shape Shape) *Value {
	return &Value{batch: s.batch, kind: elementwise, op: lanewise.Copy, Shape: shape, variability: dynamic}
}

// appendStore adds the task of a store, which follows every reader of the old value.
func (s *schedule) appendStore(st store) {
	t := s.pool.newTask(s.newCopy(st.destination.Shape), 0)
	t.stageCrowd, t.isStore, t.memory = st.destination.crowd, true, st.destination.data
	t.addInput(st.value.task)
	if old := st.destination.task; old != nil {
		t.predecessors = slices.Concat(t.inputs, old.readers)
	}
	for _, predecessor := range t.predecessors {
		t.rank = max(t.rank, predecessor.rank+1)
	}
	s.tasks = append(s.tasks, t)
}

// sortIntoLoops orders tasks, given by rank, so that those of one loop are adjacent. It returns the runs of tasks
// that share a loop, or have none. getDomain identifies what a task loops over, and is zero for nothing.
//
// Tasks without a loop run in the even phases, as early as they can. The others run in the odd phases, as late as
// they can without a further phase, so that few values pass from one loop to another. Calls keep their order.
// pass differs from that of every earlier call with any of the tasks' predecessors.
func sortIntoLoops(tasks []*task, pass int, getDomain func(*task) int) (runs [][]*task) {
	moveEarliest := func(t *task, phase int) {
		for _, predecessor := range t.predecessors {
			if predecessor.pass == pass {
				phase = max(phase, predecessor.phase)
			}
		}
		if t.phase = phase; (phase%2 == 1) != (t.domain != 0) {
			t.phase++
		}
	}
	lastPhases, callPhase := map[int]int{}, 0
	for _, t := range tasks {
		if t.pass, t.domain = pass, getDomain(t); t.kind == call {
			moveEarliest(t, callPhase)
			callPhase = t.phase
		} else {
			moveEarliest(t, 0)
		}
		lastPhases[t.domain] = max(lastPhases[t.domain], t.phase)
	}
	for _, t := range tasks {
		t.maxPhase = lastPhases[t.domain]
	}
	for _, t := range slices.Backward(tasks) {
		if t.domain != 0 {
			t.phase = t.maxPhase
		}
		for _, predecessor := range t.predecessors {
			predecessor.maxPhase = min(predecessor.maxPhase, t.phase-1+t.phase%2)
		}
	}
	for _, t := range tasks {
		if t.isStore {
			moveEarliest(t, 0)
		}
	}
	compare := func(a, b *task) int { return cmp.Or(a.phase-b.phase, a.domain-b.domain) }
	slices.SortStableFunc(tasks, compare)
	return splitRuns(tasks, func(a, b *task) bool { return compare(a, b) == 0 })
}

// splitRuns splits items between the neighbours that do not belong together.
func splitRuns[T any](items []T, belongTogether func(a, b T) bool) (runs [][]T) {
	for start, end := 0, 1; start < len(items); end++ {
		if end == len(items) || !belongTogether(items[end-1], items[end]) {
			runs, start = append(runs, items[start:end]), end
		}
	}
	return runs
}
