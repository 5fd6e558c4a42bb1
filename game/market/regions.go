package market

import (
	"maps"
	"slices"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// ReadRegions replaces the regions by those of a table with the columns bus and region, and optionally share. Without
// shares, a region's demand is spread as a case's is, or else evenly.
func (g *Grid) ReadRegions(name string, data []byte) error {
	s, err := openSheet(name, data)
	if err != nil {
		return err
	}
	site, region, share := s.findRequiredField(table.Field{Names: slices.DeleteFunc(slices.Clone(busField.Names), func(name string) bool { return name == "zone" })}), s.findRequiredField(regionField), s.findOptionalField(shareField)
	s.recordError(s.RejectSimilarColumns(s.absent...))
	buses, regions, weights := g.newBusIndex(), make([]string, len(g.Buses)), make([]float64, len(g.Buses))
	for row := 0; row < s.Len() && s.err == nil; row++ {
		bus := buses.findBus(site, row)
		site.checkCell(row, regions[bus] == "", "bus %s is listed twice", source.QuoteTruncated(site.readText(row)))
		region.checkCell(row, region.readText(row) != "", "each bus needs a region")
		regions[bus], weights[bus] = region.readText(row), 1
		if share.column != nil {
			weights[bus] = share.readNumber(row)
			share.checkCell(row, weights[bus] >= 0, "a share must not be negative")
		} else if g.regionWeights != nil {
			weights[bus] = g.regionWeights[bus]
		}
	}
	g.busRegions, g.regionWeights, g.Notices = regions, weights, append(g.Notices, s.Notices()...)
	return s.err
}

// A busShare is the part of a demand that falls on a bus.
type busShare struct {
	bus   int
	share float64
}

func addShares(loads []float64, shares []busShare, demand float64) {
	for _, s := range shares {
		loads[s.bus] += s.share * demand
	}
}

// A siteIndex finds the buses that a label in a table of demand stands for.
type siteIndex struct {
	busIndex
	regions        map[string][]busShare // those with a positive total weight, by normalised name
	usedRegions    map[string]bool
	prefersRegions bool
	ambiguousCount int // of the labels that were read as a bus and also name a region
}

var regionPrefix = lazyregexp.New(`(?i)^(area|region|zone)[ _-]*`)

func (g *Grid) newSiteIndex() *siteIndex {
	s, totals := &siteIndex{busIndex: g.newBusIndex(), regions: map[string][]busShare{}, usedRegions: map[string]bool{}}, map[string]float64{}
	for bus, region := range g.busRegions {
		if key, weight := table.NormalizeLabel(region), g.regionWeights[bus]; weight != 0 {
			s.regions[key], totals[key] = append(s.regions[key], busShare{bus, weight}), totals[key]+weight
		}
	}
	maps.DeleteFunc(s.regions, func(key string, _ []busShare) bool { return totals[key] <= 0 })
	for key, shares := range s.regions {
		for i := range shares {
			shares[i].share /= totals[key]
		}
	}
	return s
}

// findShares returns nil if label is neither a bus nor a region.
func (s *siteIndex) findShares(label string) []busShare {
	key := table.NormalizeLabel(label)
	if bus, isBus := s.index[key]; isBus && !s.prefersRegions {
		if s.regions[key] != nil {
			s.ambiguousCount++
		}
		return []busShare{{bus, 1}}
	}
	if s.regions[key] == nil {
		key = table.NormalizeLabel(regionPrefix().ReplaceAllString(label, ""))
	}
	if s.regions[key] != nil {
		s.usedRegions[key] = true
	}
	return s.regions[key]
}

func (s *siteIndex) describeSites() string {
	switch {
	case s.prefersRegions:
		return "region with a load"
	case len(s.regions) > 1:
		return "bus or region"
	}
	return "bus"
}

// rejectMissingRegions refuses a table that has the demand of only some regions.
func (s *siteIndex) rejectMissingRegions(in *sheet) {
	for _, region := range slices.Sorted(maps.Keys(s.regions)) {
		if len(s.usedRegions) > 0 && !s.usedRegions[region] {
			in.recordError(in.Errorf("there is no demand for region %s; give every region one, which may be 0", source.QuoteTruncated(region)))
		}
	}
}
