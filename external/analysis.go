package external

import (
	"context"
	"errors"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// maxTabulatedProfiles limits the requests that fill a table of payoffs.
const maxTabulatedProfiles = 1 << 20

// Analyze starts program, and calls use with an equivalent of g that solvers and certificates can evaluate at any
// profile. A finite game becomes a [finite.Table], and a continuous one gets gradients by finite differences.
// It returns a [game.InputError] if the rewards are random.
func (g Game) Analyze(ctx context.Context, program Program, seed uint64, use func(context.Context, game.Game) error) (err error) {
	groups := g.Groups()
	isFinite := game.HasFiniteActionSets(groups)
	switch {
	case g.Episodes != nil || g.ContextSize > 0:
		return game.NewInputError("game", "a program's game with episodes or a context can only be played: settle run INPUT -- PROGRAM ARGS")
	case !isFinite && slices.ContainsFunc(g.Choices, func(choices []string) bool { return choices != nil }):
		return game.NewInputError("game.players", "some players have choices and some have ranges; give the ranges points, to make a finite game")
	}
	if ctx, g.session, err = program.Start(ctx); err != nil {
		return err
	}
	defer func() {
		if failure := g.session.Close(); failure != nil {
			err = failure
		}
	}()
	var analyzed game.Game = differencedGame{g}
	if isFinite {
		analyzed, err = g.tabulatePayoffs(seed)
	} else {
		err = differencedGame{g}.checkDeterministic(seed)
	}
	if err != nil {
		return err
	}
	return use(ctx, analyzed)
}

// queryRewards sends a probe for each of requestCount profiles, whose actions addActions adds to the request. It calls
// store with each player's reward, which is NaN where the reply has none.
func (a *arena) queryRewards(requestCount int, addActions func(r *requestBuilder, request int), store func(request, player int, reward float64)) error {
	for first := 0; first < requestCount; {
		end := min(first+max(maxActionsPerExchange/a.playerCount, 1), requestCount)
		for request := first; request < end; request++ {
			r := a.beginRequest("play", 0, 1, a.getRoundKey(0, 1).For("analysis").With(uint64(a.session.lastID)))
			addActions(r, request)
			r.addKey("probe").addRaw("true")
		}
		replyCount := 0
		a.session.exchangeRequests(a.Timeout, func(i int, r *reply) error {
			if replyCount++; r.Rewards != nil {
				if err := checkLength("rewards", r.Rewards, a.playerCount, "player"); err != nil {
					return err
				}
			}
			for player := range a.playerCount {
				if r.Rewards == nil || r.Rewards[player] == nil {
					store(first+i, player, math.NaN())
				} else {
					store(first+i, player, *r.Rewards[player])
				}
			}
			return nil
		})
		if err := a.session.ctx.Err(); err != nil {
			return err
		} else if replyCount < end-first {
			return errors.New("the program did not reply within game.timeout")
		}
		first = end
	}
	return nil
}

// checkRepeatable returns an error if any of a few profiles, which addActions selects by a key, has varying rewards.
func (a *arena) checkRepeatable(addActions func(r *requestBuilder, key random.Key)) error {
	const profileCount, repeatCount = 8, 4
	const roundingError = 1e-14 // relative; a parallel sum may change its order
	rewards := make([]float64, profileCount*repeatCount*a.playerCount)
	err := a.queryRewards(profileCount*repeatCount,
		func(r *requestBuilder, request int) {
			addActions(r, random.Seed(uint64(request%profileCount)).For("repeat"))
		},
		func(request, player int, reward float64) { rewards[request*a.playerCount+player] = reward })
	if err != nil {
		return err
	}
	for i, reward := range rewards {
		if first := rewards[i%(profileCount*a.playerCount)]; math.Abs(reward-first) > roundingError*math.Abs(first) || math.IsNaN(reward) != math.IsNaN(first) {
			return game.NewInputError("game", "the program gave the rewards %v and %v for one profile, and solve, check and gap need expected rewards; "+
				"return those, or use run, which estimates a gap under noise if game.probes is set", first, reward)
		}
	}
	return nil
}

// tabulatePayoffs requests the rewards of every pure profile.
func (g Game) tabulatePayoffs(seed uint64) (*finite.Table, error) {
	b := tape.NewBatch(tape.Options{Seed: seed, Replicates: 1})
	defer b.Close()
	a := g.newArena(b)
	var names []string
	var labels [][]string
	var sizes []int
	profileCount := 1
	for _, group := range a.groups {
		for player := range group.Players {
			choices := group.Actions[0].Choices
			names, labels, sizes = append(names, group.PlayerName(player)), append(labels, choices), append(sizes, len(choices))
			if profileCount *= len(choices); profileCount > maxTabulatedProfiles {
				return nil, game.NewInputError("game", "it has more than the limit of %d pure profiles, each of which needs a request", maxTabulatedProfiles)
			}
		}
	}
	search, err := newBestResponseSearch(a)
	if err != nil {
		return nil, err
	}
	addActions := func(r *requestBuilder, profile int) {
		stride := profileCount
		r.addKey("actions").addList(a.playerCount, func(player int) {
			stride /= sizes[player]
			search.playerSpaces[player].addAction(r, []float64{float64(profile / stride % sizes[player])})
		})
	}
	if err := a.checkRepeatable(func(r *requestBuilder, key random.Key) { addActions(r, int(key.Uniform()*float64(profileCount))) }); err != nil {
		return nil, err
	}
	payoffs := slices.Collect(slices.Chunk(make([]float64, a.playerCount*profileCount), profileCount))
	if err := a.queryRewards(profileCount, addActions, func(profile, player int, reward float64) { payoffs[player][profile] = reward }); err != nil {
		return nil, err
	}
	table, err := finite.NewTable(sizes, payoffs)
	if err != nil {
		return nil, err
	}
	return table, table.SetNames(names, labels)
}
