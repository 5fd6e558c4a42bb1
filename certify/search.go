package certify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Deviation is an action that pays a player more than its own, if the others keep theirs.
type Deviation struct {
	Player int       `json:"player"` // its index in the profile, from 0
	Name   string    `json:"name"`
	Action []float64 `json:"action"`
	Choice string    `json:"choice,omitempty"` // its name, in a finite game
	Gain   float64   `json:"gain"`
}

func (d *Deviation) setChoiceName(g game.Group) {
	if k := slices.Index(d.Action, 1); k >= 0 && game.HasFiniteActionSets([]game.Group{g}) {
		d.Choice = g.Actions[0].Choices[k]
	} else if g.Types != nil {
		d.Choice = "the best choice of each type"
	}
}

// SearchResult is the gain from a best response.
type SearchResult struct {
	Gap Gap `json:"gap"`
	// Deviation is the best that was found, or nil if none gains more than rounding.
	Deviation *Deviation `json:"deviation"`
}

// Search finds best responses to the profiles of a batch, for all players of a group in parallel. A concave
// reward is maximized by gradient ascent until its tangents bound the gain tightly. Any other is sampled
// over the entire set, with an ascent from many starts. No deviation violates a shared constraint, or
// increases a violation.
type Search struct {
	batch       *tape.Batch
	copyProfile *tape.Program
	groups      []*bestResponseSearch
}

// SearchLimiter is an arena whose evaluations are too costly for a full [Search].
type SearchLimiter interface {
	// MaxSearchEvaluations returns about how many trial actions a search may evaluate for each player.
	MaxSearchEvaluations() int
}

// NewSearch compiles a search.
func NewSearch(groups []game.Group, arena game.Arena, profile game.Profile) *Search {
	b := profile[0].Batch()
	s := &Search{batch: b}
	var vars []*tape.Var
	var actual game.Profile
	b.BeginRecording()
	for _, set := range arena.Sets() {
		v := set.Var(b.Number(0))
		vars, actual = append(vars, v), append(actual, v.Get())
	}
	s.copyProfile = b.Record(func() {
		for i, v := range vars {
			v.Set(profile[i])
		}
	})
	convex := game.ProveProperties(arena, game.ConvexConstraints, false).Holds
	isPoleFree := game.ProveProperties(arena, game.PoleFree, false).Holds
	_, entries := game.CountPlayersAndEntries(groups)
	for i, g := range groups {
		if len(listSharedConstraints(arena)) > 0 && !convex {
			g.Curvature = game.Unknown
		}
		c := newBestResponseSearch(newDeviationEvaluator(g, i, arena, actual), entries)
		if limiter, ok := arena.(SearchLimiter); ok {
			c.fullBudget = min(c.fullBudget, limiter.MaxSearchEvaluations())
		}
		c.isPoleFree, s.groups = isPoleFree, append(s.groups, c)
	}
	return s
}

func listSharedConstraints(arena game.Arena) []string {
	if constrained, ok := arena.(game.Constrained); ok {
		return constrained.Constraints()
	}
	return nil
}

// WithPrices starts the search from an estimate of the shared constraints' prices, and returns s. A good
// estimate makes the search faster and its bound tighter, and a bad one does not make it wrong.
func (s *Search) WithPrices(prices []float64) *Search {
	for _, c := range s.groups {
		if c.constraintCount > 0 {
			c.initialPrices.Fill(prices...)
		}
	}
	return s
}

// Run searches in the game of the given round. It returns early if ctx ends.
func (s *Search) Run(ctx context.Context, round int) error {
	return s.RunOnReplicates(ctx, round, game.SelectAllLanes(s.batch).Lanes, math.MaxInt)
}

// RunOnReplicates is [Search.Run] for some replicates, and leaves the results of the others undefined. Where a reward
// is not concave, it takes about maxEvaluations evaluations at most, or the few hundred of a coarse scan if those are more.
func (s *Search) RunOnReplicates(ctx context.Context, round int, replicates []int, maxEvaluations int) error {
	const minEvaluations = 3 * (samplesPerScan + stepsPerScan)
	if err := s.prepareRun(round, replicates); err != nil {
		return err
	}
	return s.forEachGroup(func(c *bestResponseSearch) error {
		if !c.isConcave() {
			c.evaluationBudget = min(c.fullBudget, max(maxEvaluations, minEvaluations))
		}
		return c.findBestResponses(ctx, round)
	})
}

