package routing

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

var linkColumns = []string{"first node", "second node", "capacity", "length", "free-flow time", "B", "power", "speed", "toll", "type"}

const (
	requiredColumnCount = 7
	tollColumn          = 8
)

// ReadNetwork parses data as a TNTP network file or, depending on the name file or the header, as a spreadsheet.
func ReadNetwork(file string, data []byte) (Network, error) {
	return ReadNetworkWithOptions(file, data, LinkOptions{})
}

// ReadNetworkWithOptions is [ReadNetwork] with options for a GMNS or AequilibraE table.
func ReadNetworkWithOptions(file string, data []byte, options LinkOptions) (Network, error) {
	if IsSpreadsheet(file) || hasCSVHeader(data) {
		return readLinkSheet(file, data, options)
	}
	n, r := Network{File: file}, newTNTPReader(file)
	columns := 0
	n.Links = allocateEntries[Link](r, "lines", bytes.Count(data, []byte("\n"))+1, maxNetworkLines)
	r.forEachRow(data, func(row string) {
		row, rest, _ := strings.Cut(row, ";")
		fields := strings.Fields(row)
		switch {
		case strings.Trim(rest, "; \t") != "":
			r.recordError("there is text after the semicolon; give each link a line, and start comments with ~")
		case len(fields) < len(linkColumns) && findEmptyColumn(row) != "":
			r.recordError("the link's %s is empty", findEmptyColumn(row))
		case len(fields) < requiredColumnCount:
			r.recordError("a link needs its %s, with spaces or tabs between them; start comments with ~", strings.Join(linkColumns[:requiredColumnCount], ", "))
		case columns > 0 && len(fields) != columns:
			r.recordError("this link has %d fields, and the one on line %d has %d", len(fields), n.Links[0].Line, columns)
		default:
			n.Links, columns = append(n.Links, r.parseLink(fields)), len(fields)
		}
	})
	if r.err == nil && len(n.Links) == 0 {
		return n, source.Position{File: file}.Errorf("the file has no links")
	}
	if text, ok := r.seekTag("NUMBER OF LINKS"); ok && r.parseNumber("number of links", text) != float64(len(n.Links)) {
		r.recordError("the file has %d links; if none is missing, correct this line", len(n.Links))
	}
	if text, ok := r.seekTag("FIRST THRU NODE"); ok {
		n.FirstThruNode = r.parseNodeID("first thru node", text)
	}
	if text, ok := r.seekTag("TOLL FACTOR"); ok {
		n.TollFactor = r.parseNumber("toll factor", text)
	}
	if text, ok := r.seekTag("DISTANCE FACTOR"); ok {
		n.DistanceFactor = r.parseNumber("distance factor", text)
	}
	return n, r.err
}

// findEmptyColumn returns the name of the empty field in a full row separated by single tabs, or "".
func findEmptyColumn(row string) string {
	fields := strings.Split(strings.TrimSpace(row), "\t")
	if i := slices.Index(fields, ""); i >= 0 && len(fields) == len(linkColumns) && len(strings.Fields(row)) == len(fields)-1 {
		return linkColumns[i]
	}
	return ""
}

func (r *tntpReader) parseLink(fields []string) Link {
	l := Link{From: r.parseNodeID(linkColumns[0], fields[0]), To: r.parseNodeID(linkColumns[1], fields[1]), Line: r.Line}
	for i, x := range []*float64{&l.Capacity, &l.Length, &l.FreeFlowTime, &l.B, &l.Power} {
		*x = r.parseNumber(linkColumns[2+i], fields[2+i])
	}
	if len(fields) > tollColumn {
		l.Toll = r.parseNumber(linkColumns[tollColumn], fields[tollColumn])
	}
	return l
}

