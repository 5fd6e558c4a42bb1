package settle

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/learn"
)

// Updates is the order in which the players learn within a round.
type Updates string

const (
	// Simultaneous updates all use the feedback of the same profile.
	Simultaneous Updates = "simultaneous"
	// Alternating updates take the players in order, and each learns against the earlier ones' new strategies.
	// The members of a family update one by one, except in a nonatomic game, where a group updates at once.
	Alternating Updates = "alternating"
)

// maxAlternatingPlayers limits the evaluations of the game in a round, each of which is compiled.
const maxAlternatingPlayers = 256

// getDefaultUpdates returns Alternating if some rule declares it as its default.
func getDefaultUpdates(rules []learn.Rule) Updates {
	if slices.ContainsFunc(rules, func(rule learn.Rule) bool { return learn.ResolveRuleCapabilities(rule).Traits.AlternatesByDefault }) {
		return Alternating
	}
	return Simultaneous
}

// checkUpdates refuses alternating updates where the game cannot be evaluated once for each player.
func (e Experiment) checkUpdates() error {
	if e.Updates == Simultaneous {
		return nil
	}
	groups := e.Game.Groups()
	turnCount, _ := game.CountPlayersAndEntries(groups)
	if game.ResolveTraits(e.Game).Nonatomic {
		turnCount = len(groups)
	}
	switch {
	case e.Updates != Alternating:
		return game.NewInputError("updates", "%q is neither %s nor %s", e.Updates, Simultaneous, Alternating)
	case e.NeedsExternalProgram():
		return game.NewInputError("updates", "an external game or learner is asked once a round; set updates to simultaneous")
	case setup.FindTeamRule(e.Learners) != nil:
		return game.NewInputError("updates", "%s plans for all the players at once; set updates to simultaneous", e.Learners[0].Name())
	case turnCount > maxAlternatingPlayers:
		return game.NewInputError("updates", "alternating evaluates the game once for each player, and takes at most %d; this game has %d", maxAlternatingPlayers, turnCount)
	}
	return nil
}
