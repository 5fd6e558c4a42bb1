package source

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Noticef returns a notice: a sentence on input that was accepted, but was ignored or may be a mistake.
// Summaries store notices, so the position has the file's base name and no directory.
func (p Position) Noticef(format string, args ...any) string {
	position := filepath.Base(p.File)
	if p.Line > 0 {
		position += fmt.Sprint(":", p.Line)
	}
	return position + ": " + fmt.Sprintf(format, args...)
}

// FormatList joins the first items with commas, and counts the others.
func FormatList(items []string) string {
	const maxListed = 16 // covers the columns of public trip and plant tables in a few terminal lines
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}
