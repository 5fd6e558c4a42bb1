package archive

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/settle.git/internal/base/atomicfile"
)

// A manifest assigns files to an owner. Its name is the owner's key, and it lists a file name on each line.
const manifestExtension = ".manifest"

func formatManifestName(owner string) string {
	k := computeShelfKey(owner)
	return hex.EncodeToString(k[:]) + manifestExtension
}

// AssignOwner records, once for each archive, which experiment its present files belong to. It is for
// work whose shelf names do not identify the experiment; see [Shelf.WithFallback].
func AssignOwner(directory, owner string) error {
	files, err := os.ReadDir(directory)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var names []string
	for _, file := range files {
		switch filepath.Ext(file.Name()) {
		case manifestExtension:
			return nil
		case logExtension, checkpointExtension:
			names = append(names, file.Name())
		}
	}
	return atomicfile.WriteBytes(filepath.Join(directory, formatManifestName(owner)), atomicfile.Options{}, []byte(strings.Join(names, "\n")+"\n"))
}

// An ownedFile is a line of a manifest.
type ownedFile struct{ manifest, name string }

func (a *Archive) readManifest(manifest string) error {
	text, err := os.ReadFile(filepath.Join(a.directory, manifest))
	for name := range strings.FieldsSeq(string(text)) {
		a.ownedFiles[ownedFile{manifest, name}] = true
	}
	return err
}

// WithFallback returns a shelf that also supplies the work stored under another name, but only from the
// files that [AssignOwner] assigned to owner. The shelf's own work takes precedence.
func (s *Shelf) WithFallback(owner, name string) *Shelf {
	return &Shelf{archive: s.archive, key: s.key, fallback: s.archive.Shelf(name), manifest: formatManifestName(owner)}
}

func (s *Shelf) isOwned(path string) bool {
	return s.archive.ownedFiles[ownedFile{s.manifest, filepath.Base(path)}]
}

// listFallbackEntries returns the finished spans that the fallback supplies.
func (s *Shelf) listFallbackEntries() []recordLocation {
	if s.fallback == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.archive.results[s.fallback.key]), func(e recordLocation) bool { return !s.isOwned(s.archive.logPaths[e.logIndex]) })
}

// listFallbackCheckpoints returns the spans for which the fallback supplies a checkpoint.
func (s *Shelf) listFallbackCheckpoints() []Span {
	if s.fallback == nil {
		return nil
	}
	return slices.DeleteFunc(s.fallback.ListCheckpoints(), func(span Span) bool { return !s.isOwned(s.fallback.getCheckpointPath(span)) })
}

// HasFallbackWork reports whether the fallback supplies a finished span or a checkpoint.
func (s *Shelf) HasFallbackWork() bool {
	return len(s.listFallbackEntries()) > 0 || len(s.listFallbackCheckpoints()) > 0
}

// HasOwner reports whether [AssignOwner] has written a manifest in directory.
func HasOwner(directory string) bool {
	manifests, _ := fs.Glob(os.DirFS(directory), "*"+manifestExtension) // the pattern is valid
	return len(manifests) > 0
}
