package formula

import (
	"fmt"
	"slices"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
)

// ListUnobservedParams returns a notice for each parameter that is drawn in every round, that some reward uses, and of
// which no player sees anything before it acts.
func (g *Game) ListUnobservedParams() (notices []string) {
	var rewards, observations []*symbolic.Node
	for _, p := range g.groups {
		rewards = append(rewards, p.reward.payoff)
	}
	for _, b := range g.randomParams {
		if b.isPrivate() {
			observations = append(observations, b.node)
		}
	}
	observations = append(observations, g.context...)
	for _, b := range g.randomParams {
		usesParam := func(root *symbolic.Node) bool {
			return containsNode(root, func(n *symbolic.Node) bool { return n == b.node })
		}
		revealsParam := func(private *binding) bool {
			return private.isPrivate() && containsNode(b.node, func(n *symbolic.Node) bool { return n == private.node })
		}
		if !slices.ContainsFunc(rewards, usesParam) || slices.ContainsFunc(observations, usesParam) || slices.ContainsFunc(g.randomParams, revealsParam) {
			continue
		}
		notice := fmt.Sprintf("the players never see the random parameter %s, so they maximise their mean reward over it", source.QuoteTruncated(b.Name.Source))
		if b.scope.group != nil {
			notice += "; if each sees its own before it acts, move it from params to private"
		}
		notices = append(notices, notice)
	}
	return notices
}
