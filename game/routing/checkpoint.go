package routing

import (
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
)

// A checkpoint stores a routingState in small records, so that it needs no second copy of it:
//
//  1. a list of tries, which is empty, or complete in the checkpoints of the first release;
//  2. slotCount;
//  3. freeAfter, in one or more parts;
//  4. after an empty list, one packedTrie for each origin.

// packedTrie has a trie's steps and routes as little-endian int32s.
type packedTrie struct {
	Steps, Routes []byte
	Tree          TreeCache
}

// WriteRecords writes the state to a checkpoint.
func (t *routingState) WriteRecords(write func(any) error) error {
	const valuesPerRecord = 1 << 16
	tries, err := t.tries, errors.Join(write([]routeTrie{}), write(t.slotCount))
	for part := range slices.Chunk(t.freeAfter, valuesPerRecord) {
		if err == nil {
			err = write(part)
		}
	}
	var packed packedTrie
	for i := 0; i < len(tries) && err == nil; i++ {
		packed = packedTrie{packed.Steps[:0], packed.Routes[:0], tries[i].Tree}
		for _, s := range tries[i].Steps {
			packed.Steps = appendInt32s(packed.Steps, s.Parent, s.Arc)
		}
		for _, r := range tries[i].Routes {
			packed.Routes = appendInt32s(packed.Routes, r.Pair, r.Slot, r.End)
		}
		err = write(packed)
	}
	return err
}

func appendInt32s(data []byte, values ...int32) []byte {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(value))
	}
	return data
}

// ReadRecords reads the state from a checkpoint.
func (t *routingState) ReadRecords(read func(any) error) error {
	var complete []routeTrie
	if err := errors.Join(read(&complete), read(&t.slotCount)); err != nil {
		return err
	}
	for t.freeAfter = t.freeAfter[:0]; len(t.freeAfter) < t.slotCount*len(t.Pairs); {
		var part []int
		if err := read(&part); err != nil {
			return err
		}
		t.freeAfter = append(t.freeAfter, part...)
	}
	for i := copy(t.tries, complete); i < len(t.tries); i++ {
		var packed packedTrie
		if err := read(&packed); err != nil {
			return err
		}
		steps, stepsErr := decodeStructs[trieStep](packed.Steps)
		routes, routesErr := decodeStructs[route](packed.Routes)
		if err := errors.Join(stepsErr, routesErr); err != nil {
			return err
		}
		t.tries[i] = routeTrie{steps, routes, packed.Tree}
	}
	return nil
}

func decodeStructs[T any](data []byte) ([]T, error) {
	values := make([]T, len(data)/int(reflect.TypeFor[T]().Size()))
	_, err := binary.Decode(data, binary.LittleEndian, values)
	return values, err
}
