package routing

import (
	"io"
	"reflect"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"example.com/settle.git/tape"
)

type recordQueue [][]byte

func (q *recordQueue) write(record any) error {
	data, err := cbor.Marshal(record)
	*q = append(*q, data)
	return err
}

func (q *recordQueue) read(pointer any) error {
	if len(*q) == 0 {
		return io.EOF
	}
	data := (*q)[0]
	*q = (*q)[1:]
	return cbor.Unmarshal(data, pointer)
}

func TestCheckpointRestoresRoutesFromBothLayouts(t *testing.T) {
	g, batch := newGridGame(t, 4), tape.NewBatch(tape.Options{Replicates: 1, Threads: 1})
	defer batch.Close()
	saved := newRoutingState(g, 1)
	saved.openArena(batch).addInitialRoutes()
	saved.slotCount, saved.freeAfter = saved.slotCount+1, append(saved.freeAfter, make([]int, len(g.Pairs))...)

	var packed, complete recordQueue
	if err := saved.WriteRecords(packed.write); err != nil {
		t.Fatal(err)
	}
	for _, record := range []any{saved.tries, saved.slotCount, saved.freeAfter} {
		if err := complete.write(record); err != nil {
			t.Fatal(err)
		}
	}
	for name, records := range map[string]recordQueue{"packed": packed, "complete": complete} {
		restored := newRoutingState(g, 1)
		if err := restored.ReadRecords(records.read); err != nil || len(records) > 0 {
			t.Fatalf("%s: %d records are left, with the error %v", name, len(records), err)
		}
		if !reflect.DeepEqual([]any{restored.tries, restored.slotCount, restored.freeAfter}, []any{saved.tries, saved.slotCount, saved.freeAfter}) {
			t.Errorf("%s: the restored state differs from the saved one", name)
		}
	}
}
