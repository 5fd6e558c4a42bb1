package exact

import (
	"math/big"
	"slices"
)

var one = big.NewInt(1)

// scaleToIntegers returns the smallest positive multiple of vector that has integer entries.
func scaleToIntegers(vector []*big.Rat) []*big.Int {
	unit, multiple, common := new(big.Int), big.NewInt(1), new(big.Int)
	for _, x := range vector {
		unit.GCD(nil, nil, unit, x.Num())
		multiple.Mul(multiple, common.Quo(x.Denom(), common.GCD(nil, nil, multiple, x.Denom())))
	}
	integers := make([]*big.Int, len(vector))
	for i, x := range vector {
		if integers[i] = new(big.Int); x.Sign() != 0 {
			integers[i].Mul(integers[i].Quo(multiple, x.Denom()), common.Quo(x.Num(), unit))
		}
	}
	return integers
}

func subtractMinimum(vector []*big.Rat) {
	minimum := new(big.Rat).Set(slices.MinFunc(vector, (*big.Rat).Cmp))
	for _, x := range vector {
		x.Sub(x, minimum)
	}
}

// newLabelRange returns n consecutive labels from first.
func newLabelRange(first, n int) []int {
	labels := make([]int, n)
	for i := range labels {
		labels[i] = first + i
	}
	return labels
}
