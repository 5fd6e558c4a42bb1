package certify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// Options say which instance of a game to assess: its expected game in round 1 of the first replicate.
type Options struct {
	Seed    uint64
	Threads int // 0 is every core
	// Prices may be given to [AuditProfile]; see [Search.WithPrices].
	Prices []float64
}

func (o Options) openGradientField(g game.Game) (*field.Field, error) {
	return field.Open(g, o.Seed, 1, cmp.Or(o.Threads, runtime.GOMAXPROCS(0)))
}

// Audit is how far a profile is from equilibrium.
type Audit struct {
	SearchResult
	// Violation is the maximum by which the profile exceeds a shared constraint, in a game that has any.
	// Violated names it, if that is more than rounding.
	Violation *float64 `json:"violation,omitzero"`
	Violated  string   `json:"violated,omitempty"`
	// Payoffs has each player's payoff, and Metrics the profile's metrics. Both are set in a game tree, and
	// Metrics in a Bayesian game.
	Payoffs []float64          `json:"payoffs,omitempty"`
	Metrics map[string]float64 `json:"metrics,omitempty"`
}

// ViolationFinder is a game that evaluates its shared constraints itself.
type ViolationFinder interface {
	// FindViolation returns the fields Violation and Violated of an [Audit].
	FindViolation(profile [][]float64) (violation float64, name string)
}

// ProfileError says what is wrong with a profile.
type ProfileError struct {
	Player int // from 0, or -1 if the error concerns the entire profile
	Cause  string
}

func (e *ProfileError) Error() string {
	if e.Player < 0 {
		return e.Cause
	}
	return fmt.Sprintf("profile[%d]: %s", e.Player, e.Cause)
}

func newProfileError(player int, format string, args ...any) error {
	return &game.InputError{Cause: &ProfileError{player, fmt.Sprintf(format, args...)}}
}

// AuditProfile measures the gain from a best response to a profile, which has a vector for each
// player. One that misses its set by no more than its printed digits would is moved onto it. A worse
// one gets a [ProfileError] within a [game.InputError].
func AuditProfile(ctx context.Context, g game.Game, profile [][]float64, o Options) (*Audit, error) {
	f, err := o.openGradientField(g)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if _, generatesColumns := f.Arena.(game.ColumnGenerator); generatesColumns {
		return nil, game.NewInputError("game", "its players find their choices as they play, so it has no profiles; run and solve report its gap")
	}
	for group := range g.Groups() {
		if game.RecordPrivateConstraintExcess(f.Arena, group) != nil {
			return nil, game.NewInputError("game", "its players have constraints of their own, which are evaluated over a run; settle run reports its gap")
		}
	}
	z, err := validateProfile(f, profile)
	if err != nil {
		return nil, err
	}
	payoffs := f.ComputePayoffs(z)
	if domain, ok := f.Arena.(game.DomainChecker); ok && !tape.IsFinite(payoffs[0]) {
		return nil, newProfileError(-1, "%s", domain.DescribeFailure(profile))
	}
	if player := slices.IndexFunc(payoffs, func(x float64) bool { return !tape.IsFinite(x) }); player >= 0 && f.Err == nil {
		return nil, newProfileError(player, "the reward of %s is %v at this profile", f.Player(player).Name(), payoffs[player])
	}
	audit := &Audit{}
	var excess []float64
	if len(f.Constraints) > 0 {
		const rounding = 1e-10
		excess = f.ComputeGradient(f.NewVector(), z)[f.ActionCount:]
		reference := f.ComputeGradient(f.NewVector(), f.SamplePoint(random.Seed(0)))[f.ActionCount:]
		worst := floats.MaxIdx(excess)
		if audit.Violation = new(max(excess[worst], 0)); *audit.Violation > rounding*math.Abs(reference[worst]) {
			audit.Violated = f.Constraints[worst]
		}
	}
	if finder, ok := g.(ViolationFinder); ok {
		audit.Violation = new(float64)
		*audit.Violation, audit.Violated = finder.FindViolation(f.SplitByPlayer(z))
	}
	if responder, ok := f.Arena.(game.BestResponder); ok {
		if audit.SearchResult = queryBestResponses(responder, f, z); game.ResolveTraits(g).Bayesian {
			audit.Metrics, err = measureProfileMetrics(f, z)
		}
		return audit, cmp.Or(f.Err, err)
	}
	search := NewSearch(f.Groups, f.Arena, f.LoadProfile(z))
	if search.IsStationarityOnly() {
		return nil, game.NewInputError("game", "one sum over a family lies inside another, so its players must be searched for in turn, and the limit for that is %d players", maxSequentialPlayers)
	}
	if len(o.Prices) == len(f.Constraints) && !slices.ContainsFunc(o.Prices, func(price float64) bool { return price < 0 }) {
		search.WithPrices(o.Prices)
	}
	if err := cmp.Or(f.Err, search.Run(ctx, 1), ctx.Err()); err != nil {
		return nil, err
	}
	if audit.SearchResult = search.Result(0); audit.Violated != "" {
		audit.Gap, err = audit.Gap.AddViolation(f.Arena, excess)
	}
	return audit, err
}

