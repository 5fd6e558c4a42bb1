package routing

import (
	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/input/spec"
)

var atomicKeys = []string{"routes", "choosers", "contexts"}

// readAtomicGame returns the atomic game on the network of roads if game.atomic is true, and otherwise roads.
func readAtomicGame(section spec.Node, roads *routing.Game, links int) game.Game {
	if atomic := section.Get("atomic"); !atomic.IsSet() || !atomic.Bool() {
		for _, key := range atomicKeys {
			if section.Get(key).IsSet() {
				section.Get(key).Failf("is for players who each pick one route; add atomic: true")
			}
		}
		return roads
	}
	s := routing.AtomicSpec{Routes: section.GetOrDefault("routes", "5").Integer(1, routing.MaxRoutes), Seed: section.Document().Seed}
	if choosers := section.GetOrDefault("choosers", "all"); !choosers.HasText("all") {
		s.PlayerCount = choosers.Integer(1, len(roads.Pairs))
	}
	switch contexts := section.Get("contexts"); {
	case !contexts.IsSet():
	case contexts.Get("series").IsSet():
		contexts.AllowKeys("series")
		s.Contexts, s.InOrder = contexts.Get("series").ReadRows(), true
	case contexts.Get("file").IsSet():
		contexts.AllowKeys("file")
		s.Contexts = contexts.Get("file").ReadRows()
	case contexts.IsList():
		s.Contexts = append([][]float64{}, contexts.ReadRows()...)
	default:
		contexts.ExpandShorthand("count").AllowKeys("count", "low", "high", "file", "series")
		count := contexts.Get("count").Integer(1, routing.MaxContexts)
		s.Contexts = routing.DrawContexts(links, count, contexts.GetOrDefault("low", "0.7").Number(), contexts.GetOrDefault("high", "1.2").Number(), s.Seed)
	}
	if section.HasFailed() {
		return nil
	}
	g, err := routing.NewAtomic(roads, s)
	if !section.RecordError(err) {
		return nil
	}
	return g
}
