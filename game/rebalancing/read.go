package rebalancing

import (
	"cmp"
	"math"
	"strings"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// Layout holds the settings that a file of trips does not determine. Its zero value serves most files.
type Layout struct {
	// Columns names the columns that Settle does not recognise, by one of the [ListColumnRoles].
	Columns map[string]string
	Dates   DateOrder
	// DayStartHour is the hour, on the file's clock, at which the trucks restock.
	DayStartHour float64
	// CellSize is the side in metres of the squares that stand for stations, where trips have only
	// positions. With a list of stations, it is how far from one a trip may be.
	CellSize float64
}

// DefaultCellSize is about a five-minute walk.
const DefaultCellSize = 400

func parseTable(name string, data []byte) (*table.Columns, error) {
	sheet, err := table.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return sheet.ReadColumns()
}

// ReadStations reads a table with an id or a name for each station, and perhaps its position. The
// notices list what it ignored.
func ReadStations(name string, data []byte) (stations []Station, notices []string, err error) {
	t, err := parseTable(name, data)
	if err != nil {
		return nil, nil, err
	}
	e := endpointColumns{}
	for attribute, names := range columnSuffixes {
		e[attribute] = findColumn(t, names...)
	}
	if e["station"] = cmp.Or(e["station"], findColumn(t, "number", "code", "shortname")); !e.hasStation() {
		return nil, nil, t.Errorf("no column names the stations; call one station_id or name")
	}
	stations, lines := make([]Station, t.Len()), map[string]int{}
	for row := range stations {
		s, cell := &stations[row], cmp.Or(e["station"], e["name"]).Cell(row)
		if *s, err = e.readStation(row); err != nil {
			return nil, nil, err
		} else if s.ID == "" {
			return nil, nil, cell.Errorf("this station has no id and no name")
		} else if line, twice := lines[s.ID]; twice {
			return nil, nil, cell.Errorf("the station %s is also on line %d; keep one", source.QuoteTruncated(s.ID), line)
		}
		lines[s.ID] = cell.Line()
	}
	return stations, t.Notices(), nil
}

var groupedDigits = lazyregexp.New(`^\d{1,3}([,\pZ]\d{3})+$`)

// normaliseID undoes the formatting of an id that a spreadsheet or pandas took for a number.
func normaliseID(id string) string {
	if !strings.ContainsFunc(id, isNotDigit) || !groupedDigits().MatchString(id) {
		return strings.TrimSuffix(id, ".0")
	}
	return strings.Join(strings.FieldsFunc(id, isNotDigit), "")
}

func isNotDigit(r rune) bool { return r < '0' || r > '9' }

// readStation reads what a row says of a location. Its ID is empty if it names none.
func (e endpointColumns) readStation(row int) (Station, error) {
	s := Station{Name: e.readText("name", row), Latitude: math.NaN(), Longitude: math.NaN()}
	s.ID = cmp.Or(normaliseID(e.readText("station", row)), s.Name)
	if e.readText("latitude", row) == "" || e.readText("longitude", row) == "" {
		return s, nil
	}
	latitude, badLatitude := e["latitude"].Cell(row).ParseNumber()
	longitude, badLongitude := e["longitude"].Cell(row).ParseNumber()
	// Operators write zeros, and worse, where a bike had no fix.
	if math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180 && latitude != 0 && longitude != 0 {
		s.Latitude, s.Longitude = latitude, longitude
	}
	return s, cmp.Or(badLatitude, badLongitude)
}

// ReadTrips reads trip records as operators publish them, docked or dockless. If stations are given,
// trucks fill only those. Otherwise they may fill any station or square that a trip starts from.
func ReadTrips(name string, data []byte, stations []Station, layout Layout) (Records, error) {
	t, err := parseTable(name, data)
	if err != nil {
		return Records{}, err
	}
	ends, err := findEndpointColumns(t, layout.Columns)
	if err != nil {
		return Records{}, err
	}
	trips, locations := make([]Trip, t.Len()), newLocationIndex(stations, cmp.Or(layout.CellSize, DefaultCellSize))
	if err := readTimes(trips, t, ends, layout); err != nil {
		return Records{}, err
	}
	hasStations := ends[0].hasStation() && ends[1].hasStation()
	switch {
	case hasStations || ends[0].hasPosition() && ends[1].hasPosition():
	case !ends[0].hasStation() && !ends[0].hasPosition():
		return Records{}, newMissingColumnError(t, "where a trip starts", "start_station")
	default:
		return Records{}, newMissingColumnError(t, "where a trip ends", "end_station")
	}
	locator := &locator{locations: locations, ends: ends, rowCount: t.Len(), hasStations: hasStations, listed: stations}
	var notices []string
	// The starts come first, so that locations where trips only end are not stations.
	for side := range ends {
		indices, sideNotices, err := locator.locateTripEndpoints(side)
		if err != nil {
			return Records{}, err
		}
		for row, index := range indices {
			*[]*int{&trips[row].From, &trips[row].To}[side] = index
		}
		for _, notice := range sideNotices {
			notices = append(notices, t.Noticef("%s", notice))
		}
		if stations == nil {
			locations.sortLocations(trips)
			stations = locations.locations
		}
	}
	return Records{
		Stations: locations.locations[:len(stations)], Unlisted: locations.locations[len(stations):], Trips: trips, Notices: append(notices, t.Notices()...),
	}, nil
}

// HasTripColumns reports whether a file is a table whose columns say where trips start and end.
func HasTripColumns(name string, data []byte) bool {
	t, err := parseTable(name, data)
	if err != nil {
		return false
	}
	ends, err := findEndpointColumns(t, nil)
	return err == nil && (ends[0].hasStation() || ends[0].hasPosition()) && (ends[1].hasStation() || ends[1].hasPosition())
}
