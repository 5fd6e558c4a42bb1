// Package solve defines the options and results of solvers. The solvers, which have full knowledge of the game,
// are in its subpackages.
package solve

import (
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
)

// Concept is a kind of equilibrium.
type Concept string

// The concepts other than Nash are for finite games.
const (
	Nash             Concept = "nash"
	Correlated       Concept = "ce"
	CoarseCorrelated Concept = "cce"
	// Logit is the quantal response equilibrium at [Options.Lambda], on the branch that starts at uniform play.
	Logit Concept = "qre"
)

// Adjective returns the word that precedes "equilibrium" for a concept other than Nash.
func (c Concept) Adjective() string {
	if c == Logit {
		return "logit"
	}
	return "correlated"
}

// Options specify what to solve for. The zero value requests one Nash equilibrium, to high accuracy.
type Options struct {
	Concept Concept
	All     bool    // list every equilibrium that can be found
	Until   float64 // the target gap; 0 uses the solver's default
	// Lambda is the precision of a [Logit] equilibrium, in reciprocal units of payoff.
	Lambda  float64
	Seed    uint64
	Threads int // 0 uses every core
	// MaxStarts limits the starting points of a search in a continuous game; 0 uses the solver's default.
	MaxStarts int
}

// Equilibrium is one answer of a solver.
type Equilibrium struct {
	// Name distinguishes it from the others, such as "best" or "worst". It may be empty.
	Name string `json:"name,omitempty"`
	// Profile has a vector for each player. It is nil if a table is the answer.
	Profile [][]float64 `json:"profile"`
	// Exact is the profile in fractions, where it was found in exact arithmetic.
	Exact [][]string `json:"exact,omitempty"`
	// Joint lists the support of a correlated equilibrium, in order of decreasing probability.
	Joint []Outcome   `json:"joint,omitempty"`
	Gap   certify.Gap `json:"gap"`
	// Values has the profile's values in a Markov game, by player and then state.
	Values [][]float64 `json:"values,omitempty"`
	// Prices has the price of each shared constraint.
	Prices []float64 `json:"prices,omitempty"`
	// Payoffs has the mean payoff of each group's players.
	Payoffs []float64          `json:"payoffs,omitempty"`
	Metrics map[string]float64 `json:"metrics,omitempty"`
}

// Outcome is a pure profile of a finite game, with its probability.
type Outcome struct {
	Actions     []int    `json:"actions"` // 0-based, by player
	Choices     []string `json:"choices"` // their names
	Probability float64  `json:"probability"`
	Exact       string   `json:"exact,omitempty"` // the probability as a fraction, where it was found as one
}

// Solution is the result of a solver. If its context is cancelled, a solver returns its best result so far.
type Solution struct {
	// Equilibrium is only the best profile that was found, unless Status is converged.
	Equilibrium
	// Status is converged if the target gap was reached.
	Status certify.Status `json:"status"`
	// Lambda is the precision of a [Logit] equilibrium.
	Lambda *float64 `json:"lambda,omitzero"`
	// Reason is one sentence that names the method.
	Reason string `json:"reason"`
	// Equilibria lists several equilibria if they were requested, and never a profile that is not one. Complete
	// reports whether the list is known to be exhaustive.
	Equilibria []Equilibrium `json:"equilibria,omitempty"`
	Complete   *bool         `json:"complete,omitzero"`
	Tables     []game.Table  `json:"-"`
}