// ReadDemand parses data as a TNTP trips file or, depending on the name file or the header, as a spreadsheet or
// a zip archive of such files.
func ReadDemand(file string, data []byte) (Demand, error) {
	if source.Extension(file) == ".zip" {
		return readZippedDemand(file, data)
	} else if IsSpreadsheet(file) || hasCSVHeader(data) {
		return readTripSheet(file, data)
	}
	const originKeyword = "origin"
	d, r := Demand{File: file}, newTNTPReader(file)
	origin, total := -1, 0.0
	d.Trips = allocateEntries[Trips](r, "entries", bytes.Count(data, []byte(":")), maxTripEntries)
	r.forEachRow(data, func(row string) {
		if len(row) >= len(originKeyword) && strings.EqualFold(row[:len(originKeyword)], originKeyword) {
			var number string
			number, row = cutFirstToken(row[len(originKeyword):])
			origin = r.parseNodeID(originKeyword, number)
		}
		for row = strings.TrimLeft(row, "; \t"); row != "" && r.err == nil; row = strings.TrimLeft(row, "; \t") {
			destination, rest, hasColon := strings.Cut(row, ":")
			if !hasColon || origin < 0 {
				r.recordError(`expected a line such as "Origin 1", and then entries such as "2 : 100;"; start comments with ~`)
				return
			}
			var flow string
			flow, row = cutFirstToken(rest)
			t := Trips{origin, r.parseNodeID("destination", strings.TrimSpace(destination)), r.parseNumber("number of trips", flow), r.Line}
			if total += t.Flow; t.Flow != 0 {
				d.Trips = append(d.Trips, t)
			}
		}
	})
	const totalTolerance = 0.01 // published totals are rounded; a larger shortfall indicates truncation
	if text, ok := r.seekTag("TOTAL OD FLOW"); ok && total < (1-totalTolerance)*r.parseNumber("total flow", text) {
		r.recordError("the trips add up to only %.8g; if none is missing, correct this line", total)
	}
	return d, r.err
}

// Limits on the files.
const (
	maxNetworkLines = 1 << 22 // of a network
	maxTripEntries  = 1 << 24
)

// allocateEntries returns a slice with capacity count, or records an error if count exceeds limit or the available
// memory.
func allocateEntries[T any](r *tntpReader, description string, count, limit int) []T {
	const copies = 3 // New sorts and indexes copies of the entries
	if count > limit {
		r.recordError("the file has more than the limit of %d %s", limit, description)
	} else if err := memory.CheckAvailable(float64(copies * count * int(reflect.TypeFor[T]().Size()))); err != nil {
		r.recordError("reading the file's %d %s %w", count, description, err)
	}
	if r.err != nil {
		return nil
	}
	return make([]T, 0, count)
}

func cutFirstToken(text string) (token, rest string) {
	text = strings.TrimSpace(text)
	for i := range len(text) {
		if text[i] <= ' ' || text[i] == ';' {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// tntpReader parses a TNTP file, and records the first error.
type tntpReader struct {
	source.Position
	tags map[string]source.Position
	err  error
}

func newTNTPReader(file string) *tntpReader {
	return &tntpReader{File: file, tags: map[string]source.Position{}}
}

func (r *tntpReader) recordError(format string, args ...any) {
	if r.err == nil {
		r.err = r.Errorf(format, args...)
	}
}

// forEachRow records the metadata tags, and calls read with each other line, without its comment.
func (r *tntpReader) forEachRow(data []byte, read func(row string)) {
	if r.err != nil {
		return
	}
	text := strings.ReplaceAll(strings.ReplaceAll(source.DecodeText(data), "\r\n", "\n"), "\r", "\n")
	for r.Text = range strings.Lines(text) {
		r.Line++
		row := stripComment(r.Text)
		if name, _, closed := strings.Cut(row, ">"); closed && row[0] == '<' {
			r.tags[strings.ToUpper(strings.Join(strings.Fields(name[1:]), " "))] = r.Position
		} else if strings.Trim(row, ";") != "" {
			read(row)
		}
		if r.err != nil {
			return
		}
	}
}

func stripComment(line string) string {
	line, _, _ = strings.Cut(line, "~")
	return strings.TrimSpace(line)
}

// seekTag returns the value of the tag name, if present, and sets the error position to its line.
func (r *tntpReader) seekTag(name string) (value string, found bool) {
	position, found := r.tags[name]
	if found {
		r.Position = position
		_, value, _ = strings.Cut(stripComment(position.Text), ">")
	}
	return strings.TrimSpace(value), found
}

func (r *tntpReader) parseNumber(description, text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrRange) {
		r.recordError("the %s, %s, is too large", description, source.QuoteTruncated(text))
	} else if err != nil || math.IsNaN(x) {
		r.recordError("the %s, %s, is not a number such as 1234.5", description, source.QuoteTruncated(text))
	}
	return x
}

func (r *tntpReader) parseNodeID(description, text string) int {
	x, err := strconv.ParseFloat(text, 64) // some tools write 12.0
	if err != nil || !isNodeID(x) {
		r.recordError("the %s, %s, is not a node's number", description, source.QuoteTruncated(text))
	}
	return int(x)
}

func isNodeID(x float64) bool { return x >= 0 && x < 1<<53 && x == math.Floor(x) }
