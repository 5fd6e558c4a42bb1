package hmarl

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/random"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// A planner searches for an equilibrium of one replicate's model.
type planner struct {
	Rule
	batch *tape.Batch
	model *dynamicsModel
	// Each player searches its own environment, which may include an auxiliary player.
	searches  []*rollout.PolicySearch
	setWidths []float64 // by player: the width of its set
	plannerState
}

// plannerState is what a planner keeps between episodes, beside its model. Checkpoints store its fields by name.
type plannerState struct {
	AuxiliaryPolicies []rollout.JointPolicy // by player: the policy of its auxiliary player, or none
	InitialPolicies   rollout.JointPolicy   // the starting policies
	Mixture           []rollout.JointPolicy // the latest equilibrium, whose joint policies are equally likely
}

func newPlanner(r Rule, known rollout.Environment, batch *tape.Batch) (*planner, error) {
	if len(known.UnknownComponents) > maxUnknownComponents {
		return nil, fmt.Errorf("%d components of the state have unknown dynamics, and the maximum is %d", len(known.UnknownComponents), maxUnknownComponents)
	}
	model, err := newDynamicsModel(&known.Rules, r.Anchors)
	if err != nil {
		return nil, err
	}
	p := &planner{Rule: r, batch: batch, model: model, AuxiliaryPolicies: make([]rollout.JointPolicy, len(known.Players))}
	batch.Remember(&p.plannerState)
	batch.Remember(&model.modelState)
	for i := range known.Players {
		environment, auxiliaries := known, []int(nil)
		switch {
		case r.Model == Optimistic && len(known.UnknownComponents) > 0:
			environment, auxiliaries = model.newOptimisticEnvironment(i, r.Confidence), []int{len(known.Players)}
			p.AuxiliaryPolicies[i] = rollout.JointPolicy{make([]float64, environment.Players[auxiliaries[0]].Size())}
		case r.Model != Known:
			environment.UnknownDynamics = model.sampleResiduals
		}
		p.searches = append(p.searches, rollout.NewPolicySearch(&environment, i, auxiliaries...))
	}
	return p, nil
}

// planEpisode runs gradient ascent from policies, and returns the last iterate and a sample from the equilibrium.
// Until an episode has been observed, it returns policies unchanged.
func (p *planner) planEpisode(round int, policies rollout.JointPolicy, scale rollout.SearchScale, key random.Key) (last, sampled rollout.JointPolicy) {
	const maxMixtureSize = 8 // iterates, evenly spaced over the second half of the ascent
	if p.Mixture = []rollout.JointPolicy{policies}; round == 1 || p.Model != Known && len(p.model.ObservedRounds) == 0 {
		p.InitialPolicies = policies
		return policies, policies
	}
	if p.Model == Thompson {
		p.model.samplePosterior(key.For("model"))
	}
	p.Mixture = nil
	start := policies
	policies = p.restartSearch(policies, round%len(policies), key.For("rethink"))
	for remaining := p.Iterations - 1; remaining >= 0; remaining-- {
		next, scale := policies.Clone(), scale
		scale.Step *= min(2*float64(remaining+1)/float64(p.Iterations), 1) // so that the later iterates converge
		p.batch.ParallelFor(len(policies), func(_, i int) {
			p.searches[i].AscendGradient(p.appendAuxiliaryPolicy(next, i), p.appendAuxiliaryPolicy(policies, i), scale, key.With(uint64(remaining)))
			if moved, trustRadius := floats.Distance(next[i], start[i], 2), p.computeTrustRadius(i); moved > trustRadius {
				floats.Scale(trustRadius/moved, next[i])
				floats.AddScaled(next[i], 1-trustRadius/moved, start[i])
			}
		})
		if policies = next; remaining%max(p.Iterations/2/maxMixtureSize, 1) == 0 && remaining <= p.Iterations/2 {
			p.Mixture = append(p.Mixture, policies)
		}
	}
	p.Mixture = p.Mixture[max(len(p.Mixture)-maxMixtureSize, 0):]
	return policies, p.Mixture[int(key.For("draw").Uniform()*float64(len(p.Mixture)))]
}

// restartSearch searches from player's initial policy, and keeps the result if it is better. Ascent alone stays at
// the first local maximum, such as stopping where a car could merge.
func (p *planner) restartSearch(policies rollout.JointPolicy, player int, key random.Key) rollout.JointPolicy {
	current := p.appendAuxiliaryPolicy(policies, player)
	restart := slices.Clone(current)
	restart[player] = p.InitialPolicies[player]
	response, gain := p.searches[player].FindBestResponse([]rollout.JointPolicy{current}, restart, p.Iterations, key)
	if gain == 0 || floats.Distance(response[player], policies[player], 2) > p.computeTrustRadius(player) {
		return policies
	}
	p.AuxiliaryPolicies[player] = response[len(policies):]
	return response[:len(policies)]
}

// computeTrustRadius returns the maximum distance by which one plan moves player's policy, which grows with the
// observed episodes. One episode cannot separate the effect of the state from that of the controls that depend on
// it, and a long move on such a model may destabilise the system.
func (p *planner) computeTrustRadius(player int) float64 {
	const episodesForFullRadius = 25 // the radius grows like √episodes, as the model's error falls
	return p.setWidths[player] * math.Sqrt(float64(max(len(p.model.ObservedRounds), 1))/episodesForFullRadius)
}

func (p *planner) appendAuxiliaryPolicy(policies rollout.JointPolicy, player int) rollout.JointPolicy {
	return slices.Concat(policies, p.AuxiliaryPolicies[player])
}

// estimateCCEError estimates the maximum gain of any player from deviating from the latest equilibrium.
func (p *planner) estimateCCEError(key random.Key) float64 {
	gains := make([]float64, len(p.searches))
	p.batch.ParallelFor(len(gains), func(_, i int) {
		mixture := make([]rollout.JointPolicy, len(p.Mixture))
		for j, policies := range p.Mixture {
			mixture[j] = p.appendAuxiliaryPolicy(policies, i)
		}
		_, gains[i] = p.searches[i].FindBestResponse(mixture, mixture[len(mixture)-1], min(p.Iterations, rollout.RegretSteps), key)
	})
	return slices.Max(gains)
}
