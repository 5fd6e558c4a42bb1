package gpmw

import (
	"encoding/json/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/learn/gp"
)

// Live agents of format 1 store their state under these names, so no rename may change them.
func TestStoredFieldNamesAreFormat1(t *testing.T) {
	expected := strings.Fields(`Anchors Centres Count Crowded Data Decisions Degree Dials Due Excesses Factor First Flat
		Gain Inputs Inverse Kernel Length Level Lower Mean Memory Noise Offset Options Origin Parts Payoff Points Posterior
		Precision Record Room Scatter Shrunk Size Smoothness Stride Stuck Tallies Tolerance Type Variance Varied Visits
		Weights Widths`)
	model, err := gp.New(gp.Options{Inputs: 1})
	if err != nil {
		t.Fatal(err)
	}
	if err := model.AddObservations([]float64{0, 1}, 2, 3); err != nil {
		t.Fatal(err)
	}
	saved, err := json.Marshal(playerState{PayoffModel: model})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, match := range regexp.MustCompile(`"(\w+)":`).FindAllSubmatch(saved, -1) {
		names = append(names, string(match[1]))
	}
	if actual := slices.Compact(slices.Sorted(slices.Values(names))); !slices.Equal(actual, expected) {
		t.Errorf("the stored names are %v, expected %v", actual, expected)
	}
}
