package catalog_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/testutil/spectest"
)

// fuzzFile fuzzes the file that replaces FILE in experiment. Each input must be read or cause an input error, and each
// seed must be read.
func fuzzFile(f *testing.F, name, experiment string, seeds ...string) {
	directory := f.TempDir()
	file, input := filepath.Join(directory, name), filepath.Join(directory, "experiment.yaml")
	if err := os.WriteFile(input, []byte(strings.ReplaceAll(experiment, "FILE", name)), 0o600); err != nil {
		f.Fatal(err)
	}
	read := func(t testing.TB, text string) error {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		doc, err := catalog.Builtin.Load(input, nil)
		if err == nil && name == "profile.json" {
			_, err = doc.AuditProfile(t.Context(), file, 1)
		} else if err == nil {
			_, err = doc.ReadExperiment(t.Context())
		}
		return err
	}
	for _, seed := range seeds {
		if f.Add(seed); read(f, seed) != nil {
			f.Fatal(read(f, seed))
		}
	}
	f.Fuzz(func(t *testing.T, text string) { expectSuccessOrInputError(t, read(t, text)) })
}

func expectSuccessOrInputError(t *testing.T, err error) {
	t.Helper()
	if _, invalid := errors.AsType[*game.InputError](err); err != nil && !invalid {
		t.Errorf("not an input error: %v", err)
	}
}

const (
	fuzzedRoads = `network: "1 2 10 1 1 0.15 4\n2 3 10 1 1 0.15 4\n1 3 10 1 3 0.15 4\n"`
	fuzzedTrips = `trips: "Origin 1\n3 : 5;\n"`
	fuzzedFirms = `players: [{name: firm, count: 3, actions: {q: [0, 1]}, reward: "q * (1 - sum(q))"}]`
)

func FuzzNetwork(f *testing.F) {
	fuzzFile(f, "a_net.tntp", "game: {type: routing, network: FILE, "+fuzzedTrips+"}",
		"<NUMBER OF LINKS> 2\n<FIRST THRU NODE> 2\n<TOLL FACTOR> 1\n~ note\n1\t2\t10\t1\t1\t0.15\t4\t0\t2\t1\t;\n2 3 1e3 1 1 0 1 0 0 1;\n")
}

func FuzzDemandForTrips(f *testing.F) {
	fuzzFile(f, "a_trips.tntp", "game: {type: routing, trips: FILE, "+fuzzedRoads+"}", "<TOTAL OD FLOW> 9\nOrigin 1\n2 : 1.5; 3 : 4;\nOrigin 2\n3:3.5\n")
}

func FuzzTolls(f *testing.F) {
	fuzzFile(f, "tolls.csv", "game: {type: routing, tolls: FILE, "+fuzzedRoads+", "+fuzzedTrips+"}", "from,to,toll\n1,2,0.5\n2,3,1\n")
}

func FuzzNodes(f *testing.F) {
	fuzzFile(f, "a_node.tntp", "game: {type: routing, nodes: FILE, "+fuzzedRoads+", "+fuzzedTrips+"}", "Node X Y ;\n1 0 0 ;\n2 1.5 1 ;\n3 2 0 ;\n")
}

func FuzzMarkovTable(f *testing.F) {
	fuzzFile(f, "states.csv", "game: {type: markov, file: FILE, discount: 0.5}",
		"state,a_x,a_y,u_x,u_y,phi_s,phi_t\ndelta,,,0.9,0.9,,\ns,l,l,1,2,0.5,0.5\ns,r,l,0,1,1,0\nt,l,l,1,-1,0,1\n",
		"state,a_x,a_y,u_x,u_y,to_state\ns,l,l,1,2,t\ns,r,l,0,1,s\nt,l,l,1,-1,s\n")
}

func FuzzCase(f *testing.F) {
	fuzzFile(f, "case.m", "game: {type: market, case: FILE}", `function mpc = two % a note
mpc.version = '2';
mpc.baseMVA = 100;
mpc.bus = [1 3 50 0 0 0 1 1 0 1 1 1 1; 2 1 50 0 0 0 1 1 0 1 1 1 1];
mpc.gen = [1 0 0 0 0 1 100 1 200 0
 2 0 0 0 0 1 100 1 200 0];
mpc.branch = [1, 2, 0, 0.1, 0, 80, 0, 0, ...
 0, 0, 1, -360, 360];
mpc.gencost = [2 0 0 3 0.1 5 0 0; 1 0 0 2 0 0 200 900];
mpc.bus_name = {'a'; 'b'};
`)
}

const (
	fuzzedPlants = `plants: "bus,capacity,cost\na,90,5\nb,90,7\n"`
	fuzzedLines  = `lines: "from,to\na,b\n"`
)

