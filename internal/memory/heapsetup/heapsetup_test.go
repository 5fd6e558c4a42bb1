package heapsetup

import (
	"testing"
)

func TestCollectionGoalIsTheDefaultOnceTheHeapIsLarge(t *testing.T) {
	for liveBytes, expected := range map[uint64]int{0: 800, 1 << 20: 800, 8 << 20: 300, 16 << 20: 100, 1 << 40: 100} {
		if actual := computeGCPercent(liveBytes); actual != expected {
			t.Errorf("%d live bytes give %d%%, expected %d%%", liveBytes, actual, expected)
		}
	}
}
