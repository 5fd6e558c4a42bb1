package agents

import (
	"slices"

	"example.com/settle.git/internal/service/store"
)

// An epoch is the range of decisions that an agent made in one run of the service. After a restore, decision
// numbers are reused, and the run ID within a decision ID distinguishes a retained decision from a discarded one.
type epoch struct {
	firstNumber int
	runID       uint32
}

// maxEpochs bounds an agent's record, at about 8 bytes for each.
const maxEpochs = 64

// loadEpochs returns the oldest first. Decisions that an earlier release made are before all of them.
func loadEpochs(tx *store.Tx, name string) (epochs []epoch) {
	for r := uvarintReader(tx.Get(epochsTable, name)); len(r) > 0; {
		epochs = append(epochs, epoch{r.readInt(), uint32(r.readUint64())})
	}
	return epochs
}

// recordEpoch records that the latest decision of a was made in runID.
func recordEpoch(tx *store.Tx, a *agentRecord, runID uint32) {
	epochs := loadEpochs(tx, a.name)
	if len(epochs) > 0 && epochs[len(epochs)-1].runID == runID {
		return
	}
	epochs = append(epochs, epoch{a.Decisions, runID})
	var record []byte
	for _, e := range epochs[max(len(epochs)-maxEpochs, 0):] {
		record = appendUvarints(record, uint64(e.firstNumber), uint64(e.runID))
	}
	tx.Put(epochsTable, a.name, record)
}

// findRunID returns the ID of the run that made decision number, if it is recorded.
func findRunID(epochs []epoch, number int) (runID uint32, isRecorded bool) {
	for _, e := range slices.Backward(epochs) {
		if e.firstNumber <= number {
			return e.runID, true
		}
	}
	return 0, false
}
