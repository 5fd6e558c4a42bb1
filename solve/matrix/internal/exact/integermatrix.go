package exact

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"example.com/settle.git/internal/memory"
)

// An integerMatrix stores integers in row-major order, followed by their common denominator. It uses int64 while
// all of them fit.
type integerMatrix struct {
	rows, columns int
	usesBigInts   bool
	int64s        []int64   // unless usesBigInts
	bigInts       []big.Int // if usesBigInts
	left, right   big.Int   // scratch
}

// newIntegerMatrix returns a matrix with the denominator 1.
func newIntegerMatrix(rows, columns int, entry func(i, j int) *big.Int) integerMatrix {
	m := integerMatrix{rows: rows, columns: columns, int64s: slices.Repeat([]int64{1}, rows*columns+1)}
	for i := range rows {
		for j := range columns {
			m.setCell(m.cellIndex(i, j), entry(i, j))
		}
	}
	return m
}

func (m *integerMatrix) cellIndex(i, j int) int { return i*m.columns + j }
func (m *integerMatrix) denominatorIndex() int  { return m.rows * m.columns }

func (m *integerMatrix) getCell(cell int) *big.Int {
	if m.usesBigInts {
		return new(big.Int).Set(&m.bigInts[cell])
	}
	return big.NewInt(m.int64s[cell])
}

func (m *integerMatrix) setCell(cell int, x *big.Int) {
	if !m.usesBigInts && fitsInt64(x) {
		m.int64s[cell] = x.Int64()
		return
	}
	m.convertToBigInts()
	m.bigInts[cell].Set(x)
}

// fitsInt64 excludes math.MinInt64, which cannot be negated.
func fitsInt64(x *big.Int) bool { return x.BitLen() < 64 }

func (m *integerMatrix) convertToBigInts() {
	if m.usesBigInts {
		return
	}
	m.usesBigInts, m.bigInts = true, memory.ResizeBuffer(m.bigInts, len(m.int64s))
	for cell, x := range m.int64s {
		m.bigInts[cell].SetInt64(x)
	}
}

func (m *integerMatrix) tryConvertToInt64() {
	for cell := range m.bigInts {
		if !fitsInt64(&m.bigInts[cell]) {
			return
		}
		m.int64s[cell] = m.bigInts[cell].Int64()
	}
	m.usesBigInts = false
}

func (m *integerMatrix) cellSign(cell int) int {
	if m.usesBigInts {
		return m.bigInts[cell].Sign()
	}
	return cmp.Compare(m.int64s[cell], 0)
}

// compareProducts returns the sign of a·b − c·d, for the numbers in four cells.
func (m *integerMatrix) compareProducts(a, b, c, d int) int {
	if m.usesBigInts {
		return m.left.Mul(&m.bigInts[a], &m.bigInts[b]).Cmp(m.right.Mul(&m.bigInts[c], &m.bigInts[d]))
	}
	difference := multiplyWide(m.int64s[a], m.int64s[b]).sub(multiplyWide(m.int64s[c], m.int64s[d]))
	if difference.high != 0 {
		return cmp.Compare(difference.high, 0)
	}
	return cmp.Compare(difference.low, 0)
}

// pivotFrom sets m to the matrix from after a pivot on the positive entry at row and column. This is Bareiss's
// rule: every entry stays a minor of the initial matrix, so each division is exact.
func (m *integerMatrix) pivotFrom(from *integerMatrix, row, column int) {
	m.rows, m.columns, m.int64s = from.rows, from.columns, memory.ResizeBuffer(m.int64s, len(from.int64s))
	if m.usesBigInts = from.usesBigInts || !m.pivotInt64(from.int64s, row, column); !m.usesBigInts {
		return
	}
	usedBigInts := from.usesBigInts
	from.convertToBigInts()
	m.pivotBigInt(from.bigInts, row, column)
	from.usesBigInts = usedBigInts
	m.tryConvertToInt64()
}

// pivotInt64 pivots in int64 arithmetic, and reports whether every result fits.
func (m *integerMatrix) pivotInt64(from []int64, row, column int) bool {
	pivotRow := from[m.cellIndex(row, 0):m.cellIndex(row+1, 0)]
	pivot, divisor := pivotRow[column], newExactDivisor(from[m.denominatorIndex()])
	for i := range m.rows {
		old, next := from[m.cellIndex(i, 0):][:len(pivotRow)], m.int64s[m.cellIndex(i, 0):][:len(pivotRow)]
		if i == row {
			copy(next, old)
			continue
		}
		weight := old[column]
		for j, entry := range pivotRow {
			product := multiplyWide(old[j], pivot).sub(multiplyWide(weight, entry))
			next[j] = divisor.divide(product)
			if multiplyWide(next[j], divisor.value) != product || next[j] == math.MinInt64 {
				return false
			}
		}
		next[column] = -weight
	}
	m.int64s[m.cellIndex(row, column)], m.int64s[m.denominatorIndex()] = divisor.value, pivot
	return true
}

func (m *integerMatrix) pivotBigInt(from []big.Int, row, column int) {
	m.bigInts = memory.ResizeBuffer(m.bigInts, len(from))
	pivot, divisor := &from[m.cellIndex(row, column)], &from[m.denominatorIndex()]
	for i := range m.rows {
		weight := &from[m.cellIndex(i, column)]
		for j := range m.columns {
			switch old, next := &from[m.cellIndex(i, j)], &m.bigInts[m.cellIndex(i, j)]; {
			case i == row:
				next.Set(old)
			case j == column:
				next.Neg(old)
			default:
				m.left.Sub(m.left.Mul(old, pivot), m.right.Mul(weight, &from[m.cellIndex(row, j)]))
				next.QuoRem(&m.left, divisor, &m.right)
			}
		}
	}
	m.bigInts[m.cellIndex(row, column)].Set(divisor)
	m.bigInts[m.denominatorIndex()].Set(pivot)
}

// An int128 is a signed 128-bit integer.
type int128 struct {
	high int64
	low  uint64
}

func multiplyWide(a, b int64) int128 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int128{int64(high) - a>>63&b - b>>63&a, low}
}

func (a int128) sub(b int128) int128 {
	low, borrow := bits.Sub64(a.low, b.low, 0)
	return int128{a.high - b.high - int64(borrow), low}
}

// An exactDivisor divides its multiples by a shift and a multiplication by its inverse modulo 2⁶⁴.
type exactDivisor struct {
	value   int64
	shift   uint
	inverse uint64
}

func newExactDivisor(value int64) exactDivisor {
	shift := uint(bits.TrailingZeros64(uint64(value)))
	odd := uint64(value) >> shift
	inverse := odd // correct in 3 bits; each Newton step doubles that, so 5 steps exceed 64
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	return exactDivisor{value, shift, inverse}
}

// divide returns the low word of the quotient.
func (d exactDivisor) divide(multiple int128) int64 {
	return int64((multiple.low>>(d.shift&63) | uint64(multiple.high)<<1<<(^d.shift&63)) * d.inverse)
}
