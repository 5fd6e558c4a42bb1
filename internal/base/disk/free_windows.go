package disk

import "golang.org/x/sys/windows"

func getFreeBytes(directory string) (byteCount float64, isKnown bool) {
	var free uint64
	path, err := windows.UTF16PtrFromString(directory)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	}
	return float64(free), err == nil
}
