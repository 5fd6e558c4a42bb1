package external

import (
	"encoding/json/jsontext"
	"testing"
)

func FuzzReply(f *testing.F) {
	f.Add([]byte(`{"id": 7, "rewards": [0.12, null], "gradients": [[1], null], "choice": 2}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		var r reply
		if len(line) > 0 && r.parse(line) == nil && (!jsontext.Value(line).IsValid() || r.ID < 1) {
			t.Errorf("%s was accepted as a reply", truncateLine(line))
		}
	})
}
