package rebalancing

import "math/bits"

// A replay computes which trips are served.
//
// One more bike changes nothing for the others: it takes just the trips that they leave unserved.
// So bikes can be added one at a time, in any order, and each costs only the trips along its own way.
type replay struct {
	*Game
	taken  []uint64 // a bit for each ride
	served []int32  // the rides taken, in the order that they were added
}

func (g *Game) newReplay() *replay {
	return &replay{Game: g, taken: make([]uint64, len(g.nextRides)/64+1)}
}

// addTruckloadToStation adds a truckload to a station for a day, and returns how many more trips are served.
func (r *replay) addTruckloadToStation(day, station int) int {
	before, waiting := len(r.served), r.firstRides[day*len(r.stations)+station]
	taken, onward, served := r.taken, r.nextRides, r.served
	for range r.Bikes {
		if waiting = findUnservedRide(taken, waiting); onward[waiting] == noRide {
			break
		}
		for at := waiting; onward[at] != noRide; at = findUnservedRide(taken, onward[at]) {
			taken[at>>6] |= 1 << (at & 63)
			served = append(served, at)
		}
	}
	r.served = served
	return len(served) - before
}

// findUnservedRide returns the first ride that has no bike, from the given one on at the same location.
func findUnservedRide(taken []uint64, at int32) int32 {
	for ; ; at = (at | 63) + 1 {
		if free := ^taken[at>>6] >> (at & 63); free != 0 {
			return at + int32(bits.TrailingZeros64(free))
		}
	}
}

// undoTruckloads removes the latest bikes, until served trips remain.
func (r *replay) undoTruckloads(served int) {
	for _, at := range r.served[served:] {
		r.taken[at>>6] &^= 1 << (at & 63)
	}
	r.served = r.served[:served]
}

// countServedTrips returns the trips that trucks at the given stations serve on a day.
func (r *replay) countServedTrips(day int, placement []int) int {
	defer r.undoTruckloads(0)
	for _, station := range placement {
		r.addTruckloadToStation(day, station)
	}
	return len(r.served)
}

// countDepartures counts the day's trips from a station, and those that are served.
func (r *replay) countDepartures(day, station int) (requested, served int) {
	for at := r.firstRides[day*len(r.stations)+station]; r.nextRides[at] != noRide; at++ {
		requested, served = requested+1, served+int(r.taken[at>>6]>>(at&63)&1)
	}
	return requested, served
}

// addDeviationPayoffs adds to each of the payoffs what a truck would be paid at a station, counting from the given
// one, if the others stayed where they are.
func (r *replay) addDeviationPayoffs(payoffs []float64, from, day, truck int, placement []int) {
	defer r.undoTruckloads(0)
	for other, station := range placement {
		if other != truck {
			r.addTruckloadToStation(day, station)
		}
	}
	without := len(r.served)
	for i := range payoffs {
		trips, sharers := r.addTruckloadToStation(day, from+i), 1
		if r.Reward == EqualShare {
			_, trips = r.countDepartures(day, from+i)
			for other, station := range placement {
				if other != truck && station == from+i {
					sharers++
				}
			}
		}
		payoffs[i] += float64(trips) / float64(sharers)
		r.undoTruckloads(without)
	}
}