// prepareRun selects replicates, and gives every lane a feasible trial action.
func (s *Search) prepareRun(round int, replicates []int) error {
	err := s.copyProfile.Run(round, 1)
	for _, c := range s.groups {
		c.replicates, c.evaluationBudget = replicates, c.fullBudget
		err = cmp.Or(err, c.moveToActual.Run(round, 1))
	}
	return err
}

// forEachGroup calls search for each group with its replicates selected, up to the first error.
func (s *Search) forEachGroup(search func(*bestResponseSearch) error) (err error) {
	for i := 0; i < len(s.groups) && err == nil; i++ {
		s.batch.RunOnReplicates(s.groups[i].replicates, func() { err = search(s.groups[i]) })
	}
	return err
}

// ScanConcaveRewards continues the last run by scanning the sets of the concave rewards too. Where several kinks
// meet, an ascent may neither close its bound nor find an ascent direction.
func (s *Search) ScanConcaveRewards() error {
	return s.forEachGroup(func(c *bestResponseSearch) error {
		if c.isConcave() && !c.isLinear() && !c.isTooLarge {
			c.scanActionSet()
		}
		return c.err
	})
}

// Gain returns the gain of the deviation, or 0 if there is none.
func (f SearchResult) Gain() float64 {
	if f.Deviation == nil {
		return 0
	}
	return f.Deviation.Gain
}

// Result returns what the last run found for a replicate. The gap is NaN if a payoff is not finite.
func (s *Search) Result(replicate int) SearchResult {
	const relativeTolerance = 1e-8 // a bound that agrees with the deviation to 8 digits is exact
	f, found := SearchResult{Gap: Gap{Measure: "nash", Kind: game.Exact}}, 0.0
	for _, c := range s.groups {
		gains, gainBounds, payoffs, best := c.gain.Array(), c.gainBound.Array(), c.payoff.Array(), -1
		for p := range c.Players {
			gain := gains.At(p, 0, replicate)
			if gain > found {
				found, best = gain, p
			}
			if c.isConcave() || c.isTooLarge {
				gain = max(gain, gainBounds.At(p, 0, replicate))
			}
			f.Gap.Value = max(f.Gap.Value, gain+0*payoffs.At(p, 0, replicate))
		}
		if best >= 0 {
			f.Deviation = &Deviation{Player: c.set.Crowd.FirstPlayer() + best, Name: c.PlayerName(best), Action: c.getBestResponse(best, replicate), Gain: found}
			f.Deviation.setChoiceName(c.Group)
		}
		if c.Curvature == game.Unknown || c.sampleCount > 1 {
			f.Gap.Kind = game.Estimate
		}
	}
	if f.Gap.Kind == game.Exact && found < (1-relativeTolerance)*f.Gap.Value && slices.ContainsFunc(s.groups, func(c *bestResponseSearch) bool { return !c.isLinear() }) {
		f.Gap.Kind = game.UpperBound
	}
	return f
}

// IsStationarityOnly reports whether any stationary point would pass: a family that is not proved concave
// has more than 2,000 players, who must deviate in turn.
func (s *Search) IsStationarityOnly() bool {
	return slices.ContainsFunc(s.groups, func(c *bestResponseSearch) bool { return c.isTooLarge && !c.isConcave() })
}

// BestResponses returns each player's best action, which is its own if none was found better.
func (s *Search) BestResponses(replicate int) (profile [][]float64) {
	for _, c := range s.groups {
		for p := range c.Players {
			profile = append(profile, c.getBestResponse(p, replicate))
		}
	}
	return profile
}

func (c *bestResponseSearch) getBestResponse(player, replicate int) []float64 {
	return c.best.Array().Vector(player, replicate)
}

// IsTangentOnly reports whether some family has more than 2,000 players who must deviate in turn, so that
// its gain is not searched for.
func (s *Search) IsTangentOnly() bool {
	return slices.ContainsFunc(s.groups, func(c *bestResponseSearch) bool { return c.isTooLarge })
}
