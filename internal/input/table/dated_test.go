package table

import (
	"slices"
	"strings"
	"testing"
)

func readVector(text string) ([]float64, error) {
	s, err := Parse("t.csv", []byte(text))
	if err != nil {
		return nil, err
	}
	m, err := s.ReadRecords(ByCounting)
	if err != nil {
		return nil, err
	}
	return m.Values, nil
}

func TestDatesLabelRowsInEveryFormat(t *testing.T) {
	for _, layout := range []string{"2026-01-1D", "1D/01/2026", "1/1D/26", "1D.01.2026"} {
		actual, err := readVector("date,lost\n" + strings.Replace(layout, "D", "3", 1) + ",0\n" + strings.Replace(layout, "D", "4", 1) + ",1\n")
		if err != nil || !slices.Equal(actual, []float64{0, 1}) {
			t.Errorf("%s: %v, %v", layout, actual, err)
		}
	}
}

func TestALabelledFirstRowWithoutItsNumberIsNoHeader(t *testing.T) {
	for _, text := range []string{"date,x\n2026-01-13,\n2026-01-14,1\n", "date,x\n2026-01-13,about 0\n2026-01-14,1\n", "name,x\nann,n/a\nbo,1\n"} {
		if actual, err := readVector(text); err == nil || !strings.Contains(err.Error(), "t.csv:2") {
			t.Errorf("%q: %v, %v", text, actual, err)
		}
	}
}
