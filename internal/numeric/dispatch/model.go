package dispatch

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/tphakala/simd/f64"
)

const (
	// maxCachedFactorCount limits the monitored lines times the terminals for which columns are cached.
	maxCachedFactorCount = 1 << 24
	// maxScreenedFactorCount limits the lines times the buses with offers for which lines are screened: about 30 ms.
	maxScreenedFactorCount = 1 << 22
	// minFactor is the distribution factor below which a value is rounding error.
	minFactor = 1e-11
)

// Model is a network with the terminals of its offers and the loads of each period. Its rows are the balance of each
// island, and then the lines that could be overloaded. It is safe for concurrent use.
type Model struct {
	*Network
	offers               []Offer
	monitoredLines       []int       // the line of each row after the islands'
	rowMinima, rowMaxima []float64   // by row
	periodWithdrawals    [][]float64 // by period: how much its loads take from each row
	powerScale           float64     // a large output
	priceScale           float64     // a typical price
	// A monitored line's loading is (flow - centre) × scale. It is beyond ±1 if the line is overloaded.
	loadingCentres, loadingScales []float64

	// Rows and columns of distribution factors are computed when first needed.
	rows          []atomic.Pointer[factorRow]
	columns       []atomic.Pointer[[]float64] // by terminal: the loadings that 1 MW adds
	offerColumns  []int                       // by offer: its index in columns
	maxColumnUses int                         // beyond so many columns, one sparse solve is faster
}

// A factorRow holds how much 1 MW of each offer adds to a row.
type factorRow struct {
	factors   []float64
	maxFactor float64 // in magnitude
}

// NewModel prepares for the loads of each period, by bus. A solver's offers may differ from these,
// within the same range of output.
func NewModel(n *Network, offers []Offer, loads [][]float64) *Model {
	m := &Model{Network: n, offers: offers, rowMinima: make([]float64, n.IslandCount), rowMaxima: make([]float64, n.IslandCount)}
	m.measureScales(loads)
	m.monitorLines(loads)
	flows := make([]float64, len(n.Lines))
	for _, load := range loads {
		withdrawals := make([]float64, m.ConstraintCount())
		for bus, power := range load {
			withdrawals[m.Island[bus]] += power
		}
		m.solveFlows(flows, slices.Clone(load))
		for i, line := range m.monitoredLines {
			withdrawals[m.IslandCount+i] = flows[line]
		}
		m.periodWithdrawals = append(m.periodWithdrawals, withdrawals)
	}
	m.rows = make([]atomic.Pointer[factorRow], m.ConstraintCount())
	m.allocateColumns()
	return m
}

func (m *Model) measureScales(loads [][]float64) {
	for _, load := range loads {
		m.powerScale = max(m.powerScale, f64.MaxAbs(load), f64.Sum(load))
	}
	var prices []float64
	for _, o := range m.offers {
		m.powerScale = max(m.powerScale, math.Abs(o.computeTiltOrigin()))
		if price := math.Abs(o.MarginalPriceAt((o.MinOutput + o.MaxOutput) / 2)); price > 0 {
			prices = append(prices, price)
		}
	}
	if m.priceScale = 1; prices != nil {
		slices.Sort(prices)
		m.priceScale = prices[(len(prices)-1)/2]
	}
	if m.powerScale == 0 {
		m.powerScale = 1
	}
}

// monitorLines adds a row for each line that could be overloaded. A limit in one direction gets an unreachable one in the other.
func (m *Model) monitorLines(loads [][]float64) {
	const unreachableFlowRatio = 16 // to all the power that is offered; series capacitors allow factors above 1
	totalPower := m.powerScale
	for _, o := range m.offers {
		totalPower += o.MaxOutput - o.MinOutput
	}
	idle := m.ComputeFlows(make([]float64, len(m.Island)))
	for line, isOverloadable := range m.findOverloadableLines(idle, loads) {
		l := m.Lines[line]
		low, high := l.MinFlow-idle[line], l.MaxFlow-idle[line]
		switch {
		case !isOverloadable:
			continue
		case math.IsInf(low, -1):
			low = min(high, 0) - unreachableFlowRatio*totalPower
		case math.IsInf(high, 1):
			high = max(low, 0) + unreachableFlowRatio*totalPower
		}
		m.monitoredLines, m.rowMinima, m.rowMaxima = append(m.monitoredLines, line), append(m.rowMinima, low), append(m.rowMaxima, high)
		m.loadingCentres, m.loadingScales = append(m.loadingCentres, low/2+high/2), append(m.loadingScales, 1/(high/2-low/2+m.Tolerance()))
	}
}

