package routing

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/game"
)

// Limits and defaults of events.
const (
	// MaxEvents bounds the time to validate the network of each phase.
	MaxEvents = 1000
	// DefaultRecoveryGap is the relative gap within which traffic has recovered from a change.
	DefaultRecoveryGap = 1e-3
	// LastingRound is a round after all events have started, and those with an end have ended.
	LastingRound = math.MaxInt
	// minFactor and maxFactor keep costs finite.
	minFactor, maxFactor = 1e-6, 1e6
)

// Endpoints names the links from one node to another.
type Endpoints struct{ From, To int }

// Event changes the network or the demand in some rounds. A nil field changes nothing, or selects everything.
type Event struct {
	// It holds in the rounds From to To. A From of 0 includes the start, and a To of 0 means no end.
	From, To int

	Links []Endpoints
	// CapacityFactor multiplies the capacity of Links, and 0 closes them. Toll replaces their fixed toll.
	CapacityFactor, Toll *float64

	// DemandFactor multiplies the trips of the class with the name Class, from Origin to Destination.
	DemandFactor        *float64
	Class               string
	Origin, Destination *int
}

// schedule holds a game's events. A phase is a run of rounds in which the same events hold.
type schedule struct {
	events       []resolvedEvent
	changeRounds []int // the first round of each phase after phase 0, in ascending order
	recoveryGap  float64
}

type resolvedEvent struct {
	Event
	key  string // for errors
	arcs []int
}

func (e *resolvedEvent) holdsIn(round int) bool {
	return e.From <= round && (e.To == 0 || round <= e.To)
}

func (s *schedule) findPhase(round int) int {
	index, isChange := slices.BinarySearch(s.changeRounds, round)
	if isChange {
		index++
	}
	return index
}

// getPhaseStart returns the first round of phase, which is 0 for phase 0.
func (s *schedule) getPhaseStart(phase int) int {
	if phase == 0 {
		return 0
	}
	return s.changeRounds[phase-1]
}

// HasEvents reports whether the game changes with the round.
func (g *Game) HasEvents() bool { return g.schedule.changeRounds != nil }

// ChangeRounds implements [game.ChangeSource].
func (g *Game) ChangeRounds() []int { return g.schedule.changeRounds }

// WithEvents returns the game with events, or a [game.InputError]. Traffic has recovered from a change once the gap
// is within recoveryGap, for which 0 means [DefaultRecoveryGap].
func (g *Game) WithEvents(events []Event, recoveryGap float64) (*Game, error) {
	if len(events) > MaxEvents {
		return nil, game.NewInputError("game.events", "%d events are more than the limit of %d", len(events), MaxEvents)
	}
	changed, s := *g, schedule{recoveryGap: cmp.Or(recoveryGap, DefaultRecoveryGap)}
	for i, e := range events {
		resolved, err := g.resolveEvent(e, fmt.Sprintf("game.events[%d]", i))
		if err != nil {
			return nil, err
		}
		if s.events = append(s.events, resolved); e.From > 0 {
			s.changeRounds = append(s.changeRounds, e.From)
		}
		if e.To > 0 {
			s.changeRounds = append(s.changeRounds, e.To+1)
		}
		changed.tolled = changed.tolled || e.Toll != nil
	}
	slices.Sort(s.changeRounds)
	s.changeRounds = slices.Compact(s.changeRounds)
	changed.schedule = s
	for phase := range len(s.changeRounds) + 1 {
		if _, err := changed.applyEvents(s.getPhaseStart(phase)); err != nil {
			return nil, err
		}
	}
	if !changed.HasEvents() {
		return changed.AtRound(0), nil
	}
	return &changed, nil
}

func (g *Game) resolveEvent(e Event, key string) (resolvedEvent, error) {
	r := resolvedEvent{Event: e, key: key}
	isFactor := func(x *float64) bool { return x == nil || *x == 0 || minFactor <= *x && *x <= maxFactor }
	isZone := func(id *int) bool {
		return id == nil || slices.ContainsFunc(g.zones, func(z zone) bool { return z.id == *id })
	}
	for _, check := range []struct {
		isValid       bool
		field, reason string
	}{
		{e.From >= 0 && (e.To == 0 || e.From <= e.To), ".to", fmt.Sprintf("the event ends in round %d, before it starts in round %d; from and to are rounds, and link has the nodes", e.To, e.From)},
		{e.CapacityFactor != nil || e.Toll != nil || e.DemandFactor != nil, "", "the event changes nothing; give it capacity_factor, toll or demand_factor"},
		{isFactor(e.CapacityFactor), ".capacity_factor", fmt.Sprintf("must be 0, or from %g to %g", minFactor, maxFactor)},
		{isFactor(e.DemandFactor), ".demand_factor", fmt.Sprintf("must be 0, or from %g to %g", minFactor, maxFactor)},
		{e.Toll == nil || math.Abs(*e.Toll) < maxToll, ".toll", "would overflow the computation"},
		{e.Toll == nil || e.Links != nil, ".toll", "needs a link, such as link: [10, 15]"},
		{e.Links == nil || e.CapacityFactor != nil || e.Toll != nil, ".link", "selects links for capacity_factor or toll; origin and destination select trips"},
		{e.DemandFactor != nil || e.Class == "" && e.Origin == nil && e.Destination == nil, "", "class, origin and destination select trips, and need demand_factor"},
		{e.Class == "" || slices.ContainsFunc(g.Classes, func(c Class) bool { return c.name == e.Class }), ".class", "is not the name of a class"},
		{isZone(e.Origin), ".origin", "no trips start or end there"},
		{isZone(e.Destination), ".destination", "no trips start or end there"},
	} {
		if !check.isValid {
			return r, game.NewInputError(key+check.field, "%s", check.reason)
		}
	}
	var err error
	r.arcs, err = g.findArcs(key+".link", e.Links)
	return r, err
}

