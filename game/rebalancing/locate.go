package rebalancing

import (
	"fmt"
	"math"
)

// A locator finds the location of each end of each trip: the station that the row names, or else the nearest
// station within a cell's side of its position, or else the square of its position. Each row is located
// by itself, so files that mix docked and dockless trips lose none.
type locator struct {
	locations   *locationIndex
	ends        [2]endpointColumns
	rowCount    int
	hasStations bool           // both ends have a column of stations; otherwise only positions count
	listed      []Station      // those that the user gave
	docks       *locationIndex // the stations with a known position; nil until a trip needs them
}

// locateTripEndpoints returns the location of each trip's start (side 0) or end (side 1), and notices of the trips that
// name no station.
func (l *locator) locateTripEndpoints(side int) (indices []int, notices []string, err error) {
	indices = make([]int, l.rowCount)
	unnamedCount, lostCount := 0, 0
	for row := range indices {
		s, err := l.ends[side].readStation(row)
		switch {
		case err != nil:
			return nil, nil, err
		case s.ID != "" && l.hasStations:
			indices[row] = l.locations.findByName(s)
		case math.IsNaN(s.Latitude):
			indices[row] = UnknownLocation
			lostCount++
		default:
			indices[row] = l.locatePosition(s)
			unnamedCount++
		}
	}
	name := sides[side].name
	if unnamedCount > 0 && l.hasStations {
		notices = append(notices, fmt.Sprintf("trips with no %s station, which are located by their position: %d of %d", name, unnamedCount, l.rowCount))
	}
	if outcome := [2]string{"are left out", "return no bike"}[side]; lostCount > 0 {
		notices = append(notices, fmt.Sprintf("trips with no %s station or position, which %s: %d of %d", name, outcome, lostCount, l.rowCount))
	}
	return indices, notices, nil
}

func (l *locator) locatePosition(s Station) int {
	if l.docks == nil {
		l.docks = newLocationIndex(l.listDocks(), l.locations.cellSize)
	}
	if nearest := l.docks.findNearest(s); nearest != UnknownLocation {
		return l.locations.findByName(l.docks.locations[nearest])
	}
	return l.locations.findGridCellLocation(s)
}

// listDocks returns the listed stations and those that any trip names, each with its first known position.
func (l *locator) listDocks() []Station {
	docks := newLocationIndex(l.listed, l.locations.cellSize)
	for _, e := range l.ends {
		for row := 0; row < l.rowCount && l.hasStations; row++ {
			if s, err := e.readStation(row); err == nil { // locateTripEndpoints reports the error
				docks.findByName(s)
			}
		}
	}
	return docks.locations
}
