package memory

import "unsafe"

// MakeFloats allocates a slice whose length comes from a user's input.
func MakeFloats(length int) []float64 {
	AnnounceAllocation(8 * length)
	numbers := make([]float64, length)
	preferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), 8*length)) //nolint:gosec // the same memory
	return numbers
}

// MakeBytes allocates an empty slice with a capacity that [CheckAvailable] has allowed.
func MakeBytes(capacity int) []byte {
	data := make([]byte, capacity)
	preferHugePages(data)
	return data[:0]
}
