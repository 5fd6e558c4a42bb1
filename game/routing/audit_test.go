package routing_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/testutil/roadtest"
	"example.com/settle.git/internal/testutil/shareddata"
	"example.com/settle.git/tape"
)

func auditFlows(g *routing.Game, file, text string) (routing.Certificate, error) {
	pool := tape.NewBatch(tape.Options{Replicates: 1, Threads: 1})
	defer pool.Close()
	certificate, _, err := g.AuditFlows(pool, file, []byte(text))
	return certificate, err
}

func TestAuditOfPublishedFlows(t *testing.T) {
	for _, stem := range []string{"SiouxFalls/SiouxFalls", "Anaheim/Anaheim"} {
		c := roadtest.ReadReferenceNetwork(t, stem)
		data, err := source.Read(shareddata.Dir(t, "tntp", stem+"_flow.tntp"))
		if err != nil {
			t.Fatal(err)
		}
		var flows []float64
		for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
			flow, _ := strconv.ParseFloat(strings.Fields(line)[2], 64)
			flows = append(flows, flow)
		}
		for _, c.DistanceFactor = range []float64{0, 0.01} {
			certificate, err := auditFlows(c.NewGame(t), "flow.tntp", string(data))
			if expected := c.ComputeGap(t, flows); err != nil || math.Abs(certificate.RelativeGap-expected) > 1e-12 {
				t.Errorf("%s: gap %g and error %v, expected %g", stem, certificate.RelativeGap, err, expected)
			}
		}
	}
}

// newTwoWayGame has 10 trips each way between 1 and 3, through 2 at a cost of 2 or directly at 3.
func newTwoWayGame(t testing.TB) *routing.Game {
	var c roadtest.Case
	for i, l := range []routing.Link{{From: 1, To: 2, FreeFlowTime: 1}, {From: 2, To: 3, FreeFlowTime: 1}, {From: 1, To: 3, FreeFlowTime: 3}} {
		l.ID = fmt.Sprint(i + 1)
		reversed := l
		reversed.From, reversed.To, reversed.IsReversed = l.To, l.From, true
		c.Links = append(c.Links, l, reversed)
	}
	c.Trips = []routing.Trips{{From: 1, To: 3, Flow: 10}, {From: 3, To: 1, Flow: 10}}
	return c.NewGame(t)
}

func TestAuditRefusesLostTrips(t *testing.T) {
	for text, expected := range map[string]string{
		"from,to,flow\n1,3,10\n3,1,10\n":                 "",
		"link_id,matrix_ab,matrix_ba\n3.000,10,10\n":     "",
		"From To Volume\n1 3 10\n3 1 10\n":               "",
		"from,to,flow\n1,3,10\n3,1,9\n":                  "at node 1",
		"from,to,flow\n1,3,9\n3,1,9\n":                   "at node 1",
		"from,to,flow\n1,3,10\n3,1,10\n1,3,1\n":          "more often",
		"from,to,flow\n1,3,10\n3,1,10\n1,4,1\n":          "no link from 1 to 4",
		"from,to,flow\n1,3,10\n3,1,10\n1,2,-1\n2,1,-1\n": "0 or more",
	} {
		certificate, err := auditFlows(newTwoWayGame(t), "flows", text)
		if expected == "" && (err != nil || math.Abs(certificate.RelativeGap-1.0/3) > 1e-15) || expected != "" && (err == nil || !strings.Contains(err.Error(), expected)) {
			t.Errorf("%q: gap %g and error %v, expected %q", text, certificate.RelativeGap, err, expected)
		}
	}
	// On the line 1-2-3-4 these flows balance at each node, and do not cross the middle.
	line := roadtest.Case{Trips: []routing.Trips{{From: 1, To: 4, Flow: 10}, {From: 4, To: 1, Flow: 10}}}
	for node := 1; node < 4; node++ {
		line.Links = append(line.Links, routing.Link{From: node, To: node + 1, FreeFlowTime: 1}, routing.Link{From: node + 1, To: node, FreeFlowTime: 1})
	}
	if _, err := auditFlows(line.NewGame(t), "flows", "1 2 30\n2 1 30\n3 4 30\n4 3 30\n"); err == nil || !strings.Contains(err.Error(), "do not carry") {
		t.Errorf("flows that skip a link gave the error %v", err)
	}
}

