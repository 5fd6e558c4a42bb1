package results

import (
	"example.com/settle.git/game"
)

// Design is the result of a design search. The run that holds it used the chosen settings.
type Design struct {
	Goal      string             `json:"goal"` // maximise or minimise
	Objective string             `json:"objective"`
	Settings  map[string]float64 `json:"settings"`
	// Value and Before are the objective at the chosen and the original settings, with the same seed.
	Value  Number `json:"value"`
	Before Number `json:"before"`
	// Confirmed is the objective at the chosen settings, on an equal number of held-out replicates.
	Confirmed *Spread `json:"confirmed,omitzero"`
	Trials    int     `json:"trials"`
	Seconds   float64 `json:"seconds"`
}

// SetHeldOutObjective records the objective in the held-out replicates.
func (d *Design) SetHeldOutObjective(values []float64) { d.Confirmed = new(computeSpread(values)) }

// SetDesign makes the run the outcome of a design.
func (r *Run) SetDesign(d *Design, trials game.Table) {
	r.Design, r.Tables, r.TableNames = d, append(r.Tables, trials), append(r.TableNames, trials.Name)
}
