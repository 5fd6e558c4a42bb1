package catalog

import (
	_ "embed"
	"slices"

	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gp"
	"example.com/settle.git/learn/gpmw"
)

//go:embed kernel.yaml
var kernelSchema string

// Keys of the variants that observe a context.
var (
	cellsKey  = spec.Key{Name: "cells", Type: "count", Description: "The maximum number of groups of contexts that have a strategy each."}
	radiusKey = spec.Key{Name: "radius", Type: "number", Description: "How near contexts must be to share a strategy."}
)

var gpmwLearner = newGPMWLearner(gpmw.NonContextual, stepKey)

var contextualGPMWLearner = newGPMWLearner(gpmw.Contextual, stepKey, cellsKey, radiusKey)

var constrainedGPMWLearner = newGPMWLearner(gpmw.Constrained, cellsKey, radiusKey)

func newGPMWLearner(variant gpmw.Variant, variantKeys ...spec.Key) spec.Learner {
	rule := gpmw.Rule{Variant: variant}
	commonKeys := []spec.Key{
		{Name: "kernel", Description: "The model's kernel. What it leaves out is fitted.", Schema: `anyOf: [{const: fitted}, {$ref: "#/$defs/kernel"}]`},
		{Name: "noise", Type: "number", Description: "The standard deviation that the model assumes, or fitted."},
		{Name: "mean", Type: "number", Description: "The model's prior mean, or fitted."},
		anchorsKey,
		{Name: "beta", Description: "The standard deviations of optimism, or theorem.", Schema: `{type: [number, string, object], additionalProperties: false, properties: {type: {const: theorem}, norm: {$ref: "#/$defs/number"}, risk: {$ref: "#/$defs/number"}}}`},
		{Name: "clip", Type: "interval", Description: "The range of the payoffs."},
		exploreKey,
	}
	return spec.Learner{
		Name:        rule.Name(),
		Keys:        slices.Concat(commonKeys, variantKeys),
		Definitions: buildKernelDefinitions,
		Read:        func(n spec.Node) learn.Rule { return readGPMW(n, rule) },
	}
}

func buildKernelDefinitions() map[string]any {
	definitions := spec.MustParseSchema(kernelSchema)
	definitions["kernel_name"] = map[string]any{"enum": gp.Types}
	return definitions
}

func readGPMW(n spec.Node, r gpmw.Rule) learn.Rule {
	if kernel := n.GetOrDefault("kernel", "fitted"); !kernel.HasText("fitted") {
		r.Kernel = new(readKernel(kernel))
	}
	if noise := n.GetOrDefault("noise", "fitted"); !noise.HasText("fitted") {
		const minNoise = 1e-100 // 0 would select a fitted value
		if r.Noise = max(noise.Number(), minNoise); noise.Number() < 0 {
			noise.Failf("a standard deviation cannot be negative")
		}
	}
	if mean := n.GetOrDefault("mean", "fitted"); !mean.HasText("fitted") {
		r.Mean = new(mean.Number())
	}
	if explore := n.Get("explore"); explore.IsSet() {
		r.Explore = new(explore.Number())
	}
	if anchors := n.Get("anchors"); anchors.IsSet() {
		r.Anchors = anchors.Integer(1, gpmw.MaxAnchors)
	}
	if clip := n.Get("clip"); clip.IsSet() && clip.Require(clip.IsList() && len(clip.Items()) == 2, "a list of two, as in [0, 1]") {
		r.Clip = (*[2]float64)(clip.Numbers())
	}
	if r.Beta = readBeta(n.Get("beta")); r.Variant != gpmw.Constrained {
		r.Step = readSchedule(n, "step")
	}
	if cells := n.Get("cells"); cells.IsSet() {
		r.Cells = cells.Integer(1, gpmw.MaxCells)
	}
	if radius := n.Get("radius"); radius.IsSet() {
		r.Radius = radius.Number()
	}
	return r
}

// readBeta reads a number, the word theorem, or {type: theorem, norm, risk}.
func readBeta(n spec.Node) gpmw.Beta {
	switch {
	case !n.IsSet():
		return gpmw.Beta{}
	case !n.HasText("theorem") && !n.IsMapping():
		return gpmw.Beta{Constant: new(n.Number())}
	}
	n.ExpandShorthand("type").AllowKeys("type", "norm", "risk")
	spec.ReadEnum(n.GetOrDefault("type", "theorem"), "theorem")
	return gpmw.Beta{Norm: n.GetOrDefault("norm", "1").Number(), Risk: readPositiveNumber(n.GetOrDefault("risk", "0.05"))}
}

func readPositiveNumber(n spec.Node) float64 {
	x := n.Number()
	if x <= 0 {
		n.Failf("must be positive")
	}
	return x
}

// readKernel reads a kernel's name, or a mapping with its type. Omitted hyperparameters are fitted.
func readKernel(n spec.Node) gp.Kernel {
	n.Require(!n.IsList(), "a kernel's name, or a mapping with its type")
	k := gp.Kernel{Type: spec.ReadEnum(n.ExpandShorthand("type").GetOrDefault("type", string(gp.SquaredExponential)), gp.Types...)}
	switch keys := []string{"type", "inputs", "variance", "length"}; k.Type {
	case gp.Sum, gp.Product:
		n.AllowKeys("type", "parts")
		for _, part := range n.Get("parts").Items() {
			k.Parts = append(k.Parts, readKernel(part))
		}
	case gp.Matern:
		n.AllowKeys(append(keys, "smoothness")...)
		k.Smoothness = readPositiveNumber(n.GetOrDefault("smoothness", "2.5"))
	case gp.Polynomial, gp.Additive:
		n.AllowKeys(append(keys, "degree")...)
		k.Degree = n.GetOrDefault("degree", "2").Integer(1, gp.MaxDegree)
	default:
		n.AllowKeys(keys...)
	}
	for _, input := range n.Get("inputs").Items() {
		k.Inputs = append(k.Inputs, input.Integer(0, gpmw.MaxInputs))
	}
	if variance := n.Get("variance"); variance.IsSet() {
		k.Variance = readPositiveNumber(variance)
	}
	if length := n.Get("length"); length.IsSet() {
		k.Length = length.Numbers()
	}
	return k
}
