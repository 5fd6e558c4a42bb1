//go:build !unix

package external

import (
	"os"
	"syscall"
)

func newProcessAttributes() *syscall.SysProcAttr { return nil }

func terminateProcessGroup(p *os.Process) { killProcessGroup(p) }

func killProcessGroup(p *os.Process) { _ = p.Kill() }
