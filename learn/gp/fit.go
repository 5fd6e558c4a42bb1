package gp

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/internal/kernel/lanewise"
)

// minNoiseRatio is the minimum noise variance, as a fraction of a point's prior variance.
const minNoiseRatio = 1e-9

// The prior of each hyperparameter is log-normal. A standard deviation s allows a factor of about e²ˢ.
const (
	// The typical noise variance is the observations' variance / signalToNoise. Real noise ranges from
	// none to all of that variance, so its prior is wide.
	signalToNoise, noisePriorSD = 10, 3
	// The observations' variance is near a stationary kernel's own, and says less about a polynomial's.
	stationaryVariancePriorSD, polynomialVariancePriorSD = 1.5, 3.0
	// A stationary kernel's typical length fits lengthsPerWidth times into an input's range. Its prior is
	// narrow, since a few observations determine it poorly.
	lengthsPerWidth, lengthPriorSD = 5, 0.7
)

// The constants of Rprop, in the logarithm of a hyperparameter.
const (
	maxFitSteps                               = 24 // each fit starts from the previous one, so few steps suffice
	initialFitStep, maxFitStep, fitStepGrowth = 0.4, 1.5, 1.3
	minFitStep                                = 0.11 // ends the fit after two sign changes from initialFitStep
	minDerivative                             = 0.1  // below this, a step would barely change the posterior
	maxLogParameter                           = 20   // keeps the hyperparameters finite
)

// A fitter chooses the unset hyperparameters by maximum a posteriori. Each is a typical value, taken from the
// data, times the exponential of an entry of logParameters, so the fit is independent of units.
type fitter struct {
	*Options
	origin, widths, magnitudes []float64 // of the inputs; a magnitude is the maximum distance from zero
	variance                   float64   // of the observations

	logParameters []float64
	priorSDs      []float64 // the prior standard deviation of each entry of logParameters that has been read
}

// measureInputRanges sets the origin, width and magnitude of each input from data.
func (f *fitter) measureInputRanges(data *dataset) {
	low, high := data.computeBounds()
	for i := range low {
		width := high[i] - low[i]
		if f.Widths != nil {
			width = max(width, f.Widths[i])
		}
		f.origin, f.widths, f.magnitudes = append(f.origin, (low[i]+high[i])/2), append(f.widths, width), append(f.magnitudes, max(-low[i], high[i], width))
	}
}

// nextParameter returns typical times the exponential of the next entry of logParameters.
func (f *fitter) nextParameter(typical, priorSD float64) float64 {
	if f.priorSDs = append(f.priorSDs, priorSD); len(f.logParameters) < len(f.priorSDs) {
		f.logParameters = append(f.logParameters, 0)
	}
	factor := []float64{f.logParameters[len(f.priorSDs)-1]}
	lanewise.ExpInPlace(factor)
	return float64(typical * factor[0])
}

// computeHyperparameters returns the kernel and the noise variance for the current logParameters.
func (f *fitter) computeHyperparameters() (Kernel, float64) {
	f.priorSDs = f.priorSDs[:0]
	kernel, noise := f.fillKernel(f.Kernel, f.variance), f.Noise*f.Noise
	if noise == 0 {
		noise = f.nextParameter(f.variance/signalToNoise, noisePriorSD) + float64(minNoiseRatio*f.variance)
	}
	return kernel, noise
}

