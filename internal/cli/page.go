package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/figure"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/output/results"
)

// The file that stores an experiment's figure definitions, and the subdirectory of the rendered figures.
const (
	figuresFile      = "figures.yaml"
	figuresDirectory = "figures"
)

// saveReport writes report.html, the files of the requested figures, and those of the default figures that were
// rendered for earlier results. An invalid figure does not prevent the others.
func saveReport(outputDir *results.OutputDir, o results.Outcome, requested spec.Figures) error {
	custom, defaults, figureErr := report.BuildFigures(o, requested.List)
	if requested.Text != nil {
		err := outputDir.WriteFile(figuresFile, func(w io.Writer) error {
			_, err := w.Write(requested.Text)
			return err
		})
		if err != nil {
			return err
		}
	}
	drawn, err := removeFigures(outputDir, slices.Concat(custom, defaults))
	redrawn := slices.DeleteFunc(slices.Clone(defaults), func(f plot.Figure) bool { return !drawn[f.Name] })
	if err := errors.Join(err, writeReportPage(outputDir, o, slices.Concat(custom, defaults)), saveFigures(outputDir, slices.Concat(custom, redrawn))); err != nil || figureErr == nil {
		return err
	}
	return game.NewInputError("", "%w\nThe results are saved. Correct the figure, and the same command with --out %s draws it without rerunning.", figureErr, outputDir.Path)
}

// removeFigures removes the files that show earlier results, and returns the names of their figures.
// Those are the files named after one of the current figures, and every complete set of SVG, PDF and CSV.
func removeFigures(outputDir *results.OutputDir, current []plot.Figure) (removed map[string]bool, err error) {
	extensions := []string{".svg", ".pdf", ".csv"}
	directory := filepath.Join(outputDir.Path, figuresDirectory)
	entries, _ := os.ReadDir(directory) // the directory may not exist
	filesByFigure := map[string][]string{}
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); slices.Contains(extensions, extension) {
			name := strings.TrimSuffix(entry.Name(), extension)
			filesByFigure[name] = append(filesByFigure[name], entry.Name())
		}
	}
	removed = map[string]bool{}
	for name, files := range filesByFigure {
		if len(files) == len(extensions) || slices.ContainsFunc(current, func(f plot.Figure) bool { return f.Name == name }) {
			removed[name] = true
			for _, file := range files {
				err = errors.Join(err, os.Remove(filepath.Join(directory, file)))
			}
		}
	}
	return removed, err
}

func writeReportPage(outputDir *results.OutputDir, o results.Outcome, figures []plot.Figure) error {
	return outputDir.WriteFile(results.ReportFile, func(w io.Writer) error { return report.WriteHTML(w, o, figures) })
}

// saveFigures writes each figure as SVG and PDF, and its data as CSV.
func saveFigures(outputDir *results.OutputDir, figures []plot.Figure) error {
	return writeFigureFiles(filepath.Join(outputDir.Path, figuresDirectory), figures)
}

func writeFigureFiles(path string, figures []plot.Figure) error {
	if len(figures) == 0 {
		return nil
	}
	figureDirectory := &results.OutputDir{Path: path}
	if err := os.MkdirAll(figureDirectory.Path, 0o777); err != nil {
		return err
	}
	for _, f := range figures {
		data := game.Table{Name: f.Name}
		data.Columns, data.Rows = f.Tabulate()
		writeSVG := func(w io.Writer) error { return figure.WriteSVG(w, &f) }
		writePDF := func(w io.Writer) error { return figure.WritePDF(w, &f) }
		if err := errors.Join(figureDirectory.WriteFile(f.Name+".svg", writeSVG), figureDirectory.WriteFile(f.Name+".pdf", writePDF), figureDirectory.WriteTable(data)); err != nil {
			return err
		}
	}
	return nil
}
