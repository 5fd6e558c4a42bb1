package dispatch

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A problem is drawn with round numbers, so that ties and limits that are met exactly are common.
type problem struct {
	lines  []Line
	offers []Offer
	loads  []float64
}

func generateRandomProblem(r *rand.Rand, buses int, shedding bool) problem {
	p := problem{loads: make([]float64, buses)}
	for i := 1; i < buses*3/2; i++ {
		l := Line{From: i, To: r.IntN(min(i, buses)), Susceptance: []float64{100, 100, 37, 2500}[r.IntN(4)], MaxFlow: float64(10 * (1 + r.IntN(12)))}
		if i >= buses {
			l.From, l.Offset = r.IntN(buses), float64(r.IntN(8)/7)
		} else if r.IntN(30) == 0 {
			continue
		}
		l.MinFlow = -l.MaxFlow
		if p.lines = append(p.lines, l); r.IntN(8) == 0 {
			p.lines = append(p.lines, l)
		}
	}
	curved := r.IntN(3)
	for bus := range p.loads {
		if p.loads[bus] = float64(10 * r.IntN(5)); shedding {
			p.offers = append(p.offers, Offer{Bus: bus, MaxOutput: p.loads[bus], Price: 3000})
		}
		o := Offer{Bus: r.IntN(buses), MinOutput: float64(r.IntN(10) / 9 * 5), MaxOutput: float64(10 * (1 + r.IntN(14))), Price: float64(5 * r.IntN(9))}
		if r.IntN(2) < curved {
			o.Slope = math.Pow(10, -5*r.Float64())
		}
		p.offers = append(p.offers, o)
	}
	return p
}

// computeDenseFlows solves Kirchhoff's laws by a singular value decomposition.
func (p problem) computeDenseFlows(injections []float64) []float64 {
	n := len(injections)
	laplacian, net := mat.NewDense(n, n, nil), append([]float64(nil), injections...)
	for _, l := range p.lines {
		for _, ends := range [][2]int{{l.From, l.To}, {l.To, l.From}} {
			laplacian.Set(ends[0], ends[0], laplacian.At(ends[0], ends[0])+l.Susceptance)
			laplacian.Set(ends[0], ends[1], laplacian.At(ends[0], ends[1])-l.Susceptance)
		}
		net[l.From] -= l.Offset
		net[l.To] += l.Offset
	}
	var svd mat.SVD
	angles, flows := mat.NewVecDense(n, nil), make([]float64, len(p.lines))
	if svd.Factorize(laplacian, mat.SVDFull); svd.Rank(1e-12) > 0 {
		svd.SolveVecTo(angles, mat.NewVecDense(n, net), svd.Rank(1e-12))
	}
	for i, l := range p.lines {
		flows[i] = l.Susceptance*(angles.AtVec(l.From)-angles.AtVec(l.To)) + l.Offset
	}
	return flows
}

// assertOptimal tests the conditions of Karush, Kuhn and Tucker, which prove a dispatch the cheapest.
func (p problem) assertOptimal(t *testing.T, s *Solver) {
	t.Helper()
	const small = 1e-5
	rows, injections, balance := make([]float64, s.ConstraintCount()), make([]float64, len(p.loads)), make([]float64, s.IslandCount)
	for _, b := range s.Prices {
		rows[b.Row] = b.Price
	}
	prices := s.ComputeBusPrices(rows)
	floats.Sub(injections, p.loads)
	for j, o := range p.offers {
		x, margin := s.Outputs[j], prices[o.Bus]-o.MarginalPriceAt(s.Outputs[j])
		if x < o.MinOutput || x > o.MaxOutput || margin > small && x < o.MaxOutput-small || margin < -small && x > o.MinOutput+small {
			t.Fatalf("offer %+v gives %v at a price of %v", o, x, prices[o.Bus])
		}
		injections[o.Bus] += x
	}
	for bus, injected := range injections {
		balance[s.Island[bus]] += injected
	}
	flows := p.computeDenseFlows(injections)
	if floats.Norm(balance, 1) > small || !floats.EqualApprox(flows, s.ComputeFlows(injections), small) {
		t.Fatalf("the islands are out by %v, with flows of %v for %v", balance, s.ComputeFlows(injections), flows)
	}
	for i, l := range p.lines {
		if math.Abs(flows[i]) > l.MaxFlow+small {
			t.Fatalf("line %+v carries %v", l, flows[i])
		}
	}
	for i, line := range s.MonitoredLines() {
		if price, l := rows[s.IslandCount+i], p.lines[line]; price > small && flows[line] > l.MinFlow+small || price < -small && flows[line] < l.MaxFlow-small {
			t.Fatalf("line %+v has a price of %v at a flow of %v", l, price, flows[line])
		}
	}
}