func FuzzMarketTables(f *testing.F) {
	// One table serves as all three, since each reader leaves out the others' columns.
	fuzzFile(f, "grid.csv", "game: {type: market, plants: FILE, lines: FILE, demand: FILE}",
		"from,to,reactance,limit,firm,bus,pmax,cost,quadratic,period,demand\na,b,0.1,50,X,a,40,5,0.1,1,10\nb,a,0.2,50,Y,b,40,7,0,2,20\n")
}

func FuzzAvailability(f *testing.F) {
	fuzzFile(f, "wind.csv", "game: {type: market, demand: 5, price_cap: 90, periods: {from: 1}, availability: FILE, "+`plants: "name,capacity,cost\nwind,9,0\ngas,9,5\n"}`,
		"year,month,day,hour,wind,gas (MW)\n2020,1,1,1,3,9\n2020,1,1,2,8.5,2\n")
}

func FuzzRegions(f *testing.F) {
	fuzzFile(f, "regions.csv", "game: {type: market, regions: FILE, "+`demand: "region,demand\nwest,20\n", `+fuzzedPlants+", "+fuzzedLines+"}", "bus,region,share\na,west,1\nb,west,3\n")
}

func FuzzLoadsByBus(f *testing.F) {
	fuzzFile(f, "demand.csv", "game: {type: market, demand: FILE, "+fuzzedPlants+", "+fuzzedLines+"}", "hour,a,b (MW)\n1,10,20\n2,15,5.5\n")
}

func FuzzBikeTrips(f *testing.F) {
	fuzzFile(f, "trips.csv", "game: {type: rebalancing, trucks: 1, bikes: 1, trips: FILE}",
		"start_time,end_time,start_station,end_station\n2026-05-04 07:44,2026-05-04T07:51:02Z,a,b\n2026-05-05 8:00,2026-05-05 9:00,b,a\n",
		"started_at,ended_at,start_lat,start_lng,end_lat,end_lng\n5/14/2026 7:44 AM,5/14/2026 1:02 PM,51.5,4.2,51.6,4.3\n")
}

func FuzzStations(f *testing.F) {
	fuzzFile(f, "stations.csv", `game: {type: rebalancing, trucks: 1, bikes: 1, stations: FILE,
  trips: "start_time,end_time,start_station,end_station\n2026-05-04 07:44,2026-05-04 07:51,a,b\n"}`, "id,name,lat,lon\n1,a,51.5,4.2\n2,b,51.6,4.3\n")
}

func FuzzEdges(f *testing.F) {
	fuzzFile(f, "edges.csv", `{learner: fixed, reference: 0, game: {players: [{count: 3, network: FILE, actions: {x: [0, 1]}, reward: "x * neighbours(x)"}]}}`,
		"from,to,weight\n1,2,0.5\n3,1,2\n")
}

func FuzzLossTrace(f *testing.F) {
	fuzzFile(f, "trace.csv", "{learner: erogd, reference: 0, feedback: {loss: {trace: FILE}}, game: {"+fuzzedFirms+"}}", "round,a,b,c\n1,0,1,0\n2,1,0,1\n3,0,0,0\n")
}

func FuzzProfile(f *testing.F) {
	fuzzFile(f, "profile.json", "game: {"+fuzzedFirms+"}", `{"profile": [[0.5], 0.25, [1e-3]], "prices": [1]}`)
}

func FuzzFormula(f *testing.F) {
	f.Add("let w = sum(q); where(w > 1, -q^2, q * (price - w)) + log(1 + mean(q)) / max(q, 2)")
	f.Add("total([1, 2] * q) - abs(q) ** 0.5 + sin(t)")
	f.Fuzz(func(t *testing.T, formula string) {
		quoted := "'" + strings.ReplaceAll(formula, "'", "''") + "'"
		expectSuccessOrInputError(t, tryRun(t, strings.Replace(validExperiment, "q * (price - sum(q))", quoted, 1), "rounds=2", "reference=0"))
	})
}

func FuzzSweep(f *testing.F) {
	f.Add("game.params.price", "2", "{feedback: {loss: {from: 0.1, to: 0.5, count: 3, scale: log}}, 'learner, seed': [[ogd, 1], [rogd, 2]]}")
	f.Add("game.players.0.actions.q", "[0, 2]", "{learner.step: [0.1, {initial: 1, decay: 0.5}]}")
	f.Fuzz(func(t *testing.T, path, value, sweep string) {
		study, err := catalog.Builtin.Open(spectest.WriteTempFile(t, "sweep.yaml", validExperiment+"reference: 0\nsweep: "+sweep), spectest.ParseOverrides(path+"="+value))
		if err == nil && len(study.Grid) > 0 {
			_, _, err = study.Validate(t.Context())
		}
		expectSuccessOrInputError(t, err)
	})
}
