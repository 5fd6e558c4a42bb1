package tape

import (
	"slices"

	"example.com/settle.git/internal/memory"
)

// Program is a compiled recording.
type Program struct {
	batch       *Batch
	compile     func() *Program // nil once it has been called, before the first run
	steps       []runner
	isOneKernel bool // which then loops over the rounds itself
	roundTable  *roundTable
	// prologue initialises the reductions that each round computes for the next; see [schedule.carryReductionAcrossRounds].
	prologue *Program
	// getWithinPeriod returns the variant for the rounds that end no period. It is nil if there is no difference.
	getWithinPeriod func() *Program
}

// BeginRecording starts a new recording, in which no variable has been set.
func (b *Batch) BeginRecording() {
	for _, v := range b.assignedVars {
		v.current = v.start
	}
	b.assignedVars, b.effects = b.assignedVars[:0], nil
}

// Compile returns the program of what was recorded since [Batch.BeginRecording]. The recording may continue, for a
// longer program. Code is generated when the program first runs.
func (b *Batch) Compile() *Program {
	var stores []store
	slices.SortFunc(b.assignedVars, func(v, w *Var) int { return v.start.id - w.start.id })
	b.assignedVars = slices.Compact(b.assignedVars)
	for _, v := range b.assignedVars {
		if v.current != v.start {
			stores = append(stores, store{v.start, v.current})
		}
	}
	effects := slices.Clone(b.effects)
	return &Program{batch: b, compile: func() *Program { return b.compileStores(stores, effects, dynamic) }}
}

// Record compiles what f records.
func (b *Batch) Record(f func()) *Program {
	b.BeginRecording()
	f()
	defer b.BeginRecording()
	return b.Compile()
}

// Run runs the program for count rounds, starting with round first. It returns the error of a call.
func (p *Program) Run(first, count int) error {
	p.runRounds(first, count)
	return p.batch.err
}

func (p *Program) runRounds(first, count int) {
	if p.compile != nil {
		*p = *p.compile()
	}
	if p.getWithinPeriod != nil {
		p.runPeriods(first, count)
	} else {
		p.runSteps(first, count)
	}
}

func (p *Program) runSteps(first, count int) {
	if p.prologue != nil {
		p.prologue.runRounds(first, 1)
	}
	for end := first + count; first < end && p.batch.err == nil; {
		cursor, rounds := 0, end-first
		if p.roundTable != nil {
			cursor = p.roundTable.seekRound(first)
			rounds = min(rounds, roundTableLength-cursor)
		}
		if !p.isOneKernel {
			p.batch.currentRound, rounds = first, 1
		}
		for _, run := range p.steps {
			run(cursor, rounds)
		}
		first += rounds
	}
}

// runStoresOnce runs stores in every replicate, whichever are selected.
func (b *Batch) runStoresOnce(stores []store, maxVariability variability) {
	selection := b.isColumnSelected
	b.isColumnSelected = nil
	b.compileStores(stores, nil, maxVariability).runRounds(1, 1)
	b.isColumnSelected = selection
}

// foldConstants computes constants and turns them into leaves.
func (b *Batch) foldConstants(constants []*Value) {
	var stores []store
	for _, v := range constants {
		if v.kind != literal && v.kind != stored {
			destination := b.appendValue(Value{kind: stored, Shape: v.Shape, layout: v.layout})
			destination.data = memory.MakeFloats(v.bufferLength())
			stores = append(stores, store{destination, v})
		}
	}
	if stores == nil {
		return
	}
	b.runStoresOnce(stores, constant)
	for _, s := range stores {
		s.value.kind, s.value.data, s.value.args = stored, s.destination.data, nil
	}
}