func (p problem) startSolver(t *testing.T) *Solver {
	t.Helper()
	network, err := NewNetwork(len(p.loads), p.lines)
	if err != nil {
		t.Fatal(err)
	}
	s := NewModel(network, p.offers, [][]float64{p.loads}).NewSolver()
	s.Start(0, slices.Clone(p.offers), nil, 1)
	return s
}

// computeMinImbalance returns how much power must be added or removed to make a problem feasible.
func (p problem) computeMinImbalance(t *testing.T) (total float64) {
	t.Helper()
	easy := problem{lines: p.lines, loads: p.loads}
	for bus := range p.loads {
		easy.offers = append(easy.offers, Offer{Bus: bus, MaxOutput: 1e3, Price: 1}, Offer{Bus: bus, MinOutput: -1e3, Price: -1})
	}
	for _, o := range p.offers {
		easy.offers = append(easy.offers, Offer{Bus: o.Bus, MinOutput: o.MinOutput, MaxOutput: o.MaxOutput})
	}
	s := easy.startSolver(t)
	if err := s.Solve(); err != nil {
		t.Fatal(err)
	}
	easy.assertOptimal(t, s)
	return floats.Norm(s.Outputs[:2*len(p.loads)], 1)
}

func TestRandomDispatchesAreOptimalOrInfeasible(t *testing.T) {
	solved, refused := 0, 0
	for seed := range uint64(1200) {
		r := rand.New(rand.NewPCG(seed, 0))
		p := generateRandomProblem(r, 1+r.IntN(1+int(seed%40)), seed%3 == 0)
		s := p.startSolver(t)
		for change := range 4 {
			err := s.Solve()
			if errors.Is(err, ErrInfeasible) && p.computeMinImbalance(t) > 1e-6 {
				refused++
				break
			} else if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			p.assertOptimal(t, s)
			if solved++; change == 0 {
				s.PrepareCopies()
				original := s
				s = s.NewSolver()
				s.CopyFrom(original)
			}
			j := r.IntN(len(p.offers))
			p.offers[j].Price = float64(5 * r.IntN(12))
			s.SetOffer(j, p.offers[j])
		}
	}
	if solved < 1000 || refused < 100 {
		t.Errorf("%d solved and %d refused: too few of one kind", solved, refused)
	}
}

func TestTiesShareByRangeAndTheLastAcceptedOfferSetsThePrice(t *testing.T) {
	offers := []Offer{{MaxOutput: 100, Price: 10}, {MaxOutput: 300, Price: 10}, {MaxOutput: 100, Price: 50}}
	for load, expected := range map[float64][]float64{200: {50, 150, 0, 10}, 400: {100, 300, 0, 10}, 401: {100, 300, 1, 50}, 500: {100, 300, 100, 50}} {
		s := problem{offers: offers, loads: []float64{load}}.startSolver(t)
		if err := s.Solve(); err != nil || !floats.EqualApprox(append(s.Outputs, s.ComputeOfferPrice(0)), expected, 1e-11) {
			t.Errorf("a load of %v: outputs %v at %v (%v), expected %v", load, s.Outputs, s.ComputeOfferPrice(0), err, expected)
		}
	}
}

func TestReactancesThatCancelAreRefused(t *testing.T) {
	if _, err := NewNetwork(2, []Line{{From: 0, To: 1, Susceptance: 5}, {From: 0, To: 1, Susceptance: -5}}); !errors.As(err, new(ZeroSusceptanceError)) {
		t.Errorf("got %v", err)
	}
}
