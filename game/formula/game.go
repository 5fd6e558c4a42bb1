package formula

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/proof"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// Game is a compiled [Spec]. It may be played concurrently after the last call of [Game.EvaluateNumber] or
// [Game.CompileQuantity].
type Game struct {
	spec         Spec
	graph        *symbolic.Graph
	seed         uint64
	inputs       []inputRecorder
	randomParams []*binding                    // those drawn in every round, each after those that it depends on
	inputBounds  map[*symbolic.Node]boundsFunc // of the inputs
	stepDraws    map[*symbolic.Node]string     // the distribution of each parameter that is drawn in every round
	prover       *proof.Game
	global       *scope
	groups       []*group
	// The shared constraints are met where excess, which may be nil, is not positive.
	constraints  []string
	excess       *symbolic.Node
	prices       *symbolic.Node
	context      []*symbolic.Node
	metrics      []*symbolic.Node
	hasExactMean bool // see [symbolic.IsLinearInDraws]
	smallTable   func() (*finite.Table, error)
	contestNodes []*symbolic.Node // each wins(…) and rival(…)
	stepNodes    []*symbolic.Node // each wins(…)
	hasContest   bool             // on ranges; see [isWinsOrRivalCall]
	hasJump      func() bool
	blockSize    func() int
}

// A group is an entry of the spec's players.
type group struct {
	game.Group
	scope           *scope
	family          int // its index, or symbolic.Shared for a single player
	network         *network
	actions         []*action
	reward          reply
	charge          reply            // the price terms of the shared constraints
	choices         []string         // on a grid
	privateExcesses []*symbolic.Node // the excess of each constraint of its own
	influences      influenceAnalysis
}

type reply struct {
	payoff   *symbolic.Node
	gradient []*symbolic.Node // for each action
}

// New compiles a game. Its error is a [game.InputError], or what [Text.WrapError] returns.
func New(spec Spec) (*Game, error) { return compileGame(spec, false) }

func compileGame(spec Spec, asTeam bool) (*Game, error) {
	g := &Game{spec: spec, graph: symbolic.NewGraph(), seed: spec.Seed, inputBounds: map[*symbolic.Node]boundsFunc{}, hasExactMean: true}
	g.stepDraws = map[*symbolic.Node]string{}
	g.smallTable = sync.OnceValues(g.buildTableIfSmall)
	g.hasJump, g.blockSize = sync.OnceValue(g.detectDiscontinuity), sync.OnceValue(g.computeBlockSize)
	g.global = &scope{game: g, names: map[string]*binding{}}
	if err := g.global.declareParams(spec.Params); err != nil {
		return nil, err
	}
	if len(spec.Players) > maxGroups {
		return nil, spec.Players[maxGroups].Name.errorf(0, "players may have %d entries; use a family, with count or table", maxGroups)
	}
	// Each stage needs the one before it of every group, since rewards name the others' actions.
	for _, stage := range []func(int, Player) error{g.declareGroup, g.declareActions, g.definePrivateConstraints, g.defineReward} {
		for i, player := range spec.Players {
			if err := stage(i, player); err != nil {
				return nil, err
			}
		}
	}
	if err := g.defineConstraints(spec.Constraints); err != nil {
		return nil, err
	}
	if err := g.defineContext(spec.Context); err != nil {
		return nil, err
	}
	if err := cmp.Or(g.defineMetrics(), g.global.validateUnusedParams()); err != nil {
		return nil, err
	}
	if asTeam {
		if err := g.setWelfareRewards(); err != nil {
			return nil, err
		}
	}
	if !g.IsOnGrid() {
		g.setCurvatures(asTeam)
	}
	return g, nil
}

func (g *Game) declareGroup(i int, player Player) error {
	p := &group{Name: player.Name.Source, Players: 1, family: symbolic.Shared}
	if slices.ContainsFunc(g.groups, func(other *group) bool { return other.Name == p.Name }) {
		return player.Name.errorf(0, "two entries of players are named %s", source.QuoteTruncated(p.Name))
	}
	var err error
	if player.Count.isSet() {
		if p.Players, err = g.global.evaluateCount(player.Count, "the count of "+source.QuoteTruncated(p.Name), maxEntries); err != nil {
			return err
		}
		p.family = i
	}
	p.scope = &scope{game: g, group: p, names: map[string]*binding{}}
	g.groups, g.graph.PlayerCounts = append(g.groups, p), append(g.graph.PlayerCounts, p.Players)
	if player.Network != nil {
		if player.Params, err = p.buildNetwork(player); err != nil {
			return err
		}
	}
	if len(player.Private) > 0 && !g.spec.isBayesian {
		return player.Private[0].Name.errorf(0, "%s has private values, which only a Bayesian game can have", source.QuoteTruncated(p.Name))
	}
	return p.scope.declareParams(slices.Concat(player.Params, player.Private))
}

