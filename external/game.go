package external

import (
	"slices"
	"strconv"
	"time"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Simulator is a game that is simulated by the program.
type Simulator interface {
	SessionBinder[game.Game]
	// CheckCompatibility returns a [game.InputError] if the game cannot provide feedbackKind, or if hasTarget is set
	// and it has no gap.
	CheckCompatibility(feedbackKind feedback.Kind, hasTarget bool) error
}

var _, _ Simulator = Game{}, Dynamic{}

// Game is a game whose payoffs come from the program. Its arena is a [game.BlackBox].
type Game struct {
	// BaseGame defines the players and their action sets. Its payoffs are not used.
	BaseGame game.Game
	// Choices holds each group's choice names, or nil. Such a group has a set of that size in BaseGame, and the
	// program receives the index of a choice.
	Choices [][]string
	// Timeout is the time after which a reply counts as lost, or 0 for no limit.
	Timeout time.Duration
	// ProbeCount is the number of requests for each profile in the best-response search. If it is 0, only the played
	// profiles are requested, and there is no gap.
	ProbeCount int
	// SendsSeeds adds a seed for the program's random number generator to each request.
	SendsSeeds bool
	// Params is a JSON object that is added to each request, unless it is empty.
	Params string
	// ContextSize is the length of the context vector that the program sends before the players decide.
	ContextSize int
	// Episodes is non-nil if choices cause state transitions.
	Episodes *Episodes

	session *Session
}

// WithSession implements [SessionBinder].
func (g Game) WithSession(s *Session) game.Game {
	g.session = s
	return g
}

// CheckCompatibility implements [Simulator].
func (g Game) CheckCompatibility(feedbackKind feedback.Kind, hasTarget bool) error {
	if g.Episodes != nil {
		return checkEpisodicCompatibility(feedbackKind, hasTarget)
	} else if hasTarget && g.ProbeCount == 0 {
		return game.NewInputError("until", "needs a gap, and this game has none; set game.probes to let Settle search for one, or give rounds")
	}
	return nil
}

func checkEpisodicCompatibility(feedbackKind feedback.Kind, hasTarget bool) error {
	if hasTarget {
		return game.NewInputError("until", "needs a gap, and a program's episodes have none; give rounds")
	} else if feedbackKind == feedback.Full {
		return game.NewInputError("feedback.kind", "a program's episodes cannot give full feedback")
	}
	return nil
}

// Groups implements [game.Game].
func (g Game) Groups() []game.Group {
	groups := slices.Clone(g.BaseGame.Groups())
	for i := range groups {
		groups[i].Curvature = game.Unknown
		choices := g.getChoices(i)
		if g.Episodes != nil {
			groups[i].Policy, groups[i].Actions = true, nil
			for state := range g.Episodes.StateCount {
				groups[i].Actions = append(groups[i].Actions, game.Action{Name: "state " + strconv.Itoa(state), Size: len(choices), Choices: choices})
			}
		} else if choices != nil {
			groups[i].Actions = []game.Action{{Name: "strategy", Size: len(choices), Choices: choices}}
		}
	}
	return groups
}

func (g Game) getChoices(group int) []string {
	if group < len(g.Choices) {
		return g.Choices[group]
	}
	return nil
}

// Validate returns a [game.InputError] if the fields are inconsistent.
func (g Game) Validate() error {
	for i, group := range g.BaseGame.Groups() {
		if g.Episodes != nil && (g.getChoices(i) == nil || group.Players > 1) {
			return game.NewInputError("game.episodes", "each entry of players must be one player with choices, and %q is not", group.Name)
		}
	}
	switch {
	case g.ProbeCount > 0 && (g.Episodes != nil || g.ContextSize > 0):
		return game.NewInputError("game.probes", "cannot find the gap of a game with episodes or a context")
	case g.ContextSize > 0 && !game.HasFiniteActionSets(g.Groups()):
		return game.NewInputError("game.context", "needs players with choices or points, and no episodes")
	}
	return nil
}

// Open implements [game.Game].
func (g Game) Open(b *tape.Batch) (game.Arena, error) {
	if g.session == nil {
		return nil, game.NewInputError("game", "only your program knows this game, so end the command with -- PROGRAM ARGS")
	}
	a := g.newArena(b)
	if err := g.Validate(); err != nil {
		return nil, err
	} else if g.Episodes != nil {
		return newEpisodicArena(a), nil
	}
	baseArena, err := g.BaseGame.Open(b)
	if err != nil {
		return nil, err
	}
	a.sets, a.gridPoints = slices.Clone(baseArena.Sets()), make([][]*tape.Value, len(a.groups))
	for i, set := range a.sets {
		if g.getChoices(i) != nil {
			a.sets[i] = space.MixedStrategies(set.Crowd, set.Size())
		} else if featureSource, onGrid := baseArena.(game.FeatureSource); onGrid {
			a.gridPoints[i] = featureSource.ActionFeatures(i)
		}
	}
	if featureSource, onGrid := baseArena.(game.FeatureSource); onGrid {
		return gridArena{a, featureSource}, nil
	}
	return a, nil
}

// newArena returns an arena without sets.
func (g Game) newArena(b *tape.Batch) *arena {
	a := &arena{Game: g, batch: b, groups: g.Groups()}
	a.playerCount, _ = game.CountPlayersAndEntries(a.groups)
	return a
}

// A gridArena is the arena of a game whose actions are grid points.
type gridArena struct {
	*arena
	game.FeatureSource
}