// findOverloadableLines marks the lines that some outputs within their ranges would overload in some period. It takes a
// sparse solve for each bus with offers, so in a very large model it marks every line with a limit instead.
func (m *Model) findOverloadableLines(idle []float64, loads [][]float64) []bool {
	middle, half := make([]float64, len(m.Island)), make([]float64, len(m.Island))
	for _, o := range m.offers {
		o.Inject(middle, (o.MinOutput+o.MaxOutput)/2)
		radius := (o.MaxOutput - o.MinOutput) / 2
		if o.IsTransfer() {
			half[o.Source] += radius
			radius *= o.Efficiency
		}
		half[o.Bus] += radius
	}
	reach, isOverloadable := make([]float64, len(m.Lines)), make([]bool, len(m.Lines))
	siteCount := len(slices.DeleteFunc(slices.Clone(half), func(width float64) bool { return width == 0 }))
	if siteCount*len(m.Lines) > maxScreenedFactorCount {
		for i, l := range m.Lines {
			isOverloadable[i] = !math.IsInf(l.MinFlow, -1) || !math.IsInf(l.MaxFlow, 1)
		}
		return isOverloadable
	}
	injections, flows := make([]float64, len(m.Island)), make([]float64, len(m.Lines))
	for bus, width := range half {
		if width == 0 {
			continue
		}
		clear(injections)
		injections[bus] = width
		m.solveFlows(flows, injections)
		for i, flow := range flows {
			reach[i] += math.Abs(flow)
		}
	}
	for _, load := range loads {
		f64.Sub(injections, middle, load)
		m.solveFlows(flows, injections)
		for i, l := range m.Lines {
			flow := flows[i] + idle[i]
			isOverloadable[i] = isOverloadable[i] || flow-reach[i] < l.MinFlow || flow+reach[i] > l.MaxFlow
		}
	}
	return isOverloadable
}

func (m *Model) allocateColumns() {
	const vectorSpeedup = 4 // of a column's entry over an operation of the sparse solve
	indices := map[terminalKey]int{}
	for _, o := range m.offers {
		index, isKnown := indices[o.buildTerminalKey()]
		if !isKnown {
			index = len(indices)
			indices[o.buildTerminalKey()] = index
		}
		m.offerColumns = append(m.offerColumns, index)
	}
	if len(m.monitoredLines) == 0 || len(indices)*len(m.monitoredLines) > maxCachedFactorCount {
		return
	}
	operationCount := 2 * len(m.Lines)
	for _, step := range m.steps {
		operationCount += 2 + 2*len(step.shares)
	}
	m.columns, m.maxColumnUses = make([]atomic.Pointer[[]float64], len(indices)), vectorSpeedup*operationCount/len(m.monitoredLines)
}

// getRow returns the factors of a row.
func (m *Model) getRow(index int) *factorRow {
	if row := m.rows[index].Load(); row != nil {
		return row
	}
	unitPrices := make([]float64, m.ConstraintCount())
	unitPrices[index] = 1
	byBus, row := m.ComputeBusPrices(unitPrices), &factorRow{factors: make([]float64, len(m.offers))}
	for j := range m.offers {
		if factor := m.offers[j].computeFactor(byBus); math.Abs(factor) > minFactor {
			row.factors[j], row.maxFactor = factor, max(row.maxFactor, math.Abs(factor))
		}
	}
	m.rows[index].Store(row)
	return row
}

// getColumn returns the loadings that 1 MW of an offer adds.
func (m *Model) getColumn(offer int) []float64 {
	cached := &m.columns[m.offerColumns[offer]]
	if column := cached.Load(); column != nil {
		return *column
	}
	injections, column := make([]float64, len(m.Island)), make([]float64, len(m.monitoredLines))
	m.offers[offer].Inject(injections, 1)
	m.addLoadings(column, injections, make([]float64, len(m.Lines)))
	cached.Store(&column)
	return column
}

// addLoadings adds the effect of injections, which it overwrites. flows is scratch space, by line.
func (m *Model) addLoadings(loadings, injections, flows []float64) {
	m.solveFlows(flows, injections)
	for i, line := range m.monitoredLines {
		loadings[i] += flows[line] * m.loadingScales[i]
	}
}

// ConstraintCount returns the number of constraint rows: one for each island and each monitored line.
func (m *Model) ConstraintCount() int { return m.IslandCount + len(m.monitoredLines) }

// MonitoredLines lists the line of each row after the islands'.
func (m *Model) MonitoredLines() []int { return m.monitoredLines }

// Tolerance is an amount of power too small to tell from rounding.
func (m *Model) Tolerance() float64 { return 1e-9 * m.powerScale }

// ComputeBusPrices returns the price at each bus, given that of each row.
func (m *Model) ComputeBusPrices(rows []float64) []float64 {
	linePrices := make([]float64, len(m.Lines))
	for i, line := range m.monitoredLines {
		linePrices[line] = rows[m.IslandCount+i]
	}
	prices := m.computeCongestionPrices(linePrices)
	for bus, island := range m.Island {
		prices[bus] += rows[island]
	}
	return prices
}
