//go:build unix && !linux

package external

import "syscall"

func newProcessAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
