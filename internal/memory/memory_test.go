package memory

import (
	"runtime"
	"strings"
	"testing"
)

func TestCheckCountsWhatIsInUseAndNotGarbage(t *testing.T) {
	defer func(before float64) { configuredLimit = before }(configuredLimit)
	configuredLimit = 200 << 20
	retained := make([]byte, 100<<20)
	if err := CheckAvailable(100 << 20); err == nil || !strings.Contains(err.Error(), "the limit is 150 MB") {
		t.Errorf("beside %d bytes: %v", len(retained), err)
	}
	runtime.KeepAlive(retained)
	if err := CheckAvailable(100 << 20); err != nil {
		t.Errorf("beside garbage: %v", err)
	}
}
