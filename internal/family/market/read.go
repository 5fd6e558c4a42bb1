package market

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/game/market"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
)

func readGame(section spec.Node) game.Game {
	s := market.Spec{
		Grid: readGrid(section), Rule: spec.ReadEnum(section.GetOrDefault("rule", "nodal"), market.Rules...),
		Markups: section.GetOrDefault("markups", "[1, 1.1, 1.25, 1.5, 2]").Numbers(), Reveal: section.GetOrDefault("reveal", "false").Bool(),
	}
	readScenarioKeys(section, &s)
	if limit := section.Get("price_cap"); limit.IsSet() {
		if s.PriceCap = limit.Number(); s.PriceCap <= 0 {
			limit.Failf("must be a positive price")
		}
	}
	if readPlantOwners(section.Get("firms"), s.Plants); section.HasFailed() {
		return nil
	}
	if section.AddNotices(s.Notices); !section.Get("case").IsSet() || section.Get("firms").IsSet() {
		section.AddNotices(s.ListSimilarFirms())
	}
	g, err := market.New(s)
	if !section.RecordError(err) {
		return nil
	}
	if g.PriceCap > 0 {
		section.GetOrDefault("price_cap", fmt.Sprint(g.PriceCap))
	}
	return g
}

// readScenarioKeys reads the keys that have no recorded default, so that an experiment without them keeps its fingerprint.
func readScenarioKeys(section spec.Node, s *market.Spec) {
	if commitment := section.Get("commitment"); commitment.IsSet() {
		s.IsCommitmentRelaxed = spec.ReadEnum(commitment, "fixed", "relaxed") == "relaxed"
	}
	if elasticity := section.Get("elasticity"); elasticity.IsSet() {
		s.Elasticity = math.Abs(elasticity.Number()) // it is written with either sign
	}
	if withhold := section.Get("withhold"); withhold.IsSet() {
		s.Withhold = withhold.Numbers()
	}
	for _, item := range listItems(section.Get("adders")) {
		adder := market.CapAdder
		if !item.HasText("cap") {
			adder = item.Number()
		}
		s.Adders = append(s.Adders, adder)
	}
}

// listItems returns the items of a list, or a value alone, or nothing if n is not set.
func listItems(n spec.Node) []spec.Node {
	switch {
	case n.IsList():
		return n.Items()
	case n.IsSet():
		return []spec.Node{n}
	}
	return nil
}

func readFile(n spec.Node, read func(name string, data []byte) error) {
	if name, data := n.ReadFile(); !n.HasFailed() {
		n.RecordError(read(name, data))
	}
}

func readGrid(section spec.Node) (grid market.Grid) {
	file, plants, lines, demand := section.Get("case"), section.Get("plants"), section.Get("lines"), section.Get("demand")
	switch {
	case file.IsSet() == plants.IsSet():
		section.Failf("a market needs either a MATPOWER case, or plants and demand")
	case file.IsSet() && lines.IsSet():
		lines.Failf("a case has its own lines")
	case file.IsSet():
		grid = spec.ParseFile(file, market.ReadCase)
	case !demand.IsSet():
		demand.Failf("is missing; it must be a number of MW, a list of them, or a table")
	default:
		if lines.IsSet() {
			readFile(lines, grid.ReadLines)
		}
		readFile(plants, grid.ReadPlants)
	}
	if regions := section.Get("regions"); regions.IsSet() {
		readFile(regions, grid.ReadRegions)
	}
	if _, isNumber := demand.ParseLiteral(); (isNumber || demand.IsList()) && !section.HasFailed() {
		section.RecordError(grid.SetTotalDemands(demand.Numbers()))
	} else if demand.IsSet() {
		readFile(demand, grid.ReadDemand)
	}
	if lines.IsSet() && !section.HasFailed() {
		section.RecordError(grid.RejectMisspeltBuses())
	}
	readAvailability(section, &grid)
	if scale := section.Get("scale"); scale.IsSet() && !section.HasFailed() {
		section.RecordError(grid.ScaleDemand(scale.Numbers()))
	}
	return grid
}

// readAvailability also selects the periods: as soon as there are several, since a table may cover only those selected.
func readAvailability(section spec.Node, grid *market.Grid) {
	periods, isSelected := section.Get("periods"), false
	selectPeriods := func() {
		if !periods.IsSet() || isSelected || section.HasFailed() {
			return
		}
		from, to := periods, periods
		if isSelected = true; periods.IsMapping() {
			periods.AllowKeys("from", "to")
			from, to = periods.Get("from"), periods.Get("to")
		}
		if first, last := readOptionalText(from), readOptionalText(to); !section.HasFailed() {
			section.RecordError(grid.SelectPeriods(first, last))
		}
	}
	for _, file := range listItems(section.Get("availability")) {
		if len(grid.Demand) > 1 {
			selectPeriods()
		}
		readFile(file, grid.ReadAvailability)
	}
	selectPeriods()
}

func readOptionalText(n spec.Node) string {
	if !n.IsSet() {
		return ""
	}
	return n.Text()
}

// readPlantOwners assigns to each firm in n the plants that it lists: by name, by a pattern with * or ?, or by row of a case.
func readPlantOwners(n spec.Node, plants []market.Plant) {
	var names []string
	indices, isOwned := map[string][]int{}, map[int]bool{}
	for i := range plants {
		for _, name := range slices.Compact(plants[i].ListNames()) {
			names, indices[name] = append(names, name), append(indices[name], i)
		}
	}
	firms, lists := n.Entries()
	for i, list := range lists {
		for _, item := range listItems(list) {
			owned := indices[item.Text()]
			if len(owned) == 0 {
				owned = slices.Concat(indices["gen "+item.Text()], matchPlants(item.Text(), plants))
			}
			if len(owned) == 0 {
				item.Failf("there is no plant %s in service%s", source.QuoteTruncated(item.Text()), source.FormatSuggestion(item.Text(), names))
			}
			for _, plant := range owned {
				if isOwned[plant] {
					item.Failf("%s is listed twice", source.QuoteTruncated(cmp.Or(plants[plant].Label, plants[plant].Name)))
				}
				plants[plant].Firm, isOwned[plant] = firms[i].Text(), true
			}
		}
	}
}

// matchPlants returns the indices of the plants whose label or, if they have none, whose name matches a pattern.
func matchPlants(pattern string, plants []market.Plant) (indices []int) {
	for i, p := range plants {
		if isMatch, _ := path.Match(pattern, cmp.Or(p.Label, p.Name)); isMatch { // a malformed pattern matches nothing
			indices = append(indices, i)
		}
	}
	return indices
}
