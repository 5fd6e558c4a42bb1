package formula

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/input/table"
)

func readGame(section spec.Node) game.Game {
	s := formula.Spec{Params: ReadParams(section.Get("params")), Seed: section.Document().Seed}
	players := section.Get("players")
	players.Require(players.IsList() && players.Len() > 0, "a list of players")
	for i, player := range players.Items() {
		s.Players = append(s.Players, ReadPlayer(player, i))
	}
	s.Constraints, s.Context = ReadFormulas(section.Get("constraints")), ReadFormulas(section.Get("context"))
	if s.Metrics = readMetrics(section); section.HasFailed() {
		return nil
	} else if s.HasPrivateValues() {
		return compileBayesianGame(section, s)
	}
	g, err := formula.New(s)
	if !section.RecordError(err) {
		return nil
	}
	section.Document().RejectShadowedColumns(s.Params)
	section.Document().Formulas = g
	section.AddNotices(g.ListUnobservedParams())
	return g
}

// readFormulas reads one formula, or a list of them.
// ReadFormulas reads one formula, or a list of them.
func ReadFormulas(n spec.Node) (texts []formula.Text) {
	if n.IsScalar() {
		return []formula.Text{n.Formula()}
	}
	for _, item := range n.Items() {
		texts = append(texts, spec.RequireFormula(item))
	}
	return texts
}

// ReadPlayer reads the entry at index of game.players.
func ReadPlayer(n spec.Node, index int) formula.Player {
	n.Require(n.IsMapping(), "a mapping with actions and a reward")
	n.AllowKeys("name", "count", "table", "params", "private", "network", "actions", "reward", "cost", "constraints")
	return ReadPlayerEntry(n, index)
}

// ReadPlayerEntry is [ReadPlayer] for an entry whose keys the caller has checked.
func ReadPlayerEntry(n spec.Node, index int) formula.Player {
	p := formula.Player{Count: n.Get("count").Formula(), Reward: n.Get("reward").Formula(), Cost: n.Get("cost").Formula()}
	if p.Name = n.Get("name").Formula(); p.Name.Source == "" {
		p.Name = spec.NewLocatedFormula(fmt.Sprint("player", index+1), n)
	}
	p.Constraints, p.Private = ReadFormulas(n.Get("constraints")), readPrivateValues(n.Get("private"))
	var names []string
	var keys spec.PlayerKeys
	if file := n.Get("table"); file.IsSet() {
		if n.Get("count").IsSet() {
			n.Get("count").Failf("the table determines the number of players, so count must not be set")
		}
		if columns := spec.ParseSheet(file, func(s *table.Sheet) (*table.Columns, error) { return s.ReadColumns() }); !n.HasFailed() {
			p.Count, p.Params, names = spec.NewLocatedFormula(strconv.Itoa(columns.Len()), file), convertColumnsToParams(columns, file), readPlayerNames(columns)
			keys = n.Document().RegisterPlayerTable(p.Name.Source, columns)
			if n.AddNoticeSource(columns.Notices); len(columns.All()) == 1 {
				n.RecordError(columns.RejectEmptyRows())
			}
		}
	}
	p.Params = append(p.Params, readGroupParams(n.Get("params"), p.Count.Source != "", keys)...)
	if network := n.Get("network"); network.IsSet() {
		p.Network = func(players int) (formula.Network, error) { return readNetwork(network, players, names), n.Err() }
	}
	actionNames, values := n.Get("actions").Entries()
	for i, key := range actionNames {
		p.Actions = append(p.Actions, spec.ReadAction(key, values[i]))
	}
	return p
}

func convertColumnsToParams(columns *table.Columns, at spec.Node) (params []formula.Param) {
	for _, column := range columns.All() {
		if column.Name != "" {
			params = append(params, formula.Param{Name: spec.NewLocatedFormula(column.Name, at), Value: formula.Column(column.ParseNumbers)})
		}
	}
	return params
}

func readPlayerNames(columns *table.Columns) []string {
	if column, err := columns.Column("name", "id"); err == nil {
		return column.Texts()
	}
	return nil
}

// readMetrics reads game.welfare and game.metrics.
func readMetrics(section spec.Node) (metrics []formula.Metric) {
	if welfare := section.Get("welfare"); welfare.IsSet() {
		metrics = append(metrics, formula.Metric{Name: formula.Of(formula.WelfareMetric), Formula: spec.RequireFormula(welfare)})
	}
	return append(metrics, ReadNamedMetrics(section.Get("metrics"))...)
}

// ReadNamedMetrics reads a mapping from the names of metrics to their formulas.
func ReadNamedMetrics(n spec.Node) (metrics []formula.Metric) {
	reservedNames := []string{
		game.GapMetric, game.DistanceMetric, game.EnergyMetric, game.ViolationMetric, "efficiency", "rate", "rounds", "replicate", "status",
	}
	keys, values := n.Entries()
	for i, key := range keys {
		if key.HasText("welfare") || key.HasText(formula.WelfareMetric) {
			key.Failf("give this as game.welfare")
		} else if slices.Contains(reservedNames, key.Text()) {
			key.Failf("Settle reports a metric of this name; choose another")
		}
		metrics = append(metrics, formula.Metric{Name: key.Formula(), Formula: spec.RequireFormula(values[i])})
	}
	return metrics
}
