// Package field evaluates a game at single profiles, for solvers and checks written in plain Go.
package field

import (
	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Field is the expected game of one round, in the first replicate.
//
// Its vectors hold the actions, by group, then component, then player, and after them a price for each
// shared constraint. Prices are players too: they rise with the excess, and are never negative.
type Field struct {
	Groups      []game.Group
	Arena       game.Arena
	Constraints []string
	ActionCount int // the number of entries that are actions
	// Centre is well inside the sets, Low and High bound them, and Width is their extent. All four are 0 for
	// prices.
	Centre, Low, High, Width []float64
	// Err is the first error that the game returned. Results computed after it are invalid.
	Err error

	batch         *tape.Batch
	round         int
	groupOffsets  []int // each group's first entry
	in, direction register
	out           register
	payoffs       []*tape.Var
	sample        *tape.Var
	sampleCount   int
	programs      map[string]*tape.Program
}

// A register holds a vector on the tape: a variable for each group, and one for any prices.
type register []*tape.Var

// Open opens a game. Close the field when done.
func Open(g game.Game, seed uint64, round, threads int) (*Field, error) {
	b := tape.NewBatch(tape.Options{Seed: seed, Replicates: 1, Threads: threads})
	arena, err := g.Open(b)
	if err != nil {
		b.Close()
		return nil, err
	}
	zero := b.Number(0)
	f := &Field{Groups: g.Groups(), Arena: arena, batch: b, round: round, sample: b.Var(1, zero), sampleCount: 1, programs: map[string]*tape.Program{}}
	if constrained, ok := arena.(game.Constrained); ok {
		f.Constraints = constrained.Constraints()
	}
	if sampler, ok := arena.(game.ExpectationSampler); ok {
		f.sampleCount = sampler.SampleCount()
	}
	for _, set := range arena.Sets() {
		f.groupOffsets, f.ActionCount = append(f.groupOffsets, f.ActionCount), f.ActionCount+set.Size()*set.Crowd.PlayerCount()
		f.payoffs = append(f.payoffs, set.Crowd.Var(1, zero))
	}
	f.in, f.direction, f.out = f.newRegister(), f.newRegister(), f.newRegister()
	constant := func(name string, selectValues func(*space.Set) *tape.Value) []float64 {
		return f.applyToSets(name, f.NewVector(), func(_ int, set *space.Set) *tape.Value { return selectValues(set) }, func() *tape.Value { return zero })
	}
	f.Centre, f.Width = constant("centre", (*space.Set).Centre), constant("width", (*space.Set).Width)
	f.Low = constant("low", func(s *space.Set) *tape.Value { low, _ := s.Bounds(); return low })
	f.High = constant("high", func(s *space.Set) *tape.Value { _, high := s.Bounds(); return high })
	return f, nil
}

// Close stops the field's threads.
func (f *Field) Close() { f.batch.Close() }

// SetRound makes later evaluations those of the game of round.
func (f *Field) SetRound(round int) { f.round = round }

// NewVector returns a vector of zeros.
func (f *Field) NewVector() []float64 { return make([]float64, f.ActionCount+len(f.Constraints)) }

// EvaluationCost estimates the number of values that an evaluation processes.
func (f *Field) EvaluationCost() int { return (f.ActionCount + 32) * f.sampleCount }

// IsSampled reports whether expectations are estimates.
func (f *Field) IsSampled() bool { return f.sampleCount > 1 }

// StopSampling makes evaluations use one sample. The caller's later profiles must make the game
// deterministic.
func (f *Field) StopSampling() {
	f.sampleCount = 1
	clear(f.programs)
}

func (f *Field) newRegister() (r register) {
	for _, set := range f.Arena.Sets() {
		r = append(r, set.Var(f.batch.Number(0)))
	}
	if len(f.Constraints) > 0 {
		r = append(r, f.batch.Var(len(f.Constraints), f.batch.Number(0)))
	}
	return r
}

func (r register) loadVector(v []float64) {
	for _, part := range r {
		part.Edit(func(a tape.Array) {
			if a.Stride == a.Players {
				v = v[copy(a.Data[:a.Size*a.Players], v):]
				return
			}
			for k := range a.Size {
				v = v[copy(a.Data[k*a.Stride:][:a.Players], v):]
			}
		})
	}
}

func (r register) storeVector(dst []float64) []float64 {
	rest := dst
	for _, part := range r {
		a := part.Array()
		if a.Stride == a.Players {
			rest = rest[copy(rest, a.Data[:a.Size*a.Players]):]
			continue
		}
		for k := range a.Size {
			rest = rest[copy(rest, a.Data[k*a.Stride:][:a.Players]):]
		}
	}
	return dst
}

// runProgram runs the program with the given name, which it records on first use.
func (f *Field) runProgram(name string, record func()) {
	if f.programs[name] == nil {
		f.programs[name] = f.batch.Record(record)
	}
	if f.Err == nil {
		f.Err = f.programs[name].Run(f.round, 1)
	}
}

func (f *Field) applyToSets(name string, dst []float64, actions func(int, *space.Set) *tape.Value, prices func() *tape.Value) []float64 {
	f.runProgram(name, func() {
		for i, set := range f.Arena.Sets() {
			f.out[i].Set(actions(i, set))
		}
		if len(f.Constraints) > 0 {
			f.out[len(f.Groups)].Set(prices())
		}
	})
	return f.out.storeVector(dst)
}

func (f *Field) recordPrices() *tape.Value { return f.in[len(f.Groups)].Get() }

// LoadProfile loads z, and returns its actions on the tape. They change with the next call of any method.
func (f *Field) LoadProfile(z []float64) game.Profile {
	f.in.loadVector(z)
	return f.recordProfile()
}

func (f *Field) recordProfile() (profile game.Profile) {
	for i := range f.Groups {
		profile = append(profile, f.in[i].Get())
	}
	return profile
}

// computeMeans sets means to the expectations of the values that selectValues takes from the replies.
func (f *Field) computeMeans(name string, means []*tape.Var, selectValues func([]game.Reply) []*tape.Value) {
	f.sample.Edit(func(a tape.Array) { a.Data[0] = 0 })
	f.runProgram(name, func() {
		zero, sample := f.batch.Number(0), f.sample.Get()
		if f.sampleCount == 1 {
			sample = zero
		}
		for i, v := range selectValues(game.RecordExpectedReplies(f.Arena, f.recordProfile(), sample)) {
			means[i].Set(tape.Where(sample, means[i].Get(), zero).Add(v.Times(1 / float64(f.sampleCount))))
		}
		if f.sampleCount > 1 {
			f.sample.Set(sample.Plus(1))
		}
	})
	for i, program := 1, f.programs[name]; i < f.sampleCount && f.Err == nil; i++ {
		f.Err = program.Run(f.round, 1)
	}
}

// ComputeGradient fills dst with each player's gradient, minus the price terms, and then the excesses.
func (f *Field) ComputeGradient(dst, z []float64) []float64 {
	f.in.loadVector(z)
	f.computeMeans("gradient", f.out, func(replies []game.Reply) (parts []*tape.Value) {
		for _, reply := range replies {
			parts = append(parts, reply.Gradient)
		}
		if len(f.Constraints) == 0 {
			return parts
		}
		constrained := f.Arena.(game.Constrained)
		for i, charge := range constrained.ChargeConstraintPrices(f.recordProfile(), f.recordPrices()) {
			parts[i] = parts[i].Sub(charge.Gradient)
		}
		return append(parts, constrained.ConstraintExcess(f.recordProfile()))
	})
	return f.out.storeVector(dst)
}

// ComputePayoffs returns each player's payoff.
func (f *Field) ComputePayoffs(z []float64) []float64 {
	f.in.loadVector(z)
	f.computeMeans("payoffs", f.payoffs, func(replies []game.Reply) (parts []*tape.Value) {
		for _, reply := range replies {
			parts = append(parts, reply.Payoff)
		}
		return parts
	})
	return f.readPlayerValues()
}

func (f *Field) readPlayerValues() []float64 {
	players, _ := game.CountPlayersAndEntries(f.Groups)
	return register(f.payoffs).storeVector(make([]float64, players))
}

// ComputeGains returns each player's maximum gain along gradient from z.
func (f *Field) ComputeGains(gradient, z []float64) []float64 {
	f.in.loadVector(z)
	f.direction.loadVector(gradient)
	f.runProgram("gains", func() {
		for i, set := range f.Arena.Sets() {
			f.payoffs[i].Set(set.MaxLinearGain(f.direction[i].Get(), f.in[i].Get()))
		}
	})
	return f.readPlayerValues()
}

// Project fills dst with the nearest point of the sets.
func (f *Field) Project(dst, point []float64) []float64 {
	f.in.loadVector(point)
	return f.applyToSets("project", dst,
		func(i int, set *space.Set) *tape.Value { return set.Nearest(f.in[i].Get()) },
		func() *tape.Value { return f.recordPrices().MaxScalar(0) })
}

// DifferentiateProjection fills dst with the derivative of the projection at point, along direction.
func (f *Field) DifferentiateProjection(dst, point, direction []float64) []float64 {
	f.in.loadVector(point)
	f.direction.loadVector(direction)
	return f.applyToSets("slope", dst,
		func(i int, set *space.Set) *tape.Value {
			return set.ProjectionDerivative(f.in[i].Get(), f.direction[i].Get())
		},
		func() *tape.Value { return f.recordPrices().Positive().Mul(f.direction[len(f.Groups)].Get()) })
}

// ProjectTangent fills dst with the part of v that stays in the sets' affine hulls.
func (f *Field) ProjectTangent(dst, v []float64) []float64 {
	f.in.loadVector(v)
	return f.applyToSets("tangent", dst, func(i int, set *space.Set) *tape.Value {
		return set.ProjectTangent(f.in[i].Get()).Mul(set.Width().Positive())
	}, f.recordPrices)
}

// SumStepGroups fills dst with the sums of v over the components that must share a step size.
func (f *Field) SumStepGroups(dst, v []float64) []float64 {
	f.in.loadVector(v)
	return f.applyToSets("pool", dst, func(i int, set *space.Set) *tape.Value { return set.SumCoupledComponents(f.in[i].Get()) }, f.recordPrices)
}

// SamplePoint returns a random point of the sets, with zero prices. It mixes four distributions, so that a
// few dozen points cover the corners, the faces, the diagonal and the interior.
func (f *Field) SamplePoint(key random.Key) []float64 {
	z, kind, common := f.NewVector(), key.For("kind")%4, key.For("common").Uniform()
	for i := range f.ActionCount {
		u := key.With(uint64(i)).Uniform()
		fraction := [...]float64{u, 3*u - 1, u * common * common * common, common + (u-0.5)/8}[kind]
		z[i] = f.Low[i] + fraction*(f.High[i]-f.Low[i])
	}
	return f.Project(z, z)
}
