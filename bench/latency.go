package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

// measurePythonLatency times a 2×2 solve through the Python package.
func (b *bench) measurePythonLatency() error {
	command := exec.CommandContext(b.ctx, *python, filepath.Join(b.root, "bench", "callers", "latency.py"), b.binary)
	command.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(b.root, "python", "src"))
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}