func (g *Game) defineReward(i int, player Player) error {
	p, text, description, sign := g.groups[i], player.Reward, "reward", 1.0
	if player.Reward.isSet() == player.Cost.isSet() {
		return player.Name.errorf(0, "%s needs either a reward or a cost", source.QuoteTruncated(p.Name))
	} else if player.Cost.isSet() {
		text, description, sign = player.Cost, "cost", -1
	}
	description = fmt.Sprintf("the %s of %s", description, source.QuoteTruncated(p.Name))
	reward, err := p.scope.compileScalar(text, description)
	if err != nil {
		return err
	}
	if err := g.setReward(i, p, g.graph.Scale(sign, reward)); err != nil {
		return text.errorf(0, "in %s, %w", description, err)
	}
	return p.scope.validateUnusedParams()
}

func (g *Game) setReward(i int, p *group, reward *symbolic.Node) error {
	if g.hasExactMean = g.hasExactMean && symbolic.IsLinearInDraws(reward); g.IsOnGrid() {
		return p.defineGridReward(i, reward)
	}
	replies, err := g.buildReplies(reward, p)
	p.reward = replies[0]
	return err
}

// buildReplies returns, in one pass, the reply of each group of groups, which all have the same payoff.
func (g *Game) buildReplies(payoff *symbolic.Node, groups ...*group) ([]reply, error) {
	var actions []*symbolic.Node
	for _, p := range groups {
		for _, a := range p.actions {
			actions = append(actions, a.node)
		}
	}
	gradient, err := g.graph.Differentiate(payoff, actions)
	for i := range gradient {
		gradient[i] = g.graph.Simplify(gradient[i])
	}
	replies := make([]reply, len(groups))
	for i, p := range groups {
		replies[i], gradient = reply{g.graph.Simplify(payoff), gradient[:len(p.actions)]}, gradient[len(p.actions):]
	}
	return replies, err
}

// Groups implements [game.Game].
func (g *Game) Groups() []game.Group {
	groups := make([]game.Group, len(g.groups))
	for i, p := range g.groups {
		if groups[i] = p.Group; p.choices != nil {
			groups[i] = p.asFiniteGroup()
		}
	}
	return groups
}

// IsSampled reports whether the expected rewards are means over samples of the draws.
func (g *Game) IsSampled() bool { return !g.hasExactMean }

// EvaluateNumber returns the value of a formula of the game's parameters.
func (g *Game) EvaluateNumber(text Text) (float64, error) {
	return g.global.evaluateNumber(text, "this number")
}

// CompileQuantity compiles a formula of the actions and the round for each group, or one for all. If it is
// the same number for all players and rounds, that is returned instead.
//
// A game with no players compiles formulas of the round, which suit any other game.
func (g *Game) CompileQuantity(description string, texts ...Text) (game.Quantity, float64, error) {
	scopes := []*scope{g.global}
	if len(g.groups) > 0 {
		scopes = nil
		for _, p := range g.groups {
			scopes = append(scopes, p.scope)
		}
	}
	nodes := make([]*symbolic.Node, max(len(scopes), len(texts)))
	for i := range nodes {
		var err error
		if nodes[i], err = scopes[min(i, len(scopes)-1)].compileScalar(texts[min(i, len(texts)-1)], description); err != nil {
			return nil, 0, err
		}
	}
	if len(slices.Compact(slices.Clone(nodes))) == 1 && nodes[0].Op == symbolic.Number {
		return nil, nodes[0].Number, nil
	}
	return func(played game.Arena, actions game.Profile) []*tape.Value {
		var a *arena
		if wrapper, ok := played.(interface{ formulaArena() *arena }); ok {
			a = wrapper.formulaArena()
		} else {
			a = g.newArena(actions[0].Batch())
		}
		values, s := make([]*tape.Value, len(actions)), a.newEvaluator(actions)
		for i := range values {
			values[i] = s.recordNode(nodes[min(i, len(nodes)-1)])
		}
		return values
	}, math.NaN(), nil
}

// evaluateConstant computes a constant node that all players and replicates share.
func (g *Game) evaluateConstant(n *symbolic.Node) float64 {
	if n.Op == symbolic.Number {
		return n.Number
	}
	b := tape.NewBatch(tape.Options{Seed: g.seed, Replicates: 1})
	return g.newArena(b).newEvaluator(nil).recordNode(n).Array().Data[0]
}
