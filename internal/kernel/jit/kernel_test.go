package jit

import (
	"cmp"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"testing"
)

func TestRefusedExecutableMemoryGivesTheSameResults(t *testing.T) {
	t.Cleanup(func() { mapCode = mapExecutable })
	mapCode = func([]byte) ([]byte, error) { return nil, os.ErrPermission }
	for _, target := range ListEagerTargets() {
		if kernel := assertMatchesInterpreter(t, target, 1); kernel.code != nil {
			t.Errorf("%s: the kernel has machine code", target.Name)
		}
	}
}

func TestOperationsOnSpecialValuesMatchTheInterpreter(t *testing.T) {
	var arguments [3][]float64
	for i := range len(specialValues) * len(specialValues) * len(specialValues) {
		for k := range arguments {
			arguments[k], i = append(arguments[k], specialValues[i%len(specialValues)]), i/len(specialValues)
		}
	}
	count := len(arguments[0]) / MaxLanes * MaxLanes
	for op := range opAnd {
		var expected []float64
		for _, target := range ListEagerTargets() {
			actual := make([]float64, count)
			Build(target, func(b *Builder, i Position) {
				arity := cmp.Or(map[opcode]int{opSqrt: 1, opFloor: 1, opMulAdd: 3}[op], 2)
				var args []Value
				for _, argument := range arguments[:arity] {
					args = append(args, b.Load(b.Offset(b.Buffer(argument), i, b.Lanes()), 1))
				}
				b.Store(b.Offset(b.Buffer(actual), i, b.Lanes()), recordOp(op, 0, args...), 1)
			}).Run(0, count/target.Lanes)
			if expected == nil {
				expected = actual
			}
			for i, x := range actual {
				if !isSameNumber(x, expected[i]) {
					t.Fatalf("%s: opcode %d of %v, %v and %v is %v, expected %v", target.Name, op, arguments[0][i], arguments[1][i], arguments[2][i], x, expected[i])
				}
			}
		}
	}
}

func TestALoadSeesAnOverlappingStore(t *testing.T) {
	for _, target := range ListEagerTargets() {
		data, actual := make([]float64, 2*MaxLanes), make([]float64, target.Lanes)
		Build(target, func(b *Builder, _ Position) {
			b.Store(b.Buffer(data), Constant(1), 1)
			b.StoreUniform(b.Buffer(data).Plus(1), Constant(2))
			b.Store(b.Buffer(actual), b.Load(b.Buffer(data), 1), 1)
		}).Run(0, 1)
		expected := slices.Repeat([]float64{1}, target.Lanes)
		if expected[1] = 2; !slices.Equal(actual, expected) {
			t.Errorf("%s: got %v, expected %v", target.Name, actual, expected)
		}
	}
}

// The runtime receives signals inside code that it does not know, and unmaps the code of unreachable kernels.
func TestKernelsRunUnderProfilingAndGarbageCollection(t *testing.T) {
	const iterationCount = 400_000
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for _, target := range ListEagerTargets()[1:] {
				sums := make([]float64, MaxLanes)
				kernel := Build(target, func(b *Builder, _ Position) {
					b.Store(b.Buffer(sums), b.Load(b.Buffer(sums), 1).Add(Constant(1)), 1)
				})
				for range 4 {
					kernel.Run(0, iterationCount)
					runtime.GC()
				}
				if denormal := math.SmallestNonzeroFloat64 * sums[0]; sums[0] != 4*iterationCount || math.Float64bits(denormal) == 0 {
					t.Errorf("%s: the sum is %v, expected %d; a denormal product in Go is %v, expected above 0", target.Name, sums[0], 4*iterationCount, denormal)
				}
			}
		})
	}
	group.Wait()
}