// measureProfileMetrics returns the metrics of z other than its gap.
func measureProfileMetrics(f *field.Field, z []float64) (map[string]float64, error) {
	meter, metrics := NewGapMeter(f.Groups, f.Arena, f.LoadProfile(z)), map[string]float64{}
	err := meter.Measure(1)
	for i, value := range meter.AppendMetrics(nil, 0)[1:] {
		metrics[meter.Names[1+i]] = value
	}
	return metrics, err
}

// queryBestResponses returns the best deviation from z, in an arena that computes its own best responses.
func queryBestResponses(responder game.BestResponder, f *field.Field, z []float64) SearchResult {
	best, gains, kind := responder.ComputeBestResponse(f.LoadProfile(z))
	result := SearchResult{Gap: Gap{Measure: "nash", Kind: kind}}
	for i, set := range f.Arena.Sets() {
		gain, action := set.Crowd.Var(1, gains[i]).Array(), set.Var(best[i]).Array()
		for p := range gain.Players {
			if x := gain.At(p, 0, 0); x > result.Gap.Value {
				result.Gap.Value = x
				result.Deviation = &Deviation{Player: set.Crowd.FirstPlayer() + p, Name: f.Groups[i].PlayerName(p), Action: action.ReadPlayer(make([]float64, set.Size()), p, 0), Gain: x}
				result.Deviation.setChoiceName(f.Groups[i])
			}
		}
	}
	return result
}

// validateProfile returns profile as a vector, projected on the sets, or an error if it is not within
// rounding of them.
func validateProfile(f *field.Field, profile [][]float64) ([]float64, error) {
	const tolerance = 1e-5        // of an entry's scale, which covers the 6 digits that are printed
	const minScaleFraction = 1e-7 // of an entry, as its scale in a range that is narrower than that
	if players, _ := game.CountPlayersAndEntries(f.Groups); len(profile) != players {
		return nil, newProfileError(-1, "the profile has %d entries for %d players; give a list of numbers for each player", len(profile), players)
	}
	for player, action := range profile {
		if view := f.Player(player); len(action) != view.Size() {
			return nil, newProfileError(player, "%s chooses %d numbers, and has %d here", view.Name(), view.Size(), len(action))
		} else if k := slices.IndexFunc(action, func(x float64) bool { return !tape.IsFinite(x) }); k >= 0 {
			return nil, newProfileError(player, "%s is %v, and must be finite", view.Label(k), action[k])
		}
	}
	given := f.Flatten(profile)
	z := f.Project(f.NewVector(), given)
	for i := range f.ActionCount {
		slack := tolerance * max(min(f.Width[i], 1), min(math.Abs(z[i]), f.Width[i]), minScaleFraction*math.Abs(z[i]))
		if math.Abs(z[i]-given[i]) > slack {
			return nil, newInfeasibleActionError(f, f.FindOwner(i), given, z)
		}
	}
	return z, nil
}

func newInfeasibleActionError(f *field.Field, player int, given, nearest []float64) error {
	view := f.Player(player)
	action, low, high := view.Action(given), view.Action(f.Low), view.Action(f.High)
	for k, x := range action {
		if x < low[k] || x > high[k] {
			return newProfileError(player, "%s is %v, and must be from %v to %v", view.Label(k), x, low[k], high[k])
		}
	}
	return newProfileError(player, "the action of %s, %s, breaks the limit on its total or its length; the nearest allowed is %s",
		view.Name(), formatVector(action), formatVector(view.Action(nearest)))
}

func (d *Deviation) String() string {
	return fmt.Sprintf("%s gains %.6g by playing %s", d.Name, d.Gain, cmp.Or(d.Choice, formatVector(d.Action)))
}

// formatVector formats the first components of v for a message.
func formatVector(v []float64) string {
	const maxComponents = 8
	var components []string
	for _, x := range v[:min(len(v), maxComponents)] {
		components = append(components, fmt.Sprintf("%.6g", x+0))
	}
	if len(v) == 1 {
		return components[0]
	} else if len(v) > maxComponents {
		components = append(components, "…")
	}
	return "(" + strings.Join(components, ", ") + ")"
}

// FormatProfile formats the first actions of profile for a message.
func FormatProfile(profile [][]float64) string {
	const maxActions = 6
	var actions []string
	for _, action := range profile[:min(len(profile), maxActions)] {
		actions = append(actions, formatVector(action))
	}
	if len(profile) > maxActions {
		actions = append(actions, "…")
	}
	return "[" + strings.Join(actions, ", ") + "]"
}
