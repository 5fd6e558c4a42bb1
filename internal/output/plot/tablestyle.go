package plot

import "example.com/settle.git/game"

// TableStyle says how a report shows one of a game's tables. A table without a style is printed.
type TableStyle struct {
	// Name is the name of the table.
	Name       string
	Visibility Visibility
	// MinorColumns are omitted on a terminal, which they would overflow.
	MinorColumns []string
	// ReplacesProfileFigures means that the table's figures show the outcome better than the profile's.
	ReplacesProfileFigures bool
	// HidesProfile means that the profile of a run with this table is not human-readable, so the terminal
	// omits it.
	HidesProfile bool
	// Summarize, if not nil, returns a labelled line about the table for the top of the report.
	Summarize func(game.Table) (label, text string)
}

// Visibility selects the media that print a table's rows.
type Visibility int

// The visibilities.
const (
	Everywhere  Visibility = iota
	PageOnly               // the terminal only names the file
	FiguresOnly            // the table is input to figures, and is not listed
)
