package dispatch

// Offer is an output from MinOutput to MaxOutput at a bus, at a marginal price of Price + Slope × the output.
type Offer struct {
	Bus                  int
	MinOutput, MaxOutput float64
	Price, Slope         float64
	// A positive Efficiency makes the offer a transfer: its output is drawn at the bus Source, and
	// Efficiency × the output is delivered at Bus.
	Efficiency float64
	Source     int
}

// IsTransfer reports whether the offer moves power between two buses.
func (o *Offer) IsTransfer() bool { return o.Efficiency > 0 }

// Inject adds the effect of an output to the net injections, which are indexed by bus.
func (o *Offer) Inject(injections []float64, output float64) {
	if o.IsTransfer() {
		injections[o.Source] -= output
		output *= o.Efficiency
	}
	injections[o.Bus] += output
}

// computeTiltOrigin returns the output at which the tilt is zero. For a transfer that is the flow nearest to
// zero, so that equal prices at its ends cause no circulating flow.
func (o *Offer) computeTiltOrigin() float64 {
	if o.IsTransfer() {
		return min(max(o.MinOutput, 0), o.MaxOutput)
	}
	return o.MinOutput
}

// A terminalKey identifies the offers that inject at the same buses, and so share a column.
type terminalKey struct {
	bus, source int
	efficiency  float64
}

func (o *Offer) buildTerminalKey() terminalKey { return terminalKey{o.Bus, o.Source, o.Efficiency} }

// MarginalPriceAt returns the marginal price of an output.
func (o *Offer) MarginalPriceAt(output float64) float64 { return o.Price + o.Slope*output }

// computeFactor returns the value of 1 MW of the offer, given a value for each bus.
func (o *Offer) computeFactor(byBus []float64) float64 {
	if o.IsTransfer() {
		return o.Efficiency*byBus[o.Bus] - byBus[o.Source]
	}
	return byBus[o.Bus]
}
