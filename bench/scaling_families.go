package main

import (
	"fmt"
	"time"
)

func registerScalingFamiliesWorkloads() {
	registerScalingFeatures(
		feature{"roads", 400, "junctions, with 900 pairs", func(in *inputWriter, n int) string { return writeRoadGrid(in, n, 900) + "}\nrounds: 100\n" }, "run report check solve efficiency"},
		feature{"pairs", 900, "pairs on 400 junctions", func(in *inputWriter, n int) string { return writeRoadGrid(in, 400, n) + "}\nrounds: 100\n" }, "run report check solve efficiency"},
		feature{"atomic", 100, "pairs on 400 junctions", func(in *inputWriter, n int) string {
			return writeRoadGrid(in, 400, n) + ", atomic: true}\nrounds: 100\n"
		}, "run report check"},
		feature{"plants", 50, "plants on one bus", func(in *inputWriter, n int) string { return generateMarketExperiment(in, n, 1) }, everyStep},
		feature{"buses", 60, "buses, with a plant on every third", func(in *inputWriter, n int) string { return generateMarketExperiment(in, n/3, n) }, unsolved + " solve"},
		feature{"bikes", 20_000, "trips, 500 a day, among 60 stations", func(in *inputWriter, n int) string { return generateBikeExperiment(in, n, 60) }, "run report check solve"},
		feature{"stations", 40, "stations, with 20,000 trips", func(in *inputWriter, n int) string { return generateBikeExperiment(in, 20_000, n) }, "run report check"},
		feature{"markov", 200, "states of a zero-sum game with 3×3 choices", generateMarkovExperiment, unsolved + " solve"},
		feature{"lq", 100, "entries of A", generateLQExperiment, unsolved + " solve"},
	)
}

// writeRoadGrid writes a square of two-way streets, and returns the start of its game.
func writeRoadGrid(in *inputWriter, junctions, pairs int) string {
	n := computeSquareSide(junctions)
	street := func(from, to int) string {
		return fmt.Sprintf("%d %d %s 1 %s 0.15 4 ;", from+1, to+1, in.formatUniform(400, 1200), in.formatUniform(1, 3))
	}
	in.writeLines("town_net.tntp", "", n*(n-1), func(i int) string {
		east, south := i/(n-1)*n+i%(n-1), i
		return fmt.Sprint(street(east, east+1), "\n", street(east+1, east), "\n", street(south, south+n), "\n", street(south+n, south))
	})
	zones := in.Perm(n * n)[:computeSquareSide(pairs)]
	in.writeLines("town_trips.tntp", "", len(zones), func(origin int) string {
		return fmt.Sprintln("Origin", zones[origin]+1) + joinParts(len(zones), " ", func(to int) string {
			return fmt.Sprintf("%d : %s;", zones[to]+1, in.formatUniform(0, 2000*float64(n)/float64(pairs)))
		})
	})
	return "game: {type: routing, network: town_net.tntp"
}

// generateMarketExperiment puts the plants on a ring of buses with short cuts, unless there is one bus.
func generateMarketExperiment(in *inputWriter, count, buses int) string {
	in.writeLines("plants.csv", "name,bus,capacity,cost\n", count, func(i int) string {
		return fmt.Sprintf("plant %d,%d,%s,%s", i, 1+i*buses/count, in.formatUniform(50, 150), in.formatUniform(10, 60))
	})
	game := "game: {type: market, plants: plants.csv, price_cap: 500, "
	if buses == 1 {
		return game + fmt.Sprintf("demand: %d}\n", 60*count) + shortRun
	}
	in.writeLines("lines.csv", "from,to,reactance,limit\n", 3*buses/2, func(i int) string {
		return fmt.Sprintf("%d,%d,%s,%s", 1+i%buses, 1+(i+1+i/buses*in.IntN(buses-1))%buses, in.formatUniform(0.1, 1), in.formatUniform(70, 200))
	})
	in.writeLines("demand.csv", "bus,demand\n", buses, func(i int) string { return fmt.Sprintf("%d,%s", i+1, in.formatUniform(10, 30)) })
	return game + "lines: lines.csv, demand: demand.csv}\n" + shortRun
}

func generateBikeExperiment(in *inputWriter, count, stations int) string {
	station := func() int { return min(in.IntN(stations), in.IntN(stations)) }
	in.writeLines("trips.csv", "started_at,ended_at,start_station_id,end_station_id\n", count, func(i int) string {
		start := time.Date(2023, 1, 1+i/500, 6, 0, in.IntN(50_000), 0, time.UTC)
		end := start.Add(time.Duration(5+in.IntN(40)) * time.Minute)
		return fmt.Sprintf("%s,%s,%d,%d", start.Format(time.DateTime), end.Format(time.DateTime), station(), station())
	})
	return "game: {type: rebalancing, trips: trips.csv}\n"
}

func generateMarkovExperiment(in *inputWriter, states int) string {
	in.writeLines("states.csv", "state,a_x,a_y,u_x,u_y,to_state\n", 9*states, func(i int) string {
		return fmt.Sprintf(`s%d,%d,%d,%s,-%[4]s,"s%d: 0.6, s%d: 0.4"`, i/9, i/3%3, i%3, in.formatUniform(0, 1), in.IntN(states), in.IntN(states))
	})
	return "game: {type: markov, file: states.csv, discount: 0.9}\nrounds: 100\n"
}

func generateLQExperiment(in *inputWriter, entries int) string {
	n, at := computeSquareSide(entries), 0
	reach := 1 / float64(computeSquareSide(n))
	in.writeMatrix("a.csv", n, n, func() string { return in.formatUniform(-reach, reach) })
	in.writeMatrix("b1.csv", n, 2, func() string { return in.formatUniform(-1, 1) })
	in.writeMatrix("b2.csv", n, 2, func() string { return in.formatUniform(-1, 1) })
	in.writeMatrix("q.csv", n, n, func() string {
		if at++; at%(n+1) == 1 {
			return in.formatUniform(1, 2)
		}
		return "0"
	})
	return "game: {type: lq, A: a.csv, B: [b1.csv, b2.csv], Q: [q.csv, q.csv], R: [[[1, 0], [0, 1]], [[2, 0], [0, 1]]]}\nrounds: 100\n"
}
