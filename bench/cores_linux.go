package main

import (
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// runOnCores calls a function on a thread that is restricted to a number of cores, as are the programs it starts.
func runOnCores(cores int, call func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // permanently, so that the thread ends with this goroutine
		err := restrictAffinity(cores)
		if err == nil {
			err = call()
		}
		result <- err
	}()
	return <-result
}

func restrictAffinity(cores int) error {
	var allowed, chosen unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	if allowed.Count() < cores {
		return fmt.Errorf("%w: it needs %d cores", errSkipped, cores)
	}
	for cpu := 0; chosen.Count() < cores; cpu++ {
		if allowed.IsSet(cpu) {
			chosen.Set(cpu)
		}
	}
	return unix.SchedSetaffinity(0, &chosen)
}

func readPeakBytes(process *os.ProcessState) int64 {
	return int64(process.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // 32 bits on some CPUs
}
