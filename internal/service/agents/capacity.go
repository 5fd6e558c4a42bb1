package agents

import (
	"time"

	"example.com/settle.git/internal/memory"
	"example.com/settle.git/internal/service/store"
)

// checkCapacity returns [ErrLimit] if the store's size or the process's memory is at its limit.
func (s *Service) checkCapacity(tx *store.Tx) error {
	if tx.Size() >= s.MaxStoreBytes {
		return newRequestError(ErrLimit, "the store holds its limit of %d MB; delete agents, or raise --max-store", s.MaxStoreBytes>>20)
	}
	if s.memoryProbe.isScarce(tx.Size()) {
		return newRequestError(ErrLimit, "the server is near its limit of memory; send feedback for open decisions, delete agents, or allow more memory")
	}
	return nil
}

// A memoryProbe caches [memory.IsScarce], which may run a garbage collection.
type memoryProbe struct {
	wasScarce bool
	storeSize int // at the last probe
	expiry    time.Time
}

func (p *memoryProbe) isScarce(storeSize int) bool {
	const (
		maxSizeChange = 256 << 10 // bytes, which are negligible beside any limit that Go can start under
		minInterval   = 100 * time.Millisecond
		intervalRatio = 20 // to the time of a probe, so that rejected requests spend 5% of the time collecting
	)
	if startTime := time.Now(); startTime.After(p.expiry) || max(storeSize-p.storeSize, p.storeSize-storeSize) > maxSizeChange {
		p.wasScarce, p.storeSize = memory.IsScarce(), storeSize
		p.expiry = time.Now().Add(max(minInterval, intervalRatio*time.Since(startTime)))
	}
	return p.wasScarce
}
