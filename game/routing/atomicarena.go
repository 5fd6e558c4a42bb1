package routing

import (
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// atomicArena is a [game.Finite]. For mixed strategies it samples the opponents' routes.
type atomicArena struct {
	*Atomic
	batch *tape.Batch
	crowd *tape.Crowd
	set   *space.Set
}

// Open implements [game.Game].
func (g *Atomic) Open(b *tape.Batch) (game.Arena, error) {
	crowd := game.NewCrowds(b, g.Groups())[0]
	open := crowd.Table(g.maxRouteCount, func(p, k int) float64 { return float64(min(max(len(g.players[p].routes)-k, 0), 1)) })
	return &atomicArena{g, b, crowd, space.Product(crowd, space.Simplex{Choices: g.maxRouteCount, Available: open})}, nil
}

func (a *atomicArena) Sets() []*space.Set { return []*space.Set{a.set} }

// recordContextIndex records the index of the round's context.
func (a *atomicArena) recordContextIndex() *tape.Value {
	count := float64(len(a.capacities))
	if !a.inOrder {
		return a.batch.Draws("context", 1).Uniform().Times(count).Floor()
	}
	roundIndex := a.batch.Round().Plus(-1)
	return roundIndex.Sub(roundIndex.Plus(0.5).Times(1 / count).Floor().Times(count))
}

// Context implements [game.Contextual]. It records the 1-based index of the round's capacities.
func (a *atomicArena) Context() *tape.Value {
	if !a.contextual {
		return nil
	}
	return a.recordContextIndex().Plus(1)
}

// trafficState holds the flows and capacities of one replicate in one round.
type trafficState struct {
	flows, capacities []float64 // by arc
	choices           []int     // by player
}

// callWithTraffic records a call of f for each replicate, with the traffic that results from choices under
// context.
func (a *atomicArena) callWithTraffic(choices, context *tape.Value, shapes []tape.Shape, f func(traffic *trafficState, replicate int, out []tape.Array)) []*tape.Value {
	traffic := &trafficState{flows: slices.Clone(a.backgroundFlows), choices: make([]int, len(a.players))}
	return a.batch.Apply([]*tape.Value{choices, context}, shapes, func(_ int, in, out []tape.Array) error {
		for r := range a.batch.ReplicateCount() {
			copy(traffic.flows, a.backgroundFlows)
			for p, player := range a.players {
				traffic.choices[p] = min(max(int(in[0].At(p, 0, r)), 0), len(player.routes)-1)
				for _, index := range player.routes[traffic.choices[p]] {
					traffic.flows[player.arcs[index]] += player.flow
				}
			}
			traffic.capacities = a.capacities[int(in[1].At(0, 0, r))]
			f(traffic, r, out)
		}
		return nil
	})
}

// appendOpponentFlows appends to dst the flow of the other pairs on each arc of player, which uses the route choice.
func (traffic *trafficState) appendOpponentFlows(dst []float64, player *atomicPlayer, choice int) []float64 {
	for _, arc := range player.arcs {
		dst = append(dst, traffic.flows[arc])
	}
	for _, index := range player.routes[choice] {
		dst[index] = max(dst[index]-player.flow, 0)
	}
	return dst
}

func (a *atomicArena) recordReply(choices, context *tape.Value) game.Reply {
	var costs []float64
	outputs := a.callWithTraffic(choices, context, []tape.Shape{a.crowd.Shape(1), a.crowd.Shape(a.maxRouteCount)}, func(traffic *trafficState, r int, out []tape.Array) {
		for p := range a.players {
			player := &a.players[p]
			costs = traffic.appendOpponentFlows(costs[:0], player, traffic.choices[p])
			for index, arc := range player.arcs {
				costs[index] = a.network.CostFunctions[arc].Cost((costs[index] + player.flow) / traffic.capacities[arc])
			}
			for k, route := range player.routes {
				payoff := 0.0
				for _, index := range route {
					payoff -= costs[index]
				}
				out[1].Data[out[1].DataIndex(p, k, r)] = payoff
			}
			out[0].Data[out[0].DataIndex(p, 0, r)] = out[1].At(p, traffic.choices[p], r)
		}
	})
	return game.Reply{Payoff: outputs[0], Gradient: outputs[1]}
}

func (a *atomicArena) PlayChoices(choices game.Profile) []game.Reply {
	return []game.Reply{a.recordReply(choices[0], a.recordContextIndex())}
}

func (a *atomicArena) drawRoutes(strategies game.Profile) *tape.Value {
	return strategies[0].SampleIndex(a.crowd.Draws("imagined route", 1).Uniform())
}

func (a *atomicArena) recordMixedReplies(strategies game.Profile, choices, context *tape.Value) []game.Reply {
	payoffs := a.recordReply(choices, context).Gradient
	return []game.Reply{{Payoff: payoffs.Dot(strategies[0]), Gradient: payoffs}}
}

func (a *atomicArena) Play(strategies game.Profile) []game.Reply {
	return a.recordMixedReplies(strategies, a.drawRoutes(strategies), a.recordContextIndex())
}

// SampleCount implements [game.ExpectationSampler].
func (*atomicArena) SampleCount() int { return 64 }

// SampleExpectation implements [game.ExpectationSampler]. Each player's samples form a lattice on the unit
// interval, with its own random offset and stride.
func (a *atomicArena) SampleExpectation(strategies game.Profile, sample *tape.Value) []game.Reply {
	draws := a.crowd.Draws("sampled route", 1).FixedPerRun()
	index := draws.Uniform().Add(draws.For("stride").Uniform().Mul(sample))
	context := sample.Plus(0.5).Times(float64(len(a.capacities)) / float64(a.SampleCount())).Floor()
	return a.recordMixedReplies(strategies, strategies[0].SampleIndex(index.Sub(index.Floor())), context)
}

// PayoffRange returns the maximum free-flow cost of a route. Congested costs can be far higher, and would make any
// gap look small.
func (a *atomicArena) PayoffRange() (maxCost float64) {
	for _, player := range a.players {
		cost := 0.0
		for _, index := range player.routes[len(player.routes)-1] {
			cost += a.network.CostFunctions[player.arcs[index]].Fixed
		}
		maxCost = max(maxCost, cost)
	}
	return maxCost
}

// RoundMetrics implements [game.RoundMetricSource]. Congestion is the mean over the links of B × (flow/capacity)^power.
func (a *atomicArena) RoundMetrics(actions game.Profile) []game.Metric {
	outputs := a.callWithTraffic(a.drawRoutes(actions), a.recordContextIndex(), []tape.Shape{{Size: 1}, {Size: 1}}, func(traffic *trafficState, r int, out []tape.Array) {
		var congestion, cost float64
		for arc, flow := range traffic.flows {
			costFunction := &a.network.travelCosts[arc]
			delay := costFunction.Congestion(flow / traffic.capacities[arc])
			if cost += flow * (costFunction.Fixed + delay); delay > 0 {
				congestion += delay / a.network.links[a.network.linkOf[arc]].FreeFlowTime
			}
		}
		out[0].Data[r], out[1].Data[r] = congestion/float64(len(traffic.flows)), cost
	})
	return []game.Metric{{Name: "congestion", Value: outputs[0]}, {Name: game.TotalCostMetric, Value: outputs[1]}}
}

// normaliseFlow returns flow divided by the base capacity of arc, or by the total demand if the arc's cost is
// constant.
func (g *Atomic) normaliseFlow(flow float64, arc int32) float64 {
	if inverseCapacity := g.network.CostFunctions[arc].InverseCapacity; inverseCapacity > 0 {
		return flow * inverseCapacity
	}
	return flow / g.totalDemand
}

// ActionFeatures implements [game.CongestionGame].
func (a *atomicArena) ActionFeatures(int) []*tape.Value {
	features := make([]*tape.Value, a.maxPlayerArcs)
	for index := range features {
		features[index] = a.crowd.Table(a.maxRouteCount, func(p, k int) float64 {
			if player := &a.players[p]; k < len(player.routes) && slices.Contains(player.routes[k], int32(index)) {
				return a.normaliseFlow(player.flow, player.arcs[index])
			}
			return 0
		})
	}
	return features
}

// ResourceLoads implements [game.CongestionGame].
func (a *atomicArena) ResourceLoads(choices game.Profile) []*tape.Value {
	var loads []float64
	return a.callWithTraffic(choices[0], a.recordContextIndex(), []tape.Shape{a.crowd.Shape(a.maxPlayerArcs)}, func(traffic *trafficState, r int, out []tape.Array) {
		for p := range a.players {
			loads = traffic.appendOpponentFlows(loads[:0], &a.players[p], traffic.choices[p])
			for index, arc := range a.players[p].arcs {
				loads[index] = a.normaliseFlow(loads[index], arc)
			}
			out[0].WritePlayer(loads, p, r)
		}
	})
}

// ResourceCapacities implements [game.CongestionGame].
func (a *atomicArena) ResourceCapacities(int) *tape.Value {
	if !a.contextual {
		return nil
	}
	return a.batch.Apply([]*tape.Value{a.recordContextIndex()}, []tape.Shape{a.crowd.Shape(a.maxPlayerArcs)}, func(_ int, in, out []tape.Array) error {
		for r := range a.batch.ReplicateCount() {
			capacities := a.capacities[int(in[0].At(0, 0, r))]
			for p, player := range a.players {
				for index, arc := range player.arcs {
					out[0].Data[out[0].DataIndex(p, index, r)] = capacities[arc]
				}
			}
		}
		return nil
	})[0]
}

// BuildResultTables implements [game.TableSource]. It returns the mean flows, and each route with its probability.
func (a *atomicArena) BuildResultTables(profile []tape.Array) []game.Table {
	routes, flows := game.Table{Name: "routes", Columns: []string{"pair", "trips", "route", "nodes", "chance"}}, slices.Clone(a.backgroundFlows)
	for p, player := range a.players {
		link := func(index int32) Link { return a.network.links[a.network.linkOf[player.arcs[index]]] }
		for k, route := range player.routes {
			probability, nodes := profile[0].At(p, k, 0), []string{strconv.Itoa(link(route[0]).From)}
			for _, index := range route {
				flows[player.arcs[index]] += probability * player.flow
				nodes = append(nodes, strconv.Itoa(link(index).To))
			}
			routes.Rows = append(routes.Rows, []any{p + 1, player.flow, k + 1, strings.Join(nodes, " > "), probability})
		}
	}
	return append(a.network.BuildTables(flows), routes)
}