const (
	gmnsLinks        = "link_id,from_node_id,to_node_id,directed,length,free_speed,capacity,lanes,allowed_uses\na,1,2,false,2640,30,900,2,\"auto, bike\"\nb,2,3,true,5280,3,,,walk\n"
	aequilibraELinks = "link_id,a_node,b_node,direction,distance,modes,speed_ab,speed_ba,capacity_ab,capacity_ba\n7,1,2,0,1000,cw,60,30,1800,900\n8,2,3,-1,500,c,,60,,700\n9,1,3,0,10,w,,,,\n"
)

func TestModelTables(t *testing.T) {
	for text, expected := range map[string][][4]float64{
		gmnsLinks:        {{1, 2, 1, 1800}, {2, 1, 1, 1800}},
		aequilibraELinks: {{1, 2, 1, 1800}, {2, 1, 2, 900}, {3, 2, 0.5, 700}},
	} {
		var options routing.LinkOptions
		if text == gmnsLinks {
			options, _ = routing.ReadConfig("config.csv", []byte("dataset_name,long_length,speed\ntown,foot,mph\n"))
		}
		n, err := routing.ReadNetworkWithOptions("link.csv", []byte(text), options)
		var actual [][4]float64
		for _, l := range n.Links {
			actual = append(actual, [4]float64{float64(l.From), float64(l.To), math.Round(l.FreeFlowTime*1e9) / 1e9, l.Capacity})
		}
		if err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("links %v and error %v, expected %v", actual, err, expected)
		}
	}
}

const geoJSONNodes = `{"features": [{"properties": {"ID": 4}, "geometry": {"type": "Point", "coordinates": [1.5, 2]}}]}`

func TestNodeFormatsAgree(t *testing.T) {
	for file, text := range map[string]string{"n.geojson": geoJSONNodes, "n.csv": "y_coord,node_id,x_coord\n2,4,1.5\n", "n.tntp": "Node X Y\n4 1.5 2 ;\n"} {
		nodes, err := routing.ReadNodes(file, []byte(text))
		if expected := []routing.NodeCoordinates{{Node: 4, X: 1.5, Y: 2}}; err != nil || !reflect.DeepEqual(nodes.Coordinates, expected) {
			t.Errorf("%s: %v and error %v, expected %v", file, nodes.Coordinates, err, expected)
		}
	}
}

func TestZippedTripsAreSummed(t *testing.T) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range map[string]string{"am.tntp": "Origin 1\n2 : 5; 3 : 1;", "pm.csv": "from,to,trips\n1,2,7\n", "__MACOSX/._am.tntp": "\x00"} {
		member, _ := archive.Create(name)
		_, _ = member.Write([]byte(text))
	}
	_ = archive.Close()
	demand, err := routing.ReadDemand("trips.zip", data.Bytes())
	if expected := []routing.Trips{{From: 1, To: 2, Flow: 12}, {From: 1, To: 3, Flow: 1}}; err != nil || !reflect.DeepEqual(demand.Trips, expected) {
		t.Errorf("trips %v and error %v, expected %v", demand.Trips, err, expected)
	}
}

// FuzzScenarioFiles checks that no reader panics, and that an accepted file of flows has a gap from 0 to 1.
func FuzzScenarioFiles(f *testing.F) {
	for _, seed := range []string{gmnsLinks, aequilibraELinks, geoJSONNodes, "node_id,zone_id,x,y\n1,5,0,0\n", "long_length,speed\nkm,kph\n", "from,to,flow\n1,3,10\n3,1,10\n", "1 3 10\n3 1 10\n"} {
		f.Add(seed)
	}
	g := newTwoWayGame(f)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = routing.ReadNetwork("link.csv", []byte(text))
		_, _ = routing.ReadNodes("nodes", []byte(text))
		_, _ = routing.ReadConfig("config.csv", []byte(text))
		_, _ = routing.ReadDemand("trips.zip", []byte(text))
		if certificate, err := auditFlows(g, "flows", text); err == nil && !(0 <= certificate.RelativeGap && certificate.RelativeGap <= 1) {
			t.Errorf("the gap is %g", certificate.RelativeGap)
		}
	})
}
