package routing

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/table"
)

// maxToll limits a toll. Learners sum the squares of route costs, which must not overflow.
const maxToll = 1e100

// Toll is a charge for each trip on a link, in the units of its cost.
type Toll struct {
	From, To int
	Amount   float64
	// File and Line are for errors. They may be empty.
	File string
	Line int
}

// ReadTolls reads a table with the columns from, to and toll. The notices list what it ignored.
func ReadTolls(name string, data []byte) (tolls []Toll, notices []string, err error) {
	sheet, err := table.Parse(name, data)
	if err != nil {
		return nil, nil, err
	}
	t, err := sheet.ReadColumns("from", "to", "toll")
	if err != nil {
		return nil, nil, err
	}
	pairs, err := readNodePairs(name, t)
	if err != nil {
		return nil, nil, err
	}
	amounts, err := readNumbers(t, "toll", "charge", "price")
	if err != nil {
		return nil, nil, err
	}
	tolls = make([]Toll, len(pairs))
	for row, j := range pairs {
		tolls[row] = Toll{j.from, j.to, amounts[row], name, j.line}
	}
	return tolls, t.Notices(), nil
}

func (t Toll) newError(format string, args ...any) error {
	return newInputError("game.tolls", t.File, t.Line, format, args...)
}

// cloneForTolls returns a copy of the game with modifiable cost functions that have no tolls.
func (g *Game) cloneForTolls() *Game {
	copied := *g
	copied.CostFunctions, copied.tolled = slices.Clone(g.travelCosts), true
	copied.setFixedTolls(nil)
	return &copied
}

// WithMarginalTolls returns the game in which each trip also pays the delay that it causes the others at the
// current flow. Its equilibrium minimises the total cost. It replaces any earlier tolls.
func (g *Game) WithMarginalTolls() *Game {
	tolled := g.cloneForTolls()
	for a, c := range g.travelCosts {
		tolled.CostFunctions[a].Coefficient = c.Coefficient * (1 + c.Power)
	}
	return tolled
}

// WithTolls returns the game with fixed tolls that replace any earlier ones, or a [game.InputError]. Parallel
// links take one toll for all, or one each in the network's order.
func (g *Game) WithTolls(tolls []Toll) (*Game, error) {
	links, tollsByEndpoints := map[Endpoints][]int{}, map[Endpoints][]Toll{}
	for i, l := range g.links {
		links[Endpoints{l.From, l.To}] = append(links[Endpoints{l.From, l.To}], i)
	}
	for _, t := range tolls {
		tollsByEndpoints[Endpoints{t.From, t.To}] = append(tollsByEndpoints[Endpoints{t.From, t.To}], t)
	}
	for _, t := range tolls {
		switch linkTolls, linkCount := tollsByEndpoints[Endpoints{t.From, t.To}], len(links[Endpoints{t.From, t.To}]); {
		case linkCount == 0:
			return nil, t.newError("the network has no link from %d to %d; links go one way", t.From, t.To)
		case len(linkTolls) != 1 && len(linkTolls) != linkCount:
			return nil, linkTolls[len(linkTolls)-1].newError("there are %d tolls from %d to %d, where the network has %d such links; give one toll, or one for each", len(linkTolls), t.From, t.To, linkCount)
		case !(math.Abs(t.Amount) < maxToll):
			return nil, t.newError("the toll from %d to %d is %g, which would overflow the computation", t.From, t.To, t.Amount)
		}
	}
	tolled, amounts := g.cloneForTolls(), make([]float64, len(g.Arcs))
	findToll := func(arc int) Toll {
		i := g.linkOf[arc]
		link := Endpoints{g.links[i].From, g.links[i].To}
		if linkTolls := tollsByEndpoints[link]; linkTolls != nil {
			return linkTolls[min(slices.Index(links[link], i), len(linkTolls)-1)]
		}
		return Toll{}
	}
	for a := range amounts {
		amounts[a] = findToll(a).Amount
	}
	if a := tolled.setFixedTolls(amounts); a != NoArc {
		t := findToll(a)
		return nil, t.newError("the toll of %g from %d to %d is a subsidy above the link's free-flow cost, %g", t.Amount, t.From, t.To, g.travelCosts[a].Fixed)
	}
	return tolled, nil
}

// computeToll returns the toll of an open arc at flow.
func (g *Game) computeToll(arc int, flow float64) float64 {
	return g.CostFunctions[arc].Cost(flow) - g.travelCosts[arc].Cost(flow)
}

// buildTollTable returns each link's toll at flows, in the format that [ReadTolls] reads.
func (g *Game) buildTollTable(flows []float64) game.Table {
	rows := make([][]any, len(g.links))
	for i, l := range g.links {
		rows[i] = []any{l.From, l.To, 0.0}
	}
	for a, i := range g.linkOf {
		if !g.isArcClosed(a) {
			rows[i][2] = g.computeToll(a, flows[a])
		}
	}
	return game.Table{Name: "tolls", Columns: []string{"from", "to", "toll"}, Rows: rows}
}
