package store

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"os"
)

// The layout of a bbolt meta page: a page header, the fields, and their FNV-1a hash in native byte order.
const (
	metaPageCount  = 2
	pageHeaderSize = 16
	metaFieldsSize = 56
)

// checkMetaPages returns an error unless both meta pages are intact and the file has all usedBytes.
// If one is invalid, bbolt uses the other, which may silently undo the last commit. A crash does not
// tear a meta page, because its contents lie within one sector.
func checkMetaPages(path string, pageSize int, usedBytes int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil {
		return err
	} else if info.Size() < usedBytes {
		return fmt.Errorf("%w (it is truncated to %d of %d bytes)", errCorrupt, info.Size(), usedBytes)
	}
	for page := range metaPageCount {
		var meta [metaFieldsSize + 8]byte
		if _, err := file.ReadAt(meta[:], int64(page*pageSize+pageHeaderSize)); err != nil {
			return err
		}
		hash := fnv.New64a()
		hash.Write(meta[:metaFieldsSize])
		if hash.Sum64() != binary.NativeEndian.Uint64(meta[metaFieldsSize:]) {
			return fmt.Errorf("%w (meta page %d fails its checksum)", errCorrupt, page)
		}
	}
	return nil
}
