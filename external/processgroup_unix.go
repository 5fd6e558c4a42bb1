//go:build unix

package external

import (
	"os"
	"syscall"
)

// The program is a process group leader, so these signals also reach its children.

func terminateProcessGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }

func killProcessGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
