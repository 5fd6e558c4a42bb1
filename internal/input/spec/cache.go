package spec

// gameCache holds values computed from a game. The cells of a study that share the game share its cache.
type gameCache struct {
	values map[any]any // see [Memoize]
	// formulasAdded is true if the game has compiled formulas from other sections, which could change
	// the rounding of those that the next cell adds.
	formulasAdded bool
	gameDigest    []byte // see [Document.ComputeFingerprint]
}

// Memoize returns the value that is cached for the document's game under key, and computes it on the
// first call. As with context keys, key must be comparable and should have a type of the caller's own.
func Memoize[T any](d *Document, key any, compute func() T) T {
	if value, isCached := d.cache.values[key]; isCached {
		return value.(T)
	}
	value := compute()
	if d.cache.values == nil {
		d.cache.values = map[any]any{}
	}
	d.cache.values[key] = value
	return value
}
