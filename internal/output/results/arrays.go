package results

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.com/settle.git/internal/base/atomicfile"
	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/base/npy"
	"example.com/settle.git/rundata"
)

// The arrays of an output directory. In a study each cell has its own file of iterates.
const (
	profilesFile       = "profiles.npy"
	startsFile         = "starts.npy"
	iteratesFile       = "iterates.npy"
	cellIteratesFormat = "iterates-%d.npy"
)

var cellIteratesPattern = lazyregexp.New(`^iterates-\d+\.npy$`)

// Iterates is the part of a summary that describes a file of iterates.
type Iterates struct {
	File string `json:"file"`
	rundata.Iterates
}

// A replicateArray is a file with a row for each replicate.
type replicateArray struct {
	name   string
	getRow func(*rundata.Replicate) []float64
}

var replicateArrays = []replicateArray{
	{profilesFile, func(r *rundata.Replicate) []float64 { return r.Profile }},
	{startsFile, func(r *rundata.Replicate) []float64 { return r.Start }},
}

// countColumns returns the length of the rows, which is 0 if no replicate has one.
func (a replicateArray) countColumns(replicates []rundata.Replicate) (count int) {
	for i := range replicates {
		count = max(count, len(a.getRow(&replicates[i])))
	}
	return count
}

// writeRows writes the rows, with NaN for a replicate that has none.
func (a replicateArray) writeRows(w io.Writer, replicates []rundata.Replicate, columnCount int) error {
	for i := range replicates {
		row := a.getRow(&replicates[i])
		if err := cmp.Or(npy.WriteValues(w, row), npy.WriteNaNs(w, columnCount-len(row))); err != nil {
			return err
		}
	}
	return nil
}

// newArrayFile returns a .npy file whose entries writeEntries writes.
func newArrayFile(name string, shape []int, writeEntries func(io.Writer) error) outputFile {
	return outputFile{name, func(file io.Writer) error {
		w := bufio.NewWriter(file)
		_, err := w.Write(npy.FormatHeader(shape...))
		return cmp.Or(err, writeEntries(w), w.Flush())
	}}
}

// AddArray adds a .npy file with the given shape to those of a run. writeEntries writes them in row-major order.
func (r *Run) AddArray(name string, shape []int, writeEntries func(io.Writer) error) {
	r.extraArrays = append(r.extraArrays, newArrayFile(name, shape, writeEntries))
}

func (r *Run) listArrayFiles() (files []outputFile) {
	for _, a := range replicateArrays {
		if columnCount := a.countColumns(r.ReplicateResults); columnCount > 0 {
			files = append(files, newArrayFile(a.name, []int{len(r.ReplicateResults), columnCount}, func(w io.Writer) error {
				return a.writeRows(w, r.ReplicateResults, columnCount)
			}))
		}
	}
	return append(files, r.extraArrays...)
}

// NewIteratesPath returns a temporary path for a run to stream its iterates to. Saving the run renames the file.
func (f *OutputDir) NewIteratesPath() string {
	return atomicfile.NewTemporaryPath(f.Path, iteratesFile)
}

// adoptIterates returns the temporary file that holds the run's iterates.
func (r *Run) adoptIterates() *atomicfile.File {
	return atomicfile.Adopt(r.Iterates.Path, r.Iterates.File)
}

// removeStaleIterates removes the iterates of earlier cells that none of newFiles replaces.
func (f *OutputDir) removeStaleIterates(newFiles []*atomicfile.File) {
	isNew := map[string]bool{}
	for _, file := range newFiles {
		isNew[file.TargetName] = true
	}
	names, _ := fs.Glob(os.DirFS(f.Path), "*.npy") // the pattern is valid
	for _, name := range names {
		if !isNew[name] && cellIteratesPattern().MatchString(name) {
			_ = os.Remove(filepath.Join(f.Path, name)) // the summary does not name a leftover file
		}
	}
}

// A stackedArray collects a [replicateArray] of every cell of a study, for a file of the shape (cells, replicates,
// components). A cell that is smaller than the largest is padded with NaN.
type stackedArray struct {
	replicateArray
	spool  *atomicfile.File // created for the first cell that has rows
	writer *bufio.Writer
	shapes [][2]int // by cell
}

func (w *StudyWriter) addCellArrays(c *Cell) error {
	if c.Iterates != nil {
		c.Iterates.File = fmt.Sprintf(cellIteratesFormat, c.Index)
		w.tempFiles = append(w.tempFiles, c.adoptIterates())
	}
	for _, a := range w.arrays {
		columnCount := a.countColumns(c.ReplicateResults)
		if a.shapes = append(a.shapes, [2]int{len(c.ReplicateResults), columnCount}); columnCount == 0 {
			continue
		}
		if a.spool == nil {
			a.spool = w.createTempFile("")
			a.writer = bufio.NewWriter(a.spool)
		}
		if err := a.writeRows(a.writer, c.ReplicateResults, columnCount); err != nil {
			return err
		}
	}
	return nil
}

func (a *stackedArray) writeTo(file io.Writer) error {
	if err := a.writer.Flush(); err != nil {
		return err
	}
	if _, err := a.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	findMaximum := func(axis int) int {
		return slices.MaxFunc(a.shapes, func(x, y [2]int) int { return x[axis] - y[axis] })[axis]
	}
	rowCount, columnCount, spool := findMaximum(0), findMaximum(1), bufio.NewReader(a.spool)
	return newArrayFile(a.name, []int{len(a.shapes), rowCount, columnCount}, func(w io.Writer) (err error) {
		for _, shape := range a.shapes {
			for row := 0; row < shape[0] && err == nil; row++ {
				_, err = io.CopyN(w, spool, int64(shape[1])*npy.ValueSize)
				err = cmp.Or(err, npy.WriteNaNs(w, columnCount-shape[1]))
			}
			err = cmp.Or(err, npy.WriteNaNs(w, (rowCount-shape[0])*columnCount))
		}
		return err
	}).write(file)
}
