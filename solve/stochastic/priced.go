package stochastic

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/solve/internal/barrier"
)

// defaultMaxPriceRatio is the first cap on a price, as a multiple of its typical one.
const defaultMaxPriceRatio = 4

// pricedForm is the agent form of a constrained game, with one more agent for each constraint. That agent mixes the
// prices 0 and a cap, and earns the price times the excess, while every player pays the price times the constraint's
// value. An equilibrium with every price below its cap is therefore one of the constrained game.
type pricedForm struct {
	*solver            // of the game with prices
	definition         barrier.Game
	evaluatePolicies   func(weights, actionValues []float64, jacobian [][]float64)
	setPrices          func(prices []float64)
	coupling           game.Coupling
	maxPrices          []float64
	constraintGames    []*markov.Evaluator
	scale, excessScale float64 // the divisors of a player's payoff, and of a price times an excess
}

func (s *constrainedSolver) newPricedForm(maxPriceRatio float64) *pricedForm {
	priced, setPrices := s.game.BuildPricedGame()
	f := &pricedForm{solver: newSolver(priced, s.Options), setPrices: setPrices, coupling: s.game.DescribeCoupling()}
	for k, scale := range f.coupling.PriceScales {
		f.maxPrices, f.constraintGames = append(f.maxPrices, maxPriceRatio*scale), append(f.constraintGames, s.game.BuildConstraintGame(k).NewEvaluator())
	}
	f.definition = f.buildAgentFormGame()
	f.evaluatePolicies, f.definition.Evaluate, f.scale = f.definition.Evaluate, f.evaluateProfile, f.definition.Scales[0]
	f.excessScale = f.scale * f.coupling.Weight * maxPriceRatio
	for agent := range f.definition.MaxScaledLosses {
		f.definition.MaxScaledLosses[agent] += maxPriceRatio * float64(len(f.maxPrices))
	}
	for range f.maxPrices {
		f.definition.Sizes, f.definition.Scales, f.definition.MaxScaledLosses = append(f.definition.Sizes, 2), append(f.definition.Scales, f.scale), append(f.definition.MaxScaledLosses, 1)
	}
	f.definition.Cost *= 1 + len(f.maxPrices)
	return f
}

// splitStrategies returns the policies and the prices of the agents' strategies.
func (f *pricedForm) splitStrategies(strategies [][]float64) (profile [][]float64, prices []float64) {
	policyAgentCount := f.playerCount * f.StateCount()
	for k, strategy := range strategies[policyAgentCount:] {
		prices = append(prices, f.maxPrices[k]*strategy[1])
	}
	return f.joinPolicies(strategies[:policyAgentCount]), prices
}

// evaluateProfile implements [barrier.Game.Evaluate]. A price moves each action value by the choice's advantage in the
// constraint's value, and by the policy gradient theorem a choice moves the excess by that advantage times its state's
// occupancy.
func (f *pricedForm) evaluateProfile(weights, actionValues []float64, jacobian [][]float64) {
	var strategies [][]float64
	var totals []float64 // by entry: the sum of its agent's weights
	for _, size := range f.definition.Sizes {
		own := weights[len(totals):][:size]
		total := floats.Sum(own)
		strategies, totals = append(strategies, floats.ScaleTo(make([]float64, size), 1/total, own)), append(totals, slices.Repeat([]float64{total}, size)...)
	}
	profile, prices := f.splitStrategies(strategies)
	f.setPrices(prices)
	f.evaluatePolicies(weights, actionValues, jacobian)
	occupancy := f.constraintGames[0].ComputeStartOccupancy(profile)
	for k, e := range f.constraintGames {
		values, zeroEntry, entry := e.ComputeValues(profile)[0], f.entryCount+2*k, 0
		capEntry, excessFactor := zeroEntry+1, f.maxPrices[k]/f.excessScale
		actionValues[zeroEntry], actionValues[capEntry] = 0, excessFactor*(f.coupling.Weight*floats.Dot(f.coupling.Start, values)-f.coupling.Limits[k])
		for player := range profile {
			advantages := e.ComputeAdvantages(profile, player, values)
			for state, visits := range occupancy {
				for _, advantage := range e.SliceState(advantages, player, state) {
					jacobian[capEntry][entry] = excessFactor * f.coupling.Weight * visits * advantage / totals[entry]
					slope := -advantage / (f.scale * totals[capEntry])
					jacobian[entry][zeroEntry], jacobian[entry][capEntry] = -slope*prices[k], slope*(f.maxPrices[k]-prices[k])
					entry++
				}
			}
		}
	}
}
