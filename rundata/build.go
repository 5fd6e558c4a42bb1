package rundata

import (
	"runtime/debug"
	"sync"

	"example.com/settle.git/internal/kernel/jit"
)

// Build identifies the code that computed a result. Results repeat bit for bit with the same Build.
type Build struct {
	// Version is the main module's, which the go command takes from the tag or commit that was built.
	Version string `json:"version"`
	// Kernels is the instruction set of the vector kernels: "AVX-512", "AVX2", "NEON" or "plain Go".
	Kernels string `json:"kernels"`
}

// CurrentBuild returns the Build of this process.
func CurrentBuild() Build { return Build{readVersion(), jit.Best.Name} }

var readVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
})
