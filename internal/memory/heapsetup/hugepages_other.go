//go:build !linux

package heapsetup

func hasAddressSpaceLimit() bool { return false }

func mapHeapOnHugePages() {}
