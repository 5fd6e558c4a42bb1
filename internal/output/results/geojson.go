package results

import (
	"bufio"
	"encoding/json/jsontext"
	"io"
	"strconv"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/tape"
)

// listGeoJSONFiles returns flows.geojson if tables have the flows of links and the coordinates of their nodes.
func listGeoJSONFiles(tables []game.Table) []outputFile {
	in := plot.Input{Tables: tables}
	links, hasLinks := in.FindTable("flows", "from", "to")
	nodes, hasNodes := in.FindTable("nodes", "node", "x", "y")
	if !hasLinks || !hasNodes {
		return nil
	}
	return []outputFile{{"flows.geojson", func(w io.Writer) error { return writeGeoJSON(w, links, nodes) }}}
}

// writeGeoJSON writes a straight line for each link, with its row as the properties. A link whose nodes have no
// coordinates has a null geometry.
func writeGeoJSON(file io.Writer, links, nodes plot.Frame) error {
	positions, xs, ys := map[string]string{}, nodes.GetNumbers("x"), nodes.GetNumbers("y")
	for i, node := range nodes.GetStrings("node") {
		positions[node] = "[" + string(appendJSONCell(append(appendJSONCell(nil, xs[i]), ','), ys[i])) + "]"
	}
	w, from, to := bufio.NewWriter(file), links.GetStrings("from"), links.GetStrings("to")
	text := []byte(`{"type":"FeatureCollection","features":[`)
	for i, row := range links.Rows {
		geometry := "null"
		if start, end := positions[from[i]], positions[to[i]]; start != "" && end != "" {
			geometry = `{"type":"LineString","coordinates":[` + start + "," + end + "]}"
		}
		text = append(append(text, "\n"+`{"type":"Feature","geometry":`...), geometry+`,"properties":{`...)
		for j, cell := range row {
			text = append(appendJSONCell(append(appendJSONCell(text, links.Columns[j]), ':'), cell), ',')
		}
		if text = append(text[:len(text)-1], "}}"...); i < len(links.Rows)-1 {
			text = append(text, ',')
		}
		_, _ = w.Write(text) // Flush returns the error
		text = text[:0]
	}
	_, _ = w.WriteString("\n]}\n")
	return w.Flush()
}

// appendJSONCell appends a cell of a table, with null for a number that is not finite.
func appendJSONCell(text []byte, cell any) []byte {
	switch x := cell.(type) {
	case string:
		text, _ = jsontext.AppendQuote(text, x) // invalid UTF-8 is replaced
		return text
	case int:
		return strconv.AppendInt(text, int64(x), 10)
	case float64:
		if tape.IsFinite(x) {
			return strconv.AppendFloat(text, x, 'g', -1, 64)
		}
	}
	return append(text, "null"...)
}
