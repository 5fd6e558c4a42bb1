package archive

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
)

// spanFileStem formats the name of a file that belongs to a shelf's key, and to the first index and count of a span.
const spanFileStem = "%x-%d-%d"

// A spanIndex lists the spans that have a file of one kind. Its zero value is empty, and safe for concurrent use.
type spanIndex struct {
	mutex sync.Mutex
	spans map[shelfKey][]Span
}

// addFile adds the span of the file with the given base name, unless the name has another form.
func (x *spanIndex) addFile(name string) {
	var key []byte
	var span Span
	if _, err := fmt.Sscanf(name, spanFileStem+filepath.Ext(name), &key, &span.First, &span.Count); err != nil || len(key) != len(shelfKey{}) {
		return
	}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.spans == nil {
		x.spans = map[shelfKey][]Span{}
	}
	if !slices.Contains(x.spans[shelfKey(key)], span) {
		x.spans[shelfKey(key)] = append(x.spans[shelfKey(key)], span)
	}
}

func (x *spanIndex) listSpans(key shelfKey) []Span {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	return slices.Clone(x.spans[key])
}
