package finite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// npyHeader describes the array in a .npy file, as numpy.lib.format defines it.
type npyHeader struct {
	bigEndian    bool
	kind         byte // b, i, u or f
	width        int  // in bytes
	fortranOrder bool
	shape        []int
}

var errNotNPY = errors.New("this is not an array as numpy.save writes it")

func readNPY(data []byte) (Tensor, error) {
	text, data, ok := splitNPYHeaderAndData(data)
	if !ok {
		return Tensor{}, errNotNPY
	}
	header, err := parseNPYHeader(text)
	if err != nil {
		return Tensor{}, err
	}
	count := 1
	for _, size := range header.shape {
		if size < 1 || size > MaxPayoffs/count {
			return Tensor{}, fmt.Errorf("the shape is %s, but a game has from 1 to %d payoffs", formatShape(header.shape), MaxPayoffs)
		}
		count *= size
	}
	if len(data) != count*header.width {
		return Tensor{}, fmt.Errorf("the shape %s needs %d bytes of numbers, but there are %d; save one array in the file", formatShape(header.shape), count*header.width, len(data))
	}

	t := Tensor{Shape: header.shape, Values: memory.MakeFloats(count), exact: map[int]*big.Rat{}}
	if header.kind == 'f' && header.width == 8 && !header.bigEndian && !header.fortranOrder { // NumPy's default
		for index := range t.Values {
			t.Values[index] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*index:]))
		}
		return t, nil
	}
	order := []int{count}
	if header.fortranOrder {
		order = header.shape
	}
	for index := range iterateColumnMajor(order) {
		payoff, exact := header.decodeEntry(data[:header.width])
		if t.Values[index] = payoff; exact != nil {
			t.exact[index] = exact
		}
		data = data[header.width:]
	}
	return t, nil
}

func splitNPYHeaderAndData(data []byte) (header string, numbers []byte, ok bool) {
	data, ok = bytes.CutPrefix(data, []byte("\x93NUMPY"))
	if !ok || len(data) < 6 {
		return "", nil, false
	}
	version := data[0]
	length, data := uint64(binary.LittleEndian.Uint32(data[2:])), data[4:]
	if version == 1 {
		length &= math.MaxUint16
	} else {
		data = data[2:]
	}
	if version > 3 || length > uint64(len(data)) {
		return "", nil, false
	}
	return string(data[:length]), data[length:], true
}

func parseNPYHeader(text string) (npyHeader, error) {
	field := func(key, pattern string) (string, bool) {
		match := regexp.MustCompile(`['"]` + key + `['"]:\s*` + pattern).FindStringSubmatch(text)
		if match == nil {
			return "", false
		}
		return match[1], true
	}
	dtype, hasType := field("descr", `['"]?([^'"]*)`)
	fortran, hasOrder := field("fortran_order", `(True|False)`)
	shape, hasShape := field("shape", `\(([\d, ]{0,256})\)`)
	if !hasType || !hasOrder || !hasShape {
		return npyHeader{}, errNotNPY
	}
	if !regexp.MustCompile(`^[<>|](b1|[iu][1248]|f[248])$`).MatchString(dtype) {
		return npyHeader{}, fmt.Errorf("the array's type is %s, not real numbers of up to 64 bits; save it with astype(float)", source.QuoteTruncated(dtype))
	}
	header := npyHeader{bigEndian: dtype[0] == '>', kind: dtype[1], width: int(dtype[2] - '0'), fortranOrder: fortran == "True"}
	for size := range strings.FieldsSeq(strings.ReplaceAll(shape, ",", " ")) {
		n, _ := strconv.Atoi(size) // overflow gives the maximum int, which readNPY rejects
		header.shape = append(header.shape, n)
	}
	return header, nil
}

// decodeEntry returns the value of entry, and its exact value if it is an integer beyond the precision of float64.
func (h *npyHeader) decodeEntry(entry []byte) (float64, *big.Rat) {
	var word [8]byte
	copy(word[:], entry)
	unusedBits := 64 - 8*h.width
	bits := binary.LittleEndian.Uint64(word[:])
	if h.bigEndian {
		bits = binary.BigEndian.Uint64(word[:]) >> unusedBits
	}
	const maxExactInteger = 1 << 53
	switch signed := int64(bits<<unusedBits) >> unusedBits; {
	case h.kind == 'f':
		return decodeFloat(bits, h.width), nil
	case h.kind == 'i' && (signed > maxExactInteger || signed < -maxExactInteger):
		return float64(signed), new(big.Rat).SetInt64(signed)
	case h.kind == 'i':
		return float64(signed), nil
	case bits > maxExactInteger:
		return float64(bits), new(big.Rat).SetUint64(bits)
	}
	return float64(bits), nil
}

func decodeFloat(bits uint64, width int) float64 {
	switch width {
	case 8:
		return math.Float64frombits(bits)
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	// Half precision has a float32's layout, with fewer bits and an exponent biased by 15 instead of 127.
	if bits&0x7c00 == 0x7c00 {
		return math.NaN()
	}
	return float64(math.Float32frombits(uint32(bits&0x8000<<16|bits&0x7fff<<13))) * 0x1p112
}
