package market

import (
	"reflect"
	"strings"
	"testing"
)

// twoAreaCase has a wind farm with a status of 0, as RTS-GMLC has.
const twoAreaCase = `mpc.version = '2'; mpc.baseMVA = 100;
mpc.bus = [101 3 30 0 0 0 1; 102 1 10 0 0 0 1; 201 1 50 0 0 0 2];
mpc.gen = [101 0 0 0 0 1 100 0 80 0; 201 0 0 0 0 1 100 1 200 0; 102 0 0 0 0 1 100 0 50 0];
mpc.branch = [101 102 0 0.1 0 0 0 0 0 0 1; 102 201 0 0.1 0 0 0 0 0 0 1];
mpc.gencost = [2 0 0 2 0 0; 2 0 0 2 30 0; 2 0 0 2 5 0];
mpc.gen_name = {'101_WIND' 'a;b'; '201_GAS' 'c'
	'102_OFF' 'd'};
`

const regionalDemand = "Year,Month,Day,Period,1,2\n2020,1,1,1,40,10\n2020,1,2,1,80,20\n2020,1,2,2,120,30\n2020,1,20,1,4,1\n"

func readTwoAreaGrid(t *testing.T, demand string) Grid {
	t.Helper()
	g, err := ReadCase("case.m", []byte(twoAreaCase))
	if err == nil && demand != "" {
		err = g.ReadDemand("demand.csv", []byte(demand))
	}
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestRegionalDemandIsSpreadAsInTheCase(t *testing.T) {
	for _, demand := range []string{"hour,1,2\n7,80,20\n", "period,Area 2 (MW),region_1\nnoon,20,80\n", "area,demand\n1,80\n2,20\n"} {
		if g := readTwoAreaGrid(t, demand); !reflect.DeepEqual(g.Demand, [][]float64{{60, 20, 20}}) {
			t.Errorf("%q gives %v", demand, g.Demand)
		}
	}
	g := readTwoAreaGrid(t, "")
	if err := g.ReadDemand("demand.csv", []byte("hour,area 1\n1,80\n")); err == nil || !strings.Contains(err.Error(), `no demand for region "2"`) {
		t.Errorf("got %v", err)
	}
}

func TestAvailabilityIsAlignedWithTheSelectedPeriods(t *testing.T) {
	for _, availability := range []string{
		"Year,Month,Day,Period,101_WIND\n2020,1,2,2,7\n2020,1,2,1,5\n", // by name
		"gen 1\n1\n5\n7\n9\n",   // by the order of all periods
		"101_wind (MW)\n5\n7\n", // by the order of those selected
	} {
		g := readTwoAreaGrid(t, regionalDemand)
		if err := g.SelectPeriods("2020-01-02", "2020-01-02"); err != nil {
			t.Fatal(err)
		}
		err := g.ReadAvailability("wind.csv", []byte(availability))
		if err != nil || len(g.Plants) != 2 || !reflect.DeepEqual(g.Plants[0].Availability, []float64{5, 7}) || g.Periods[1] != "2020-01-02 2" || g.Demand[1][2] != 30 {
			t.Errorf("%q gives %+v, %v", availability, g, err)
		}
	}
}

func TestBadAvailabilityIsRefusedWithItsCause(t *testing.T) {
	for availability, expected := range map[string]string{
		"101_WIMD\n5\n":                   `did you mean "101_WIND"`,
		"101_WIND\n5\n6\n":                "has 2 rows, and the demand has 4 periods",
		"101_WIND\n5\n-6\n7\n8\n":         "must not be negative",
		"101_WIND\n0.5\n0.2\n1\n0\n":      "look like shares",
		"101_WIND,201_GAS\n5,\n":          "201_GAS",
		"101_WIND,gen 1\n5,5\n":           "has an availability already",
		"date,101_WIND\n2020-01-01 1,5\n": `no row for the period "2020-01-02 1"`,
	} {
		g := readTwoAreaGrid(t, regionalDemand)
		if err := g.ReadAvailability("wind.csv", []byte(availability)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", availability, err, expected)
		}
	}
}

func TestAPlantsBlocksShareItsAvailabilityFromTheCheapest(t *testing.T) {
	g := Grid{}
	if err := g.ReadPlants("plants.csv", []byte("name,capacity,cost\ndam,40,20\ndam,30,5\n")); err != nil {
		t.Fatal(err)
	}
	if err := g.SetTotalDemands([]float64{10}); err != nil {
		t.Fatal(err)
	}
	err := g.ReadAvailability("water.csv", []byte("dam\n20\n50\n"))
	if actual := [][]float64{g.Plants[0].Availability, g.Plants[1].Availability}; err != nil || len(g.Demand) != 2 || !reflect.DeepEqual(actual, [][]float64{{0, 20}, {20, 30}}) {
		t.Errorf("got %v, %v", actual, err)
	}
}
