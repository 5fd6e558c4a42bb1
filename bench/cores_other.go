//go:build !linux

package main

import (
	"errors"
	"os"
)

func runOnCores(int, func() error) error {
	return errors.New("the benchmark keeps each program to one core, which it can do only on Linux")
}

func readPeakBytes(*os.ProcessState) int64 { return 0 }
