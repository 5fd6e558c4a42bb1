package rebalancing

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/internal/input/table"
)

// An locationIndex numbers the locations that trips start and end at.
type locationIndex struct {
	locations []Station
	ids       map[string]int
	names     map[string]int
	cellSize  float64
	squares   map[square]int
	listed    map[square][]int // the stations that were given, by the squares within their reach
}

// A square counts cells north of the equator and east of Greenwich.
type square struct{ north, east int }

const metresPerDegree = 111_195

func newLocationIndex(stations []Station, cell float64) *locationIndex {
	a := &locationIndex{ids: map[string]int{}, names: map[string]int{}, cellSize: cell, squares: map[square]int{}, listed: map[square][]int{}}
	for i, s := range stations {
		if a.addLocation(s); math.IsNaN(s.Latitude) {
			continue
		}
		for k := range 9 {
			north := a.computeGridCell(s).north + k/3 - 1
			near := square{north, int(math.Floor(s.Longitude/a.computeCellWidth(north))) + k%3 - 1}
			a.listed[near] = append(a.listed[near], i)
		}
	}
	return a
}

func (a *locationIndex) addLocation(s Station) int {
	a.ids[s.ID], a.locations = len(a.locations), append(a.locations, s)
	if s.Name != "" {
		a.names[table.NormalizeLabel(s.Name)] = len(a.locations) - 1
	}
	return len(a.locations) - 1
}

// findByName finds a location by its id, or else by its name.
func (a *locationIndex) findByName(s Station) int {
	if s.ID == "" {
		return UnknownLocation
	}
	i, known := a.ids[s.ID]
	if !known {
		i, known = a.names[table.NormalizeLabel(cmp.Or(s.Name, s.ID))]
	}
	if !known {
		return a.addLocation(s)
	}
	if location := &a.locations[i]; math.IsNaN(location.Latitude) {
		location.Latitude, location.Longitude = s.Latitude, s.Longitude
	}
	return i
}

// computeCellWidth returns the degrees of longitude that a cell spans, in a row of them.
func (a *locationIndex) computeCellWidth(north int) float64 {
	height := a.cellSize / metresPerDegree
	return height / max(math.Cos((float64(north)+0.5)*height*math.Pi/180), 0.01)
}

func (a *locationIndex) computeGridCell(s Station) square {
	north := int(math.Floor(s.Latitude * metresPerDegree / a.cellSize))
	return square{north, int(math.Floor(s.Longitude / a.computeCellWidth(north)))}
}

// findNearest returns the nearest listed station within a cell's side of a position, or [UnknownLocation].
func (a *locationIndex) findNearest(s Station) int {
	at, nearest, reach := a.computeGridCell(s), UnknownLocation, 1.0
	for _, i := range a.listed[at] {
		north, east := (s.Latitude-a.locations[i].Latitude)*metresPerDegree/a.cellSize, (s.Longitude-a.locations[i].Longitude)/a.computeCellWidth(at.north)
		if cells := math.Hypot(north, east); cells < reach {
			nearest, reach = i, cells
		}
	}
	return nearest
}

// findGridCellLocation returns the location that stands for the square of a position.
func (a *locationIndex) findGridCellLocation(s Station) int {
	at := a.computeGridCell(s)
	if _, known := a.squares[at]; !known {
		latitude, longitude := (float64(at.north)+0.5)*a.cellSize/metresPerDegree, (float64(at.east)+0.5)*a.computeCellWidth(at.north)
		a.squares[at] = a.addLocation(Station{ID: fmt.Sprintf("%.4f %.4f", latitude, longitude), Latitude: latitude, Longitude: longitude})
	}
	return a.squares[at]
}

// sortLocations renumbers the locations in the order of their ids, so that the order of a file's rows changes nothing.
func (a *locationIndex) sortLocations(trips []Trip) {
	old := slices.Clone(a.locations)
	slices.SortFunc(a.locations, func(s, t Station) int { return cmp.Or(len(s.ID)-len(t.ID), cmp.Compare(s.ID, t.ID)) })
	for i, s := range a.locations {
		a.ids[s.ID] = i
	}
	for name, i := range a.names {
		a.names[name] = a.ids[old[i].ID]
	}
	for at, i := range a.squares {
		a.squares[at] = a.ids[old[i].ID]
	}
	for i, t := range trips {
		if t.From != UnknownLocation {
			trips[i].From = a.ids[old[t.From].ID]
		}
	}
}
