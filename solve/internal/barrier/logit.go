package barrier

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/solve/internal/homotopy"
)

// Parameters of the logit path. Its parameter is λ times the largest of the players' scales.
const (
	logitTargetDistance = 0.02
	logitTolerance      = 1e-7  // of the last correction, which leaves an error near its square
	logitRoundingError  = 1e-13 // of a correction, per unit of the parameter
	// A step raises the parameter by at most maxParameterGrowth times the sum of itself and minParameterScale, so that
	// the points draw a smooth curve on a logarithmic axis.
	maxParameterGrowth, minParameterScale = 0.15, 0.1
	landingDistance                       = 1e-5 // from the target, within which Newton's method finishes
	maxLogitSteps                         = 100_000
	// tieBreak is the bias of the log probabilities that selects one branch at a bifurcation.
	tieBreak = 1e-9
)

// LogitPoint is a logit equilibrium.
type LogitPoint struct {
	Lambda  float64
	Profile [][]float64
}

// logitPath follows the solutions of log xₐ − log x_b = λ (uₐ − u_b), for the actions a and b of each player. A position
// holds log x and then the parameter.
type logitPath struct {
	*gameState
	*homotopy.Tracer
	scale   float64 // the parameter divided by λ
	bias    float64 // 0 or tieBreak
	profile []float64
}

// TraceLogitPath returns points of the principal branch of logit equilibria, from uniform play to where it first has the
// precision lambda. The last point has another precision if ctx was cancelled or the branch was lost.
//
// Where the branch splits, it continues as in a game that slightly favours earlier actions, and hasBifurcation is true.
func TraceLogitPath(ctx context.Context, definition Game, lambda float64) (points []LogitPoint, hasBifurcation bool) {
	p := &logitPath{gameState: newGameState(definition), scale: slices.Max(definition.Scales)}
	p.profile = make([]float64, p.actionCount())
	if points = p.traceToLambda(ctx, lambda); points[len(points)-1].Lambda == lambda || ctx.Err() != nil {
		return points, false
	}
	p.bias = tieBreak
	return p.traceToLambda(ctx, lambda), true
}

func (p *logitPath) traceToLambda(ctx context.Context, lambda float64) []LogitPoint {
	n, target := p.actionCount(), lambda*p.scale
	var start []float64
	for _, size := range p.Sizes {
		start = append(start, slices.Repeat([]float64{-math.Log(float64(size))}, size)...)
	}
	settings := homotopy.Settings{StepSize: minParameterScale, MaxStepSize: math.Inf(1), TargetDistance: logitTargetDistance}
	p.Tracer = homotopy.NewTracer(p.buildEquations, append(start, 0), settings)
	points := []LogitPoint{p.getPoint(0)}
	if lambda == 0 {
		return points
	}
	p.CorrectAtFixedParameter()
	p.AlignTangent()
	for range maxLogitSteps {
		parameter, slope := p.Position[n], p.Tangent[n]
		remainingLength := (target - parameter) / slope
		if math.Abs(remainingLength) <= landingDistance*max(1, logitRoundingError/logitTolerance*parameter) {
			p.landOnTarget(target, remainingLength)
			return append(points, p.getPoint(lambda))
		}
		if parameter > 0 && parameter < target {
			points = append(points, p.getPoint(parameter/p.scale))
		}
		p.StepSize = min(math.Abs(p.StepSize), maxParameterGrowth*(parameter+minParameterScale)/math.Abs(slope))
		if parameter > target || slope > 0 && remainingLength < p.StepSize {
			p.StepSize = remainingLength
		}
		p.Tolerance = max(logitTolerance, logitRoundingError*parameter)
		if ctx.Err() != nil || parameter < 0 || !p.AdvanceStep() {
			break
		}
	}
	return points
}

// landOnTarget moves along the tangent to the parameter target, and solves the unbiased equations there.
func (p *logitPath) landOnTarget(target, length float64) {
	const maxNewtonSteps = 40 // it converges only linearly at a bifurcation
	floats.AddScaled(p.Position, length, p.Tangent)
	p.Position[p.actionCount()], p.bias = target, 0
	for step, previousDistance := 0, 1.0; step < maxNewtonSteps; step++ {
		previous := slices.Clone(p.Position)
		distance := p.CorrectAtFixedParameter()
		if !(distance < previousDistance) {
			p.Position = previous
			return
		}
		previousDistance = distance
	}
}

func (p *logitPath) getPoint(lambda float64) LogitPoint {
	point, probabilities := LogitPoint{Lambda: lambda}, make([]float64, p.actionCount())
	for a := range probabilities {
		probabilities[a] = math.Exp(p.Position[a])
	}
	p.normaliseProfile(probabilities)
	for player := range p.playerCount() {
		point.Profile = append(point.Profile, slices.Clip(p.slicePlayer(probabilities, player)))
	}
	return point
}

// buildEquations implements [homotopy.Equations]. The row of a player's most likely action says that its probabilities sum
// to 1.
func (p *logitPath) buildEquations(position []float64, rows [][]float64) (residual float64) {
	n := p.actionCount()
	for a := range p.profile {
		p.profile[a] = math.Exp(position[a])
	}
	p.evaluateProfile(p.profile)
	for player := range p.playerCount() {
		own, relativeScale := p.slicePlayer(p.profile, player), p.Scales[player]/p.scale
		mode := p.offsets[player] + floats.MaxIdx(own)
		for a := p.offsets[player]; a < p.offsets[player+1]; a++ {
			row := rows[a]
			if a == mode {
				clear(row)
				copy(p.slicePlayer(row, player), own)
				row[n+1] = floats.Sum(own) - 1
				continue
			}
			floats.Mul(floats.SubTo(row[:n], p.jacobian[a], p.jacobian[mode]), p.profile)
			floats.Scale(relativeScale*position[n], row[:n])
			row[a], row[mode], row[n] = row[a]-1, row[mode]+1, relativeScale*(p.actionValues[a]-p.actionValues[mode])
			row[n+1] = row[n]*position[n] + position[mode] - position[a] + p.bias*(1/float64(a+1)-1/float64(mode+1))
		}
	}
	return 0
}
