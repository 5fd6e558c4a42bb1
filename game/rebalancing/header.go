package rebalancing

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// The two ends of a trip, with the words that operators have for each.
var sides = [2]struct {
	name  string
	words []string
}{
	{"start", []string{"start", "started", "starting", "from", "origin", "departure", "depart", "checkout", "begin", "pickup", "rental", "rent", "unlock"}},
	{"end", []string{"end", "ended", "ending", "stop", "stopped", "to", "destination", "dest", "return", "arrival", "checkin", "dropoff", "finish", "lock"}},
}

// columnSuffixes has, for each attribute of an endpoint, the suffixes of a column's name, the best first.
var columnSuffixes = map[string][]string{
	"station": {
		"stationid", "stationnumber", "stationnum", "stationno", "stationcode", "kioskid", "terminalid", "terminalnumber", "terminal",
		"dockid", "hubid", "locationid", "placeid", "id", "station", "kiosk", "dock", "hub", "location", "place",
	},
	"name":      {"stationname", "kioskname", "dockname", "hubname", "locationname", "placename", "name"},
	"time":      {"at", "datetime", "dateandtime", "timestamp", "time", "timems", "ts"},
	"date":      {"date"},
	"latitude":  {"latitude", "lat", "stationlatitude", "stationlat", "kiosklatitude", "locationlatitude"},
	"longitude": {"longitude", "lon", "lng", "long", "stationlongitude", "stationlon", "stationlng", "stationlong", "kiosklongitude", "locationlongitude"},
}

// ListColumnRoles lists what a column of the trips may be said to hold, such as start_station.
func ListColumnRoles() (roles []string) {
	for _, side := range sides {
		for attribute := range columnSuffixes {
			roles = append(roles, side.name+"_"+attribute)
		}
	}
	slices.Sort(roles)
	return roles
}

var fillerWords = strings.NewReplacer("trip", "", "ride", "", "local", "", "utc", "", "centroid", "")

// normaliseName keeps only the letters of a name, and drops filler words.
func normaliseName(name string) string {
	return fillerWords.Replace(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name))
}

// findColumn returns the column that has the earliest of the normalised names, or nil.
func findColumn(t *table.Columns, names ...string) *table.Column {
	normalisedNames := t.Names()
	for i := range normalisedNames {
		normalisedNames[i] = normaliseName(normalisedNames[i])
	}
	for _, name := range names {
		if i := slices.Index(normalisedNames, name); i >= 0 {
			return &t.All()[i]
		}
	}
	return nil
}

// An endpointColumns has the columns for one end of the trips, by attribute.
type endpointColumns map[string]*table.Column

// findEndpointColumns finds the columns that the user has not named.
func findEndpointColumns(t *table.Columns, named map[string]string) (ends [2]endpointColumns, err error) {
	for i, side := range sides {
		ends[i] = endpointColumns{}
		for attribute, suffixes := range columnSuffixes {
			var names []string
			for _, rest := range suffixes {
				for _, word := range side.words {
					names = append(names, word+rest, rest+word)
				}
			}
			ends[i][attribute] = findColumn(t, names...)
		}
		// A bare "Departure" is a time if it looks like one, and a location otherwise.
		if bare := findColumn(t, side.words...); bare != nil {
			attribute := "station"
			if _, ok := newTimestampParser().parseTimestamp(bare.PeekCell(0).Text()); ok {
				attribute = "time"
			}
			ends[i][attribute] = cmp.Or(ends[i][attribute], bare)
		}
	}
	for _, role := range ListColumnRoles() {
		if name, given := named[role]; given {
			column, err := t.Column(name)
			if err != nil {
				return ends, err
			}
			side, attribute, _ := strings.Cut(role, "_")
			ends[slices.Index([]string{sides[0].name, sides[1].name}, side)][attribute] = &column
		}
	}
	if ends[0]["date"] == nil {
		ends[0]["date"] = findColumn(t, "date")
	}
	return ends, nil
}

func (e endpointColumns) hasTime() bool     { return e["time"] != nil || e["date"] != nil }
func (e endpointColumns) hasStation() bool  { return e["station"] != nil || e["name"] != nil }
func (e endpointColumns) hasPosition() bool { return e["latitude"] != nil && e["longitude"] != nil }

// readText returns a cell, which is empty if its column is absent or it stands for no value.
func (e endpointColumns) readText(attribute string, row int) string {
	if e[attribute] == nil {
		return ""
	}
	switch text := e[attribute].Cell(row).Text(); text {
	case "NULL", "null", "NA", "N/A", "NaN", "nan", "None", `\N`:
		return ""
	default:
		return text
	}
}

func newMissingColumnError(t *table.Columns, what, role string) error {
	return t.Errorf("no column is known to hold %s, among %s; name it, as in game.columns: {%s: NAME}",
		what, source.QuoteTruncated(strings.Join(t.Names(), ", ")), role)
}
