package routing

import (
	"encoding/json/v2"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

var nodeIDNames = []string{"node", "node_id", "id", "nodeid", "n"}

// Nodes is what a node file adds to a [Network], in the fields of the same names.
type Nodes struct {
	Coordinates []NodeCoordinates
	Centroids   map[int]bool
	Zones       map[int][]int
}

// ReadNodes parses data as GeoJSON points, a spreadsheet such as the node table of GMNS or AequilibraE, or a TNTP
// node file.
func ReadNodes(file string, data []byte) (Nodes, error) {
	if text := strings.TrimSpace(source.DecodeText(data)); strings.HasPrefix(text, "{") {
		return readGeoJSONNodes(file, text)
	} else if IsSpreadsheet(file) || hasCSVHeader(data) {
		return readNodeSheet(file, data)
	}
	coordinates, err := ReadCoordinates(file, data)
	return Nodes{Coordinates: coordinates}, err
}

func readGeoJSONNodes(file, text string) (nodes Nodes, err error) {
	var collection struct {
		Features []struct {
			ID         any            `json:"id"`
			Properties map[string]any `json:"properties"`
			Geometry   struct {
				Coordinates []float64 `json:"coordinates"`
			} `json:"geometry"`
		} `json:"features"`
	}
	position, isListed := source.Position{File: file}, map[int]bool{}
	if err := json.Unmarshal([]byte(text), &collection); err != nil {
		return nodes, position.Errorf("cannot read the nodes as a GeoJSON collection of points: %w", err)
	} else if len(collection.Features) == 0 {
		return nodes, position.Errorf("the file has no nodes")
	}
	for i, feature := range collection.Features {
		id, bestRank := feature.ID, len(nodeIDNames)
		for key, value := range feature.Properties {
			if rank := slices.IndexFunc(nodeIDNames, func(name string) bool { return table.IsSameName(key, name) }); rank >= 0 && rank < bestRank {
				id, bestRank = value, rank
			}
		}
		node, err := strconv.ParseFloat(fmt.Sprint(id), 64)
		point := feature.Geometry.Coordinates
		if err != nil || !isNodeID(node) || len(point) < 2 || isListed[int(node)] {
			return nodes, position.Errorf("feature %d must be a point, with a node's number of its own in the property node_id or id", i+1)
		}
		nodes.Coordinates, isListed[int(node)] = append(nodes.Coordinates, NodeCoordinates{int(node), point[0], point[1]}), true
	}
	return nodes, nil
}

func readNodeSheet(file string, data []byte) (nodes Nodes, err error) {
	t, err := readColumns(file, data)
	if err != nil {
		return nodes, err
	}
	id, err := t.Require(table.Field{Names: nodeIDNames})
	if err != nil {
		return nodes, err
	}
	r, isListed := &rowReader{Columns: t}, map[int]bool{}
	x, y := r.findColumn("x", "x_coord", "xcoord", "longitude", "lon", "lng"), r.findColumn("y", "y_coord", "ycoord", "latitude", "lat")
	zone, kind, flag := r.findColumn("zone_id"), r.findColumn("node_type"), r.findColumn("is_centroid")
	if (x == nil || y == nil) && zone == nil && flag == nil {
		r.recordError(t.Errorf("the nodes need the columns x and y"))
	}
	nodes.Centroids, nodes.Zones = map[int]bool{}, map[int][]int{}
	for row := 0; row < t.Len() && r.err == nil; row++ {
		node := r.readID(id, row)
		if isListed[node] {
			r.recordError(id.Cell(row).Errorf("node %d is on an earlier line too", node))
		}
		if isListed[node] = true; readWord(x, row) != "" && readWord(y, row) != "" {
			nodes.Coordinates = append(nodes.Coordinates, NodeCoordinates{node, r.readNumber(x, row, 0), r.readNumber(y, row, 0)})
		}
		if r.readFlag(flag, row, readWord(kind, row) == "centroid") {
			nodes.Centroids[node] = true
		}
		if readWord(zone, row) != "" && r.readNumber(zone, row, 0) >= 0 { // some tools write -1 for no zone
			zoneID := r.readID(zone, row)
			nodes.Zones[zoneID] = append(nodes.Zones[zoneID], node)
		}
	}
	if nodes.selectZoneNodes(isListed); len(nodes.Centroids) == t.Len() { // no route could have a second link
		nodes.Centroids = nil
	}
	return nodes, r.err
}

// selectZoneNodes keeps the nodes of each zone at which its trips start and end. If most zones contain a node with
// their own ID, zones are numbered as their nodes. Otherwise a zone keeps its centroids, if it has any.
func (nodes *Nodes) selectZoneNodes(isListed map[int]bool) {
	matchCount := 0
	for id, members := range nodes.Zones {
		if slices.Contains(members, id) {
			matchCount++
		}
		if centroids := slices.DeleteFunc(slices.Clone(members), func(node int) bool { return !nodes.Centroids[node] }); len(centroids) > 0 {
			nodes.Zones[id] = centroids
		}
	}
	if len(nodes.Zones) == 0 {
		nodes.Zones = nil
	} else if 2*matchCount > len(nodes.Zones) {
		for node := range isListed {
			nodes.Zones[node] = []int{node}
		}
	}
}