// findArcs returns the arcs of links, or all arcs if links is nil. key is for errors.
func (g *Game) findArcs(key string, links []Endpoints) (arcs []int, err error) {
	isFound := map[Endpoints]bool{}
	for _, l := range links {
		isFound[l] = false
	}
	for a, i := range g.linkOf {
		endpoints := Endpoints{g.links[i].From, g.links[i].To}
		if _, isListed := isFound[endpoints]; isListed {
			isFound[endpoints] = true
		} else if links != nil {
			continue
		}
		arcs = append(arcs, a)
	}
	for _, l := range links {
		if !isFound[l] {
			return nil, game.NewInputError(key, "the network has no open link from %d to %d; links go one way", l.From, l.To)
		}
	}
	return arcs, nil
}

// AtRound returns the game of one round, which has the same arcs and pairs and no events. A closed arc has an
// infinite cost.
func (g *Game) AtRound(round int) *Game {
	if g.schedule.events == nil {
		return g
	}
	current, _ := g.applyEvents(round) // WithEvents has validated each phase
	return current
}

func (g *Game) isArcClosed(arc int) bool {
	return g.capacityFactors != nil && g.capacityFactors[arc] == 0
}

// applyEvents returns the game of round. An error names the last event that holds in it.
func (g *Game) applyEvents(round int) (*Game, error) {
	current, key := *g, ""
	current.schedule, current.Pairs = schedule{}, slices.Clone(g.Pairs)
	current.capacityFactors = slices.Repeat([]float64{1}, len(g.Arcs))
	tolls := make([]float64, len(g.Arcs))
	copy(tolls, g.fixedTolls)
	for _, e := range g.schedule.events {
		if !e.holdsIn(round) {
			continue
		}
		for _, a := range e.arcs {
			if e.CapacityFactor != nil {
				current.capacityFactors[a] *= *e.CapacityFactor
			}
			if e.Toll != nil {
				tolls[a] = *e.Toll
			}
		}
		if key = e.key; e.DemandFactor != nil {
			current.scaleDemand(e.Event)
		}
	}
	current.CostFunctions, current.travelCosts = current.scaleCapacities(g.CostFunctions), current.scaleCapacities(g.travelCosts)
	if !g.tolled {
		tolls = nil
	}
	if a := current.setFixedTolls(tolls); a != NoArc {
		return &current, game.NewInputError(key, "in round %d the toll of %g is a subsidy above the link's free-flow cost", round, tolls[a])
	}
	return &current, cmp.Or(current.removeCutOffTrips(key, round), current.checkOverflow(key, round))
}

func (g *Game) scaleDemand(e Event) {
	ids := g.mapNodesToZones()
	for _, o := range g.Origins {
		if e.Class != "" && e.Class != g.Classes[o.Class].name || e.Origin != nil && *e.Origin != ids[o.Node] {
			continue
		}
		for p := o.First; p < o.End; p++ {
			if e.Destination == nil || *e.Destination == ids[g.Pairs[p].Destination] {
				g.Pairs[p].Flow *= *e.DemandFactor
			}
		}
	}
}

// scaleCapacities returns a copy of costFunctions at g.capacityFactors.
func (g *Game) scaleCapacities(costFunctions []CostFunction) []CostFunction {
	scaled := slices.Clone(costFunctions)
	for a, factor := range g.capacityFactors {
		if factor == 0 {
			scaled[a] = CostFunction{Fixed: math.Inf(1), Power: 1}
		} else {
			scaled[a].InverseCapacity /= factor
		}
	}
	return scaled
}

// removeCutOffTrips sets the flow of each pair that has no open route to 0, if the game skips such trips.
func (g *Game) removeCutOffTrips(key string, round int) error {
	if !slices.Contains(g.capacityFactors, 0) {
		return nil
	}
	search := g.newReachSearch()
	for _, o := range g.Origins {
		search.searchFrom(o.Node)
		for p := o.First; p < o.End; p++ {
			pair, class := &g.Pairs[p], &g.Classes[o.Class]
			if pair.Flow == 0 || search.isReached(pair.Destination) {
				continue
			}
			if !g.skipsUnreachable {
				ids := g.mapNodesToZones()
				return game.NewInputError(key, "in round %d the closed links leave the trips from %d to %d no route; `unreachable: skip` leaves such trips out", round, ids[o.Node], ids[pair.Destination])
			}
			class.unreachableTrips, pair.Flow = class.unreachableTrips+pair.Flow/class.pce, 0
		}
	}
	return nil
}

func (g *Game) checkOverflow(key string, round int) error {
	total := 0.0
	for _, pair := range g.Pairs {
		total += pair.Flow
	}
	for a, i := range g.linkOf {
		if cost := g.travelCosts[a].Cost(total); !g.isArcClosed(a) && !(cost*max(total, 1) < maxCost) {
			return game.NewInputError(key, "in round %d the link from %d to %d could cost %g, which would overflow the computation", round, g.links[i].From, g.links[i].To, cost)
		}
	}
	return nil
}
