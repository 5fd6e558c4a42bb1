package formula

import (
	"maps"
	"slices"

	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/input/table"
)

// ReadParams reads the parameters of a game.
func ReadParams(n spec.Node) []formula.Param { return readGroupParams(n, false, nil) }

// readGroupParams reads parameters whose files may have labels that name the players.
func readGroupParams(n spec.Node, isGroup bool, players spec.PlayerKeys) (params []formula.Param) {
	keys, values := n.Entries()
	for i, key := range keys {
		params = append(params, formula.Param{Name: key.Formula(), Value: readValue(values[i], isGroup, players)})
	}
	return params
}

func readValue(n spec.Node, isGroup bool, players spec.PlayerKeys) formula.Value {
	switch {
	case n.IsList():
		return readList(n)
	case !n.IsMapping():
		return spec.RequireFormula(n)
	case n.Get("law").IsSet():
		return readDistribution(n)
	case n.Get("values").IsSet():
		return readDiscrete(n)
	case n.Get("file").IsSet():
		n.AllowKeys("file")
		return formula.Rows(n.Get("file").ReadPlayerRows(players))
	case n.Get("series").IsSet():
		n.AllowKeys("series")
		return formula.Series(n.Get("series").ReadPlayerSeries(table.ByName, players))
	}
	if n.AllowKeys("from", "to", "file", "series", "law"); !isGroup {
		n.Failf("{from, to} spaces the players of a family, so it belongs in the params of an entry with count or table")
	}
	return formula.LinearSpacing{From: spec.RequireFormula(n.Get("from")), To: spec.RequireFormula(n.Get("to"))}
}

func readList(n spec.Node) formula.Value {
	items := n.Items()
	isFormula := func(item spec.Node) bool {
		_, isLiteral := item.ParseLiteral()
		return !isLiteral && !item.IsList()
	}
	if !slices.ContainsFunc(items, isFormula) {
		return formula.Rows(n.ReadRows())
	}
	list := make(formula.List, len(items))
	for i, item := range items {
		list[i] = spec.RequireFormula(item)
	}
	return list
}

func readDistribution(n spec.Node) formula.Draw {
	parameterNames := formula.Distributions()
	if n.Get("law").HasText("normal") {
		n.Get("law").SetText("gaussian")
	}
	d := formula.Draw{Distribution: spec.ReadEnum(n.Get("law"), slices.Sorted(maps.Keys(parameterNames))...), Size: n.Get("size").Formula()}
	n.AllowKeys(append([]string{"law", "every", "size", "points", "range"}, parameterNames[d.Distribution]...)...)
	if d.Points = n.Get("points").Formula(); n.Get("range").IsSet() {
		d.Low, d.High = spec.ReadInterval(n.Get("range"))
	}
	d.Frequency = spec.ReadEnum(n.GetOrDefault("every", "round"), formula.EveryRound, formula.EveryReplicate, formula.Once)
	for _, key := range parameterNames[d.Distribution] {
		d.Args = append(d.Args, spec.RequireFormula(n.Get(key)))
	}
	return d
}
