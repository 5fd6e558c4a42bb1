package gp

import (
	"fmt"
	"math"
	"slices"
)

// Type is a kind of kernel.
type Type string

// In the formulas each input is first divided by its length, and r is the distance between x and y.
const (
	SquaredExponential Type = "squared-exponential" // variance × exp(-r²/2)
	Matern             Type = "matern"              // variance × the Matérn function of r
	Linear             Type = "linear"              // variance × ⟨x, y⟩
	Polynomial         Type = "polynomial"          // variance × (1 + ⟨x, y⟩)^degree
	// Additive is a sum of polynomials in one input each: variance × Σ (xᵢyᵢ)ᵖ, over the inputs and
	// p from 1 to the degree.
	Additive Type = "additive"
	Sum      Type = "sum"
	Product  Type = "product"
)

// Types lists every [Type].
var Types = []Type{SquaredExponential, Matern, Linear, Polynomial, Additive, Sum, Product}

// MaxDegree limits the degree of a kernel.
const MaxDegree = 12

// Kernel is a prior covariance. A variance or a length that is unset is fitted, so the zero value is a
// squared-exponential kernel with all its hyperparameters fitted.
type Kernel struct {
	Type Type
	// Inputs lists the inputs that it reads, from 0. The default is all.
	Inputs   []int
	Variance float64
	// Length has one number for all its inputs, or one for each.
	Length     []float64
	Smoothness float64  // of a Matérn kernel: 0.5, 1.5 or, by default, 2.5
	Degree     int      // 2 by default
	Parts      []Kernel // of a sum or a product, which has no other setting
}

func (k *Kernel) isComposite() bool { return k.Type == Sum || k.Type == Product }

func (k *Kernel) isStationary() bool { return k.Type == SquaredExponential || k.Type == Matern }

// withDefaults returns a copy with the defaults filled in, or an error if the kernel is invalid.
func (k Kernel) withDefaults(inputs int) (Kernel, error) {
	if k.Type == "" {
		k.Type = SquaredExponential
	}
	if k.isComposite() {
		return k.withPartDefaults(inputs)
	}
	if k.Inputs = slices.Clone(k.Inputs); len(k.Inputs) == 0 {
		for i := range inputs {
			k.Inputs = append(k.Inputs, i)
		}
	}
	if k.Length = slices.Clone(k.Length); len(k.Length) == 1 {
		k.Length = slices.Repeat(k.Length, len(k.Inputs))
	}
	if k.Smoothness == 0 {
		k.Smoothness = 2.5
	}
	if k.Degree == 0 {
		k.Degree = 2
	}
	switch {
	case !slices.Contains(Types, k.Type):
		return k, fmt.Errorf("the kernel %q is not one of %q", k.Type, Types)
	case len(k.Parts) > 0:
		return k, fmt.Errorf("only a sum or a product has parts, and this kernel is %s", k.Type)
	case slices.Min(k.Inputs) < 0 || slices.Max(k.Inputs) >= inputs:
		return k, fmt.Errorf("the kernel's inputs must be numbered from 0 to %d", inputs-1)
	case len(k.Length) > 0 && len(k.Length) != len(k.Inputs):
		return k, fmt.Errorf("the kernel has %d lengths for %d inputs", len(k.Length), len(k.Inputs))
	case k.Variance != 0 && !isPositiveFinite(k.Variance) || slices.ContainsFunc(k.Length, func(l float64) bool { return !isPositiveFinite(l) }):
		return k, fmt.Errorf("the kernel's variance and length must be positive")
	case !slices.Contains([]float64{0.5, 1.5, 2.5}, k.Smoothness):
		return k, fmt.Errorf("the kernel's smoothness must be 0.5, 1.5 or 2.5, not %g", k.Smoothness)
	case k.Degree < 1 || k.Degree > MaxDegree:
		return k, fmt.Errorf("the kernel's degree must be from 1 to %d", MaxDegree)
	}
	return k, nil
}

func (k Kernel) withPartDefaults(inputs int) (_ Kernel, err error) {
	if len(k.Parts) == 0 || k.Variance != 0 || k.Length != nil || k.Inputs != nil {
		return k, fmt.Errorf("a %s kernel must have parts, and no variance, length or inputs", k.Type)
	}
	k.Parts = slices.Clone(k.Parts)
	for i := 0; i < len(k.Parts) && err == nil; i++ {
		k.Parts[i], err = k.Parts[i].withDefaults(inputs)
	}
	return k, err
}

func isPositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }
