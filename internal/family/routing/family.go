// Package routing connects routing games on road networks to experiment files and commands.
package routing

import (
	"cmp"
	"context"
	"runtime"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/family"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve/social"
	"example.com/settle.git/solve/traffic"
	"example.com/settle.git/tape"
)

const (
	numberSchema  = `{$ref: "#/$defs/number"}`
	filesSchema   = `{type: [string, array], items: {type: string}}`
	classesSchema = `{type: array, items: {type: object, additionalProperties: false, required: [name], properties: {name: {type: string}, trips: ` + filesSchema +
		`, share: ` + numberSchema + `, pce: ` + numberSchema + `, toll_factor: ` + numberSchema + `, value_of_time: ` + numberSchema + `, distance_factor: ` + numberSchema + `}}}`
	eventsSchema = `{type: array, items: {type: object, additionalProperties: false, properties: {link: {type: array}, class: {type: string}, from: ` + numberSchema +
		`, to: ` + numberSchema + `, capacity_factor: ` + numberSchema + `, toll: ` + numberSchema + `, demand_factor: ` + numberSchema + `, origin: ` + numberSchema + `, destination: ` + numberSchema + `}}}`
)

// Descriptor describes the family game.type: routing.
var Descriptor = family.Descriptor{
	Name: "routing",
	Keys: []spec.Key{
		{Name: "network", Type: "file", Description: "A TNTP network, a spreadsheet of links, or the link table of GMNS or AequilibraE."},
		{Name: "trips", Description: "TNTP trips, a spreadsheet, a zip archive, or a list of those. By default the file beside the network.", Schema: filesSchema},
		{Name: "nodes", Type: "file", Description: "Coordinates and zones: TNTP nodes, a spreadsheet or GeoJSON. By default the file beside the network."},
		{Name: "config", Type: "file", Description: "The GMNS table of units. By default config.csv beside link.csv."},
		{Name: "length_unit", Description: "The unit of a GMNS table's lengths: mile, foot, km or meter.", Schema: `{type: string}`},
		{Name: "speed_unit", Description: "The unit of a GMNS table's speeds: mph or kph.", Schema: `{type: string}`},
		{Name: "default_speed", Type: "number", Description: "The speed of a GMNS link that has none."},
		{Name: "unreachable", Description: "Whether trips without a route are refused, or left out and counted.", Schema: `{enum: [refuse, skip]}`},
		{Name: "classes", Description: "Classes of drivers, each with its trips, vehicle size and costs.", Schema: classesSchema},
		{Name: "events", Description: "Changes of capacity, tolls or demand in given rounds.", Schema: eventsSchema},
		{Name: "recovery_gap", Type: "number", Description: "The gap within which traffic has recovered from an event. By default 0.001."},
		{Name: "skims", Type: "flag", Description: "Write the cost, time and length between all zones."},
		{Name: "select_link", Description: "Links such as [10, 15], whose users are traced.", Schema: `{type: array}`},
		{Name: "first_thru_node", Type: "number", Description: "No route passes through a node below this one."},
		{Name: "demand_factor", Type: "number", Description: "What every number of trips is multiplied by."},
		{Name: "toll_factor", Type: "number", Description: "The cost of a unit of toll."},
		{Name: "distance_factor", Type: "number", Description: "The cost of a unit of length."},
		{Name: "tolls", Description: "marginal, none, a file, or a list.", Schema: `{type: [string, array], items: {type: object, additionalProperties: false, properties: {from: {$ref: "#/$defs/number"}, to: {$ref: "#/$defs/number"}, toll: {$ref: "#/$defs/number"}}}}`},
		{Name: "atomic", Type: "flag", Description: "Each pair picks one route."},
		{Name: "routes", Type: "count", Description: "The maximum number of routes that an atomic pair chooses from."},
		{Name: "choosers", Type: "count", Description: "How many atomic pairs are players, or all."},
		{Name: "contexts", Description: "Multiples of the links' capacities: how many to draw, rows of them, or a mapping.", Schema: `{type: [integer, string, array, object], additionalProperties: false, properties: {count: {$ref: "#/$defs/count"}, file: {$ref: "#/$defs/rows"}, high: {$ref: "#/$defs/number"}, low: {$ref: "#/$defs/number"}, series: {$ref: "#/$defs/rows"}}}`},
	},
	Read:               readGame,
	DetectFile:         detectNetworkFiles,
	Recommend:          recommendLearner,
	StartAtEquilibrium: startAtEquilibrium,
	AuditFile:          auditFlowFile,
	ExplainTable:       explainMisplacedTable,
	Solve:              spec.NewSolver(traffic.Solve),
	MeasureEfficiency:  measureEfficiency,
	Figures:            figureBuilders,
	Tables:             tableStyles,
	Metrics:            metricDefinitions,
	GapMeasures:        gapMeasures,

	BuildDifferenceFigures: buildDifferenceMap,
}

// recommendLearner widens the perturbations under payoff feedback. They add no traffic and the payoff is linear in
// them, so a narrow one would only amplify the changes in cost that other pairs cause.
func recommendLearner(_ context.Context, _ *spec.Document, e settle.Experiment) spec.Recommendation {
	if _, isRoads := e.Game.(*routing.Game); !isRoads || e.Feedback.EffectiveKind() != feedback.Payoff {
		return spec.Recommendation{}
	}
	return spec.Recommendation{
		Learner: "one-point", Reason: "it needs only one payoff a round, and the game has a concave potential", IsRevised: true,
		SetDefaults: func(learner spec.Node) { learner.GetOrDefault("width", "0.5") },
	}
}

func startAtEquilibrium(ctx context.Context, g game.Game) (game.Game, error) {
	if roads, ok := g.(*routing.Game); ok {
		return traffic.StartAtEquilibrium(ctx, roads)
	}
	return nil, nil
}

func auditFlowFile(g game.Game, path string, data []byte, threads int) (*certify.Audit, []string, error) {
	roads, ok := g.(*routing.Game)
	if !ok || source.Extension(path) == ".json" {
		return nil, nil, nil
	}
	pool := tape.NewBatch(tape.Options{Replicates: 1, Threads: cmp.Or(threads, runtime.GOMAXPROCS(0))})
	defer pool.Close()
	certificate, notices, err := roads.AuditFlows(pool, path, data)
	if err != nil {
		return nil, nil, err
	}
	return &certify.Audit{Gap: certificate.Gap(), Metrics: certificate.Metrics()}, notices, nil
}

func explainMisplacedTable(name string, data []byte, _ bool) string {
	if _, networkErr := routing.ReadNetwork(name, data); networkErr == nil && routing.IsSpreadsheet(name) {
		return "this is a list of links, which needs an experiment: write `game: {type: routing, network: FILE, trips: FILE}` in roads.yaml, and run that"
	}
	return ""
}

func measureEfficiency(ctx context.Context, g game.Game, outcome social.Outcome, options social.Options) *social.Efficiency {
	switch g := g.(type) {
	case *routing.Game:
		if g.HasEvents() { // no one network has the optimum
			return nil
		}
		return social.MeasureRoutingEfficiency(ctx, g, outcome, options)
	case *routing.Atomic:
		return social.MeasureAtomicRoutingEfficiency(ctx, g, outcome, options)
	}
	return nil
}
