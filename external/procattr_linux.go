package external

import "syscall"

// newProcessAttributes starts a process group, whose leader gets SIGKILL when Settle exits or is killed.
func newProcessAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
