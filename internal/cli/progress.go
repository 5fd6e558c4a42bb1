package cli

import (
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	settle "example.com/settle.git"
)

// A progressLine redraws one line on standard error, if that is a terminal.
type progressLine struct {
	startTime    time.Time
	printedWidth int // characters
}

func newProgressLine() *progressLine { return &progressLine{startTime: time.Now()} }

func (p *progressLine) update(current settle.Progress) {
	const initialDelay, barWidth = 400 * time.Millisecond, 20
	elapsed := time.Since(p.startTime)
	if elapsed < initialDelay {
		return
	}
	columns, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil {
		return
	}
	line := fmt.Sprint("round ", current.Round)
	if !math.IsNaN(current.Gap) {
		line += fmt.Sprintf(", gap %.2g", current.Gap)
	}
	if fraction := min(current.Done, 1); fraction > 0 {
		remaining := time.Duration(min(elapsed.Seconds()*(1-fraction)/fraction, 1e9)) * time.Second
		line = fmt.Sprintf("[%-*s] %2.0f%%  %s, %v left", barWidth, strings.Repeat("=", int(fraction*barWidth)), 100*fraction, line, remaining)
	} else {
		line += fmt.Sprint(", after ", elapsed.Round(time.Second))
	}
	if columns > 1 { // a line that wraps cannot be redrawn
		line = line[:min(len(line), columns-1)]
	}
	fmt.Fprintf(os.Stderr, "\r%-*s", p.printedWidth, line)
	p.printedWidth = len(line)
}

func (p *progressLine) clear() {
	if p.printedWidth > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", p.printedWidth+len("^C"), "")
		p.printedWidth = 0
	}
}
