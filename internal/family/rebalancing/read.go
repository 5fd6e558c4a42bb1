package rebalancing

import (
	"strconv"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/rebalancing"
	"example.com/settle.git/internal/input/spec"
)

func readGame(section spec.Node) game.Game {
	fleet := rebalancing.Fleet{
		Trucks: section.GetOrDefault("trucks", "5").Integer(1, rebalancing.MaxTruckCount),
		Bikes:  section.GetOrDefault("bikes", "8").Integer(1, rebalancing.MaxBikeCount),
		Reward: spec.ReadEnum(section.GetOrDefault("reward", string(rebalancing.Marginal)), rebalancing.Marginal, rebalancing.EqualShare),
	}
	layout := readLayout(section)
	var stations []rebalancing.Station
	if stationsFile := section.Get("stations"); stationsFile.IsSet() {
		stations = spec.ParseFileWithNotices(stationsFile, rebalancing.ReadStations)
	}
	records := spec.ParseFile(section.Get("trips"), func(name string, data []byte) (rebalancing.Records, error) {
		return rebalancing.ReadTrips(name, data, stations, layout)
	})
	if section.HasFailed() {
		return nil
	}
	section.AddNotices(records.Notices)
	g, err := rebalancing.New(records, fleet)
	if !section.RecordError(err) {
		return nil
	}
	// Each day is played once. Fewer than minDays days are repeated, up to targetRounds rounds.
	const minDays, targetRounds = 14, 90
	root, rounds := section.Document().Root(), g.DayCount()
	if rounds < minDays {
		rounds *= targetRounds / rounds
	}
	root.GetOrDefault("rounds", strconv.Itoa(rounds))
	root.GetOrDefault("record", "exact")
	root.GetOrDefault("feedback", "{}").ExpandShorthand("kind").GetOrDefault("kind", string(feedback.Payoff))
	return g
}

func readLayout(section spec.Node) rebalancing.Layout {
	layout := rebalancing.Layout{
		Columns:      map[string]string{},
		DayStartHour: section.GetOrDefault("day_starts", "0").Number(),
		CellSize:     float64(section.GetOrDefault("cell", strconv.Itoa(rebalancing.DefaultCellSize)).Integer(20, 100_000)),
	}
	if layout.DayStartHour < 0 || layout.DayStartHour >= 24 {
		section.Get("day_starts").Failf("must be an hour, from 0 to below 24")
	}
	if dates := section.Get("dates"); dates.IsSet() {
		layout.Dates = spec.ReadEnum(dates, rebalancing.DayFirst, rebalancing.MonthFirst)
	}
	section.Get("columns").AllowKeys(rebalancing.ListColumnRoles()...)
	roles, names := section.Get("columns").Entries()
	for i, role := range roles {
		layout.Columns[role.Text()] = names[i].Text()
	}
	return layout
}
