package table

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"example.com/settle.git/game"
)

func TestMatrixInRandomFormats(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	choose := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	for range 2000 {
		rows, columns := 2+rng.IntN(4), 2+rng.IntN(4)
		separator, end, quote, minus := choose(",", ";", "\t"), choose("\n", "\r\n"), choose("", `"`), choose("-", "−")
		mark, margin, trail := ".", choose("", separator), choose("", separator)
		if separator == ";" {
			mark = choose(".", ",")
		}
		header, labelColumn := rng.IntN(2), rng.IntN(2)
		file := choose("", "\ufeff") + choose("", "Title"+end+end)
		var expected []float64
		for row := -header; row < rows; row++ {
			var cells []string
			for column := -labelColumn; column < columns; column++ {
				text := fmt.Sprint("label ", row, column)
				if row >= 0 && column >= 0 {
					expected = append(expected, float64(rng.IntN(2_000_000)-1_000_000)/100)
					text = strings.NewReplacer(".", mark, "-", minus).Replace(fmt.Sprint(expected[len(expected)-1]))
				}
				cells = append(cells, quote+text+quote)
			}
			file += margin + strings.Join(cells, separator) + trail + end
		}
		assertReadResult(t, "t.csv", []byte(file), fmt.Sprint(expected), func(s *Sheet) (any, error) {
			m, err := s.ReadMatrix()
			if err != nil {
				return nil, err
			}
			return m.Values, nil
		})
	}
}

// FuzzSheet checks that every reader returns a result or an input error for any text.
func FuzzSheet(f *testing.F) {
	for _, seed := range []string{"T\n,,Bo\n,,L,R\nAnn,U,7,5\n,D,3,4", "a\\b;1;2\n1;0,5;1/3\n2;1.234;5%", "# a,b\n0,(1,2)\n1,\"3\"", "1 2\n3", ",0\n0,1\n1,2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		s, err := Parse("t.csv", []byte(file))
		failures := []error{err}
		if err == nil {
			_, asMatrix := s.ReadMatrix()
			_, asVector := readVectorValues(s)
			_, asColumns := s.ReadColumns()
			_, asEdges := s.ReadColumns("from", "to")
			failures = []error{asMatrix, asVector, asColumns, asEdges}
		}
		for _, err := range failures {
			if _, ok := errors.AsType[*game.InputError](err); err != nil && !ok {
				t.Errorf("%v is no input error", err)
			}
		}
	})
}

func BenchmarkMatrix(b *testing.B) {
	for _, shape := range [][2]int{{1000, 1000}, {1_000_000, 3}} {
		rng := rand.New(rand.NewPCG(5, 6))
		var file []byte
		for range shape[0] {
			for range shape[1] {
				file = append(strconv.AppendFloat(file, rng.NormFloat64(), 'g', -1, 64), ',')
			}
			file[len(file)-1] = '\n'
		}
		b.Run(fmt.Sprint(shape[0], "x", shape[1]), func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				s, err := Parse("t.csv", file)
				if err == nil {
					_, err = s.ReadMatrix()
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