// fillKernel returns k with its unset hyperparameters filled in. If variance is 0, an unset variance becomes 1.
func (f *fitter) fillKernel(k Kernel, variance float64) Kernel {
	if k.isComposite() {
		k.Parts = slices.Clone(k.Parts)
		amplitudeIndex := slices.IndexFunc(k.Parts, func(part Kernel) bool { return part.Variance == 0 })
		for i, part := range k.Parts {
			switch {
			case k.Type == Sum:
				k.Parts[i] = f.fillKernel(part, cmp.Or(variance, 1)/float64(len(k.Parts)))
			case i == amplitudeIndex: // one factor carries the amplitude
				k.Parts[i] = f.fillKernel(part, variance)
			default:
				k.Parts[i] = f.fillKernel(part, 0)
			}
		}
		return k
	}
	if k.Variance == 0 && variance > 0 {
		priorSD := polynomialVariancePriorSD
		if k.isStationary() {
			priorSD = stationaryVariancePriorSD
		}
		k.Variance = f.nextParameter(variance, priorSD)
	}
	if k.Variance = cmp.Or(k.Variance, 1); k.Length == nil {
		k.Length = f.computeLengthScales(&k)
	}
	return k
}

func (f *fitter) computeLengthScales(k *Kernel) []float64 {
	const maxSeparateLengths = 16 // the maximum number of inputs that each have their own length parameter
	lengths, common := make([]float64, len(k.Inputs)), f.nextParameter(math.Sqrt(float64(len(k.Inputs))), lengthPriorSD)
	for i, input := range k.Inputs {
		if lengths[i] = common * f.magnitudes[input]; k.isStationary() {
			lengths[i] = common * cmp.Or(f.widths[input], f.magnitudes[input]) / lengthsPerWidth
		}
		if k.Type != Additive && 1 < len(lengths) && len(lengths) <= maxSeparateLengths {
			lengths[i] = f.nextParameter(lengths[i], lengthPriorSD)
		}
	}
	if k.Type == Additive { // its inputs are of one kind
		return slices.Repeat([]float64{cmp.Or(slices.Max(lengths), 1) / math.Sqrt(float64(len(lengths)))}, len(lengths))
	}
	for i := range lengths {
		lengths[i] = cmp.Or(lengths[i], 1)
	}
	return lengths
}

// maximisePosterior runs gradient ascent from the current logParameters. A step grows while its derivative keeps
// its sign, and shrinks when the sign changes (Riedmiller and Braun's Rprop), which needs no scale and no line
// search.
func (f *fitter) maximisePosterior(data *dataset, priorMean *float64, w *workspace) {
	steps := slices.Repeat([]float64{initialFitStep}, len(f.logParameters))
	previous, e := make([]float64, len(f.logParameters)), newMarginalLikelihood(data, priorMean, w)
	for range maxFitSteps {
		isMoving := false
		for i, derivative := range f.computeGradient(e) {
			if derivative*previous[i] < 0 {
				steps[i] /= 2
			} else if derivative*previous[i] > 0 && steps[i] >= initialFitStep {
				steps[i] = min(steps[i]*fitStepGrowth, maxFitStep)
			}
			if previous[i] = derivative; math.Abs(derivative) > minDerivative {
				f.logParameters[i] = min(max(f.logParameters[i]+math.Copysign(steps[i], derivative), -maxLogParameter), maxLogParameter)
				isMoving = isMoving || steps[i] > minFitStep
			}
		}
		if !isMoving {
			return
		}
	}
}

// computeGradient returns the gradient of the log posterior with respect to logParameters.
func (f *fitter) computeGradient(e *marginalLikelihood) []float64 {
	const differenceStep = 1e-5
	kernel, noise := f.computeHyperparameters()
	e.computeGradient(&kernel, noise, f.origin)
	gradient := make([]float64, len(f.logParameters))
	for i, parameter := range f.logParameters {
		f.logParameters[i] += differenceStep
		perturbed, perturbedNoise := f.computeHyperparameters()
		if f.logParameters[i] = parameter; perturbedNoise != noise {
			gradient[i] = e.noiseDerivative * (perturbedNoise - noise) / differenceStep
		} else {
			gradient[i] = e.computeLikelihoodChange(&perturbed, f.origin) / differenceStep
		}
		gradient[i] -= parameter / (f.priorSDs[i] * f.priorSDs[i])
	}
	return gradient
}
