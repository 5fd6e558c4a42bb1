package routing

import "math"

// CostFunction is the cost of a link as a function of its flow: Fixed + Coefficient × (InverseCapacity ×
// flow)^Power.
type CostFunction struct {
	Fixed, Coefficient, InverseCapacity, Power float64
}

// Cost returns the cost of one trip at flow.
func (c *CostFunction) Cost(flow float64) float64 { return c.Fixed + c.Congestion(flow) }

// integrateCost returns the integral of the cost from 0 to flow.
func (c *CostFunction) integrateCost(flow float64) float64 {
	return flow * (c.Fixed + c.Congestion(flow)/(c.Power+1))
}

// Congestion returns the part of the cost that is due to the flow.
func (c *CostFunction) Congestion(flow float64) float64 {
	load := flow * c.InverseCapacity
	switch {
	case load <= 0:
		return 0
	case c.Power == 4:
		return c.Coefficient * (load * load) * (load * load)
	}
	const maxHalves = 64 // multiplication is faster than a logarithm up to this many halves in the power
	halves := int(min(2*c.Power, maxHalves))
	if float64(halves) != 2*c.Power {
		return c.Coefficient * math.Exp(c.Power*math.Log(load)) // several times as fast as math.Pow
	}
	congestion := c.Coefficient
	for exponent, factor := halves/2, load; exponent > 0; exponent, factor = exponent/2, factor*factor {
		if exponent%2 == 1 {
			congestion *= factor
		}
	}
	if halves%2 == 1 {
		congestion *= math.Sqrt(load)
	}
	return congestion
}
