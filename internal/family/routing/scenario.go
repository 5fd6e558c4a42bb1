package routing

import (
	"math"

	settle "example.com/settle.git"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/input/spec"
)

// readClasses reads game.classes, or returns the one class of game.trips.
func readClasses(section spec.Node, networkFile string) []routing.ClassSpec {
	items := section.Get("classes").Items()
	if !section.Get("classes").IsSet() {
		return []routing.ClassSpec{{Demand: readGameDemand(section, networkFile), Share: 1}}
	}
	if !section.Get("classes").Require(len(items) <= routing.MaxClasses, "a list of at most 64 classes") {
		return nil
	}
	classes := make([]routing.ClassSpec, len(items))
	var sharing []int // the classes that divide game.trips
	for i, item := range items {
		if classes[i] = readClass(item); item.Get("trips").IsSet() {
			classes[i].Demand = readDemand(item.Get("trips"), section.Get("demand_factor"))
		} else {
			sharing = append(sharing, i)
		}
	}
	if sharing == nil && !section.Get("trips").IsSet() {
		return classes
	}
	demand, remainder, remainderClass := readGameDemand(section, networkFile), 1.0, -1
	for _, i := range sharing {
		if classes[i].Demand = demand; items[i].Get("share").IsSet() {
			remainder -= classes[i].Share
		} else if remainderClass < 0 {
			remainderClass = i
		} else {
			items[i].Failf("needs a share or its own trips; only one class can take the rest of game.trips")
		}
	}
	const shareTolerance = 1e-6 // for shares such as 0.3333333
	if remainder < -shareTolerance || remainderClass < 0 && remainder > shareTolerance {
		section.Get("classes").Failf("the shares of game.trips add up to %.6g, and must add up to 1; a class with neither share nor trips takes the rest", 1-remainder)
	} else if remainderClass >= 0 {
		classes[remainderClass].Share = max(remainder, 0)
	}
	return classes
}

// readClass reads a class without its trips.
func readClass(n spec.Node) routing.ClassSpec {
	n.AllowKeys("name", "share", "trips", "pce", "toll_factor", "value_of_time", "distance_factor")
	c := routing.ClassSpec{Name: n.Get("name").Text(), Share: 1, TollFactor: readOptionalNumber(n.Get("toll_factor")), DistanceFactor: readOptionalNumber(n.Get("distance_factor"))}
	n.Get("name").Require(c.Name != "", "a name")
	if n.Get("share").IsSet() {
		c.Share = n.Get("share").Number()
	}
	c.PCE = readPositiveNumber(n.Get("pce"), 1)
	if value := n.Get("value_of_time"); value.IsSet() && c.TollFactor != nil {
		value.Failf("is 1 / toll_factor; give one of them")
	} else if value.IsSet() {
		c.TollFactor = new(1 / readPositiveNumber(value, 1))
	}
	return c
}

func readOptionalNumber(n spec.Node) *float64 {
	if !n.IsSet() {
		return nil
	}
	return new(n.Number())
}

func readPositiveNumber(n spec.Node, fallback float64) float64 {
	if !n.IsSet() {
		return fallback
	}
	x := n.Number()
	n.Require(x > 0, "a positive number")
	return x
}

func readEvent(n spec.Node) routing.Event {
	n.AllowKeys("from", "to", "link", "capacity_factor", "toll", "demand_factor", "class", "origin", "destination")
	e := routing.Event{
		Links: readLinks(n.Get("link")), CapacityFactor: readOptionalNumber(n.Get("capacity_factor")),
		Toll: readOptionalNumber(n.Get("toll")), DemandFactor: readOptionalNumber(n.Get("demand_factor")),
	}
	if from := n.Get("from"); from.IsSet() {
		e.From = from.Integer(0, settle.MaxRounds)
	}
	if to := n.Get("to"); to.IsSet() {
		e.To = to.Integer(1, settle.MaxRounds)
	}
	if class := n.Get("class"); class.IsSet() {
		e.Class = class.Text()
	}
	if origin := n.Get("origin"); origin.IsSet() {
		e.Origin = new(readNodeID(origin))
	}
	if destination := n.Get("destination"); destination.IsSet() {
		e.Destination = new(readNodeID(destination))
	}
	return e
}

func readNodeID(n spec.Node) int { return n.Integer(0, min(math.MaxInt, 1<<53)) }

// readLinks reads [from, to], or a list of those. It returns nil if n is not set.
func readLinks(n spec.Node) (links []routing.Endpoints) {
	items := n.Items()
	if n.IsSet() && (len(items) == 0 || !items[0].IsList()) {
		items = []spec.Node{n}
	}
	for _, item := range items {
		if nodes := item.Items(); item.Require(len(nodes) == 2, "the two nodes of a link, such as [10, 15]") {
			links = append(links, routing.Endpoints{From: readNodeID(nodes[0]), To: readNodeID(nodes[1])})
		}
	}
	return links
}

// readScenario returns g with the section's optional tables and its events.
func readScenario(section spec.Node, g *routing.Game) (*routing.Game, error) {
	var err error
	if skims := section.Get("skims"); skims.IsSet() && skims.Bool() {
		g, err = g.WithSkims()
	}
	if links := readLinks(section.Get("select_link")); links != nil && err == nil {
		g, err = g.WithSelectedLinks(links)
	}
	var events []routing.Event
	for _, item := range section.Get("events").Items() {
		events = append(events, readEvent(item))
	}
	if recoveryGap := readPositiveNumber(section.Get("recovery_gap"), 0); events != nil && err == nil && !section.HasFailed() {
		g, err = g.WithEvents(events, recoveryGap)
	}
	return g, err
}
