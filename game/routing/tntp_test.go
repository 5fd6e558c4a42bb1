package routing_test

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/testutil/roadtest"
	"example.com/settle.git/internal/testutil/shareddata"
)

const (
	plainNetwork = `<NUMBER OF NODES> 3
<FIRST THRU NODE> 1
<NUMBER OF LINKS> 3
<END OF METADATA>
~ from to capacity length time b power speed toll type
1	2	10	3	2	0.5	4	0	7	1	;
2	3	20	4	1	0.5	4	0	0	1	;
1	3	30	5	6	0.5	4	0	0	1	;
`
	plainTrips = `<TOTAL OD FLOW> 30
<END OF METADATA>
Origin 1
 2 : 10; 3 : 20;
`
)

func parseGame(network, trips string) (*routing.Game, error) {
	n, err := routing.ReadNetwork("net", []byte(network))
	if err != nil {
		return nil, err
	}
	d, err := routing.ReadDemand("trips", []byte(trips))
	if err != nil {
		return nil, err
	}
	return routing.New(n, d)
}

func parseEditedGame(pairs ...string) (*routing.Game, error) {
	edit := strings.NewReplacer(pairs...)
	return parseGame(edit.Replace(plainNetwork), edit.Replace(plainTrips))
}

func TestFormattingVariantsGiveSameGame(t *testing.T) {
	expected, err := parseEditedGame()
	if err != nil {
		t.Fatal(err)
	}
	for name, edits := range map[string][]string{
		"CRLF":                  {"\n", "\r\n"},
		"CR":                    {"\n", "\r"},
		"byte-order mark":       {"<NUMBER OF NODES>", "\ufeff<NUMBER OF NODES>", "<TOTAL", "\ufeff<TOTAL"},
		"spaces":                {"\t", "  "},
		"aligned with tabs":     {"\t", "\t\t"},
		"no semicolons":         {";", ""},
		"tight":                 {"\t;", ";", " : ", ":", "; ", ";"},
		"comments":              {";\n", "; ~ a; b: c\n~\n"},
		"text after metadata":   {"METADATA>", "METADATA> ~ from to ; ."},
		"lower case":            {"Origin", "origin", "<NUMBER OF LINKS>", "<number of links>"},
		"trips on origin line":  {"Origin 1\n", "Origin 1 "},
		"huge declared count":   {"NODES> 3", "NODES> 99999999999999"},
		"rounded total":         {"FLOW> 30", "FLOW> 3.01e+001"},
		"trips that go nowhere": {"Origin 1\n", "Origin 9\nOrigin 2\n3 : 0.0;\nOrigin 1\n1 : 5;"},
		"trips out of order":    {"2 : 10; 3 : 20;", "3 : 20;\nOrigin 1\n2.0 : 1e1"},
	} {
		got, err := parseEditedGame(edits...)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !reflect.DeepEqual([]any{got.Arcs, got.CostFunctions, got.Pairs}, []any{expected.Arcs, expected.CostFunctions, expected.Pairs}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFactorsInTagsAddToTheCost(t *testing.T) {
	g, err := parseEditedGame("<FIRST THRU NODE> 1", "<TOLL FACTOR> 10\n<DISTANCE FACTOR> 100")
	if err != nil {
		t.Fatal(err)
	}
	if got, expected := g.BuildTables([]float64{20, 0, 0})[0].Rows[0], []any{1, 2, 20.0, 2*(1+0.5*16) + 70 + 300.0, 2.0}; !reflect.DeepEqual(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

func TestLargeNodeNumbersAreAccepted(t *testing.T) {
	g, err := parseGame("2146237932 5 1 1 1 0 1\n5 7 1 1 inf 0 1", "Origin 2146237932\n5:1")
	if err != nil {
		t.Fatal(err)
	}
	if got, expected := g.BuildTables([]float64{1})[0].Rows, [][]any{{2146237932, 5, 1.0, 1.0, 1.0}, {5, 7, 0.0, math.Inf(1), 0.0}}; !reflect.DeepEqual(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

func TestErrorsNamePositionAndCause(t *testing.T) {
	for expected, edits := range map[string][]string{
		"net:3: the file has 3 links":                          {"LINKS> 3", "LINKS> 4000000000000"},
		`net:6: the capacity, "1,0", is not a number`:          {"\t10\t", "\t1,0\t"},
		`net:6: the capacity, "NaN", is not a number`:          {"\t10\t", "\tNaN\t"},
		`net:6: the free-flow time, "1e999", is too large`:     {"3\t2\t", "3\t1e999\t"},
		"net:6: the link from 1 to 2 has a capacity of -1":     {"\t10\t", "\t-1\t"},
		"net:6: the link from 1 to 2 would cost":               {"\t10\t", "\t1e-60\t"},
		"net:6: the link from 1 to 2 costs -5":                 {"<FIRST THRU NODE>", "<TOLL FACTOR>", "\t7\t", "\t-7\t"},
		"net:7: the link's length is empty":                    {"20\t4", "20\t"},
		"net:7: this link has 9 fields":                        {"20\t4", "20"},
		`net:7: the first node, "2.5", is not a node's number`: {"2\t3\t20", "2.5\t3\t20"},
		"net:6: there is text after the semicolon":             {";\n2\t", "; 2\t"},
		"net:1: a link needs":                                  {"<NUMBER OF NODES>", "nodes"},
		"trips:1: the trips add up to only 10":                 {"3 : 20;", ""},
		"trips:3: expected a line such as":                     {"Origin 1\n", ""},
		`trips:4: the number of trips, "", is not`:             {"20;", ""},
		"trips:4: the trips from 1 to 2 are given twice":       {"3 : 20", "2 : 20"},
		"trips:4: the trips from 1 to 4 name a node":           {"3 : 20", "4 : 20"},
		"trips:4: the trips from 1 to 2 number -1":             {"2 : 10; 3 : 20", "2 : -1; 3 : 31"},
		"trips:4: the trips from 3 to 2 have no route":         {"Origin 1", "Origin 3"},
		"the link from 1 to 2 is closed":                       {"\t10\t", "\t0\t"},
		"below the first thru node, 3":                         {"NODE> 1", "NODE> 3", "1\t3\t30", "3\t1\t30"},
		"trips: there are no trips":                            {"2 : 10; 3 : 20", "1 : 30"},
	} {
		_, err := parseEditedGame(edits...)
		if _, ok := errors.AsType[*game.InputError](err); !ok || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestPublicNetworkFilesAreParsed(t *testing.T) {
	for stem, expected := range map[string][2]int{
		"Berlin-Friedrichshain/friedrichshain-center": {523, 23},
		"Eastern-Massachusetts/EMA":                   {258, 56},
		"Terrassa-Asymmetric/Terrassa-Asym":           {3264, 55},
	} {
		if g := roadtest.ReadReferenceNetwork(t, stem).NewGame(t); [2]int{len(g.Arcs), len(g.Origins)} != expected {
			t.Errorf("%s has %d arcs and %d origins, expected %v", stem, len(g.Arcs), len(g.Origins), expected)
		}
	}
	data, err := source.Read(shareddata.Dir(t, "tntp", "Munich", "munich_net.tntp"))
	if err == nil {
		_, err = routing.ReadNetwork("munich", data)
	}
	if err == nil || !strings.HasPrefix(err.Error(), "munich:1418: the link's free-flow time is empty") {
		t.Errorf("got %v", err)
	}
}
