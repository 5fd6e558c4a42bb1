package spec

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
)

// An inputFile is a data file that an experiment names.
type inputFile struct {
	path   string
	digest string // the SHA-256 of the contents, in hex
	sum    string // the [source.FormatChecksum], by which format 1 identifies the file
	size   int
}

func newInputFile(path string, data []byte) inputFile {
	return inputFile{path, fmt.Sprintf("%x", sha256.Sum256(data)), source.FormatChecksum(path, data), len(data)}
}

// formatChecksums returns a comment line for each data file, with its checksum and absolute path.
func (d *Document) formatChecksums() string {
	var lines []string
	for _, file := range d.files {
		if path, err := filepath.Abs(file.path); err == nil {
			lines = append(lines, fmt.Sprintf("# sha256 %s of %q\n", file.digest, path))
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}

// recordedChecksums holds the comments at the top of a results directory's experiment.yaml.
type recordedChecksums map[string][]string // by quoted path or, in format 1, by escaped base name

var checksumComment = lazyregexp.New(`^# (sha256 [0-9a-f]{64}|checksum [0-9a-f]{8}) of (.+?)\s*$`)

func parseChecksums(lines []string) recordedChecksums {
	checksums := recordedChecksums{}
	for _, line := range lines {
		if !strings.HasPrefix(line, "#") {
			break
		}
		if match := checksumComment().FindStringSubmatch(line); match != nil {
			checksums[match[2]] = append(checksums[match[2]], match[1])
		}
	}
	return checksums
}

// findByPath returns the checksums that are recorded for path, as it is written in the experiment.
func (c recordedChecksums) findByPath(path string) []string {
	return slices.Concat(c[strconv.Quote(path)], c[url.PathEscape(filepath.Base(path))])
}

// matchesAny reports whether the file's contents have one of the checksums.
func (f inputFile) matchesAny(checksums []string) bool {
	crc, _, _ := strings.Cut(f.sum, " of ")
	return slices.Contains(checksums, "sha256 "+f.digest) || slices.Contains(checksums, crc)
}

// readDataFile reads the file at path. If checksums are recorded for it, the contents must have one of
// them, and the file may have moved together with the experiment.
func (d *Document) readDataFile(path string, checksums []string) (inputFile, []byte, error) {
	data, err := source.Read(path)
	if file := newInputFile(path, data); checksums == nil || err == nil && file.matchesAny(checksums) {
		return file, data, err
	}
	exists := err == nil
	if exists {
		// Format 1 records only base names, so path may be another file that the user has since named.
		if err = d.newChecksumError(path); d.checksums[strconv.Quote(path)] == nil {
			return inputFile{}, nil, err
		}
	}
	for candidate := range iterateRelocatedPaths(path, d.directory, exists) {
		if info, err := os.Stat(candidate); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if data, readErr := source.Read(candidate); readErr == nil {
			if file := newInputFile(candidate, data); file.matchesAny(checksums) {
				return file, data, nil
			}
			err = d.newChecksumError(candidate)
		}
	}
	return inputFile{}, nil, err
}

func (d *Document) newChecksumError(path string) error {
	return fmt.Errorf("the checksum of %s differs from the one recorded at the top of %s, so the data has changed since that run; "+
		"restore the file, or delete its checksum line to use the new data", path, d.file)
}

// iterateRelocatedPaths yields where path would be if a directory above it had been moved or copied together
// with directory: each suffix of path under each ancestor of directory, the nearest first. If path
// exists, it ends before the first ancestor that contains path, since that one has not moved.
func iterateRelocatedPaths(path, directory string, exists bool) iter.Seq[string] {
	const separator = string(filepath.Separator)
	return func(yield func(string) bool) {
		ancestor, err := filepath.Abs(directory)
		for child := ""; err == nil && ancestor != child; ancestor, child = filepath.Dir(ancestor), ancestor {
			if exists && strings.HasPrefix(path, strings.TrimSuffix(ancestor, separator)+separator) {
				return
			}
			for suffix, found := path, true; found; _, suffix, found = strings.Cut(suffix, separator) {
				if !yield(filepath.Join(ancestor, suffix)) {
					return
				}
			}
		}
	}
}
