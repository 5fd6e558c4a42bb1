package tape

import "sync"

// A taskPool recycles the tasks of a compilation, which are most of what it allocates.
type taskPool struct {
	tasks     []*task
	usedCount int
}

var taskPools = sync.Pool{New: func() any { return new(taskPool) }}

// newTask returns a task for v that is valid until [taskPool.release].
func (p *taskPool) newTask(v *Value, rank int) *task {
	const chunkLength = 32
	if p.usedCount == len(p.tasks) {
		chunk := make([]task, chunkLength)
		for i := range chunk {
			p.tasks = append(p.tasks, &chunk[i])
		}
	}
	t := p.tasks[p.usedCount]
	t.Value, t.rank = v, rank
	p.usedCount++
	return t
}

// release resets the tasks, so that they keep no batch alive, and returns p to taskPools.
func (p *taskPool) release() {
	for _, t := range p.tasks[:p.usedCount] {
		*t = task{inputs: t.inputs[:0], readers: t.readers[:0]}
	}
	p.usedCount = 0
	taskPools.Put(p)
}
