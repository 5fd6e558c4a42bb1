package routing

import (
	"maps"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
)

func readGame(section spec.Node) game.Game {
	network := readNetwork(section)
	classes := readClasses(section, network.File)
	if section.HasFailed() {
		return nil
	}
	g, err := routing.NewWithClasses(network, classes)
	if section.RecordError(err) {
		g = readTolls(section.Get("tolls"), g)
	}
	if section.HasFailed() {
		return nil
	}
	if g, err = readScenario(section, g); !section.RecordError(err) || section.HasFailed() {
		return nil
	}
	return readAtomicGame(section, g, len(network.Links))
}

func readNetwork(section spec.Node) routing.Network {
	file, data := section.Get("network").ReadFile()
	if section.HasFailed() {
		return routing.Network{}
	}
	network, err := routing.ReadNetworkWithOptions(file, data, readLinkOptions(section, file, data))
	section.Get("network").RecordError(err)
	section.AddNotices(network.Notices)
	nodes := readNodes(section, network)
	network.Coordinates, network.Centroids, network.Zones = nodes.Coordinates, nodes.Centroids, nodes.Zones
	if first := section.Get("first_thru_node"); first.IsSet() {
		network.FirstThruNode, network.Centroids = first.Integer(0, math.MaxInt32), nil
	}
	if factor := section.Get("toll_factor"); factor.IsSet() {
		network.TollFactor = factor.Number()
	}
	if factor := section.Get("distance_factor"); factor.IsSet() {
		network.DistanceFactor = factor.Number()
	}
	if unreachable := section.Get("unreachable"); unreachable.IsSet() {
		network.SkipsUnreachable = spec.ReadEnum(unreachable, "refuse", "skip") == "skip"
	}
	return network
}

// setDefaultSibling sets an absent key to its file beside networkFile, if there is one, and returns its node.
func setDefaultSibling(section spec.Node, key, networkFile string) spec.Node {
	if network := section.Get("network"); !section.HasFailed() && !section.Get(key).IsSet() {
		if path := locateSibling(networkFile, network.Text(), key); path != "" {
			section.SetSiblingFile(key, path, network)
		}
	}
	return section.Get(key)
}

func readLinkOptions(section spec.Node, networkFile string, networkData []byte) (options routing.LinkOptions) {
	if findSibling(networkFile, "config") != "" { // beside an ordinary table, that file may be anything
		if network, _ := routing.ReadNetwork(networkFile, networkData); network.IsModelTable {
			setDefaultSibling(section, "config", networkFile)
		}
	}
	if config := section.Get("config"); config.IsSet() {
		options = spec.ParseFile(config, routing.ReadConfig)
	}
	if unit := section.Get("length_unit"); unit.IsSet() {
		options.MetresPerLength = routing.LengthUnits[spec.ReadEnum(unit, slices.Sorted(maps.Keys(routing.LengthUnits))...)]
	}
	if unit := section.Get("speed_unit"); unit.IsSet() {
		options.MetresPerHour = routing.SpeedUnits[spec.ReadEnum(unit, slices.Sorted(maps.Keys(routing.SpeedUnits))...)]
	} else if section.Get("length_unit").IsSet() && options.MetresPerHour == 0 {
		section.Get("length_unit").Failf("needs speed_unit too: mph or kph")
	}
	options.DefaultSpeed = readPositiveNumber(section.Get("default_speed"), 0)
	return options
}

// readNodes reads game.nodes, or else the node file beside the network file. That of a GMNS or AequilibraE network
// has its zones. Any other serves only the map, so it is not recorded and its errors are ignored.
func readNodes(section spec.Node, network routing.Network) routing.Nodes {
	if network.IsModelTable {
		setDefaultSibling(section, "nodes", network.File)
	}
	if n := section.Get("nodes"); n.IsSet() {
		return spec.ParseFile(n, routing.ReadNodes)
	}
	if path := locateSibling(network.File, network.File, "nodes"); path != "" {
		data, _ := source.Read(path)
		if nodes, err := routing.ReadNodes(path, data); err == nil {
			return routing.Nodes{Coordinates: nodes.Coordinates}
		}
	}
	return routing.Nodes{}
}

func readGameDemand(section spec.Node, networkFile string) routing.Demand {
	return readDemand(setDefaultSibling(section, "trips", networkFile), section.Get("demand_factor"))
}

// readDemand returns the sum of a trips file or a list of them, times factor.
func readDemand(n, factor spec.Node) routing.Demand {
	files := []spec.Node{n}
	if n.IsList() && n.Len() > 0 {
		files = n.Items()
	}
	var parts []routing.Demand
	for _, file := range files {
		parts = append(parts, spec.ParseFile(file, routing.ReadDemand))
	}
	demand, err := routing.SumDemands(parts...)
	n.RecordError(err)
	n.AddNotices(demand.Notices)
	scale := readPositiveNumber(factor, 1)
	for i := range demand.Trips {
		demand.Trips[i].Flow *= scale
	}
	return demand
}

// readTolls reads the word marginal or none, a file, or a list of {from, to, toll}.
func readTolls(n spec.Node, g *routing.Game) *routing.Game {
	var tolls []routing.Toll
	switch {
	case !n.IsSet() || n.HasText("none"):
		return g
	case n.HasText("marginal"):
		return g.WithMarginalTolls()
	case n.IsList():
		for _, item := range n.Items() {
			item.AllowKeys("from", "to", "toll")
			position := item.GetPositionAt(0)
			tolls = append(tolls, routing.Toll{From: readNodeID(item.Get("from")), To: readNodeID(item.Get("to")), Amount: item.Get("toll").Number(), File: position.File, Line: position.Line})
		}
	case n.Require(n.IsScalar(), "marginal, a file, or a list such as [{from: 2, to: 3, toll: 5}]"):
		tolls = spec.ParseFileWithNotices(n, routing.ReadTolls)
	}
	tolled, err := g.WithTolls(tolls)
	n.RecordError(err)
	return tolled
}
