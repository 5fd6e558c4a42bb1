package tape

// CheckpointState is the state that a batch keeps between rounds.
type CheckpointState struct {
	// Signature differs between recordings whose buffers are incompatible.
	Signature uint64
	// Buffers aliases the memory of the variables and of the outputs of calls.
	Buffers [][]float64
	// Objects holds the pointers given to [Batch.Remember].
	Objects []any
	// IsComplete is false if a [Batch.Call] may have state that is not listed here.
	IsComplete bool
}

// CheckpointState returns the state of what has been recorded so far.
func (b *Batch) CheckpointState() CheckpointState {
	m := CheckpointState{Signature: b.signature, Objects: b.stateObjects, IsComplete: !b.hasOpaqueState}
	for _, v := range b.vars {
		m.Buffers = append(m.Buffers, v.start.data)
	}
	m.Buffers = append(m.Buffers, b.outputs...)
	return m
}

// Remember adds the object at pointer to the batch's [CheckpointState]. Only exported fields are stored.
func (b *Batch) Remember(pointer any) { b.stateObjects = append(b.stateObjects, pointer) }

// updateSignature hashes a recorded value into the signature.
func (b *Batch) updateSignature(v *Value) {
	const prime = 0x100000001b3
	b.signature = (b.signature ^ uint64(v.kind) ^ uint64(v.op)<<8 ^ uint64(v.Size)<<24) * prime
	for _, arg := range v.args {
		b.signature = (b.signature ^ uint64(arg.id)) * prime
	}
}
