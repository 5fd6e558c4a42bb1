package feedback

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// DelayLaw is the distribution of a delay, a non-negative integer number of rounds.
type DelayLaw string

// A uniform delay lies between 0 and twice its mean.
const (
	Fixed        DelayLaw = "fixed"
	Geometric    DelayLaw = "geometric"
	UniformDelay DelayLaw = "uniform"
	Poisson      DelayLaw = "poisson"
)

// DelayLaws lists every [DelayLaw].
var DelayLaws = []DelayLaw{Fixed, Geometric, UniformDelay, Poisson}

// Delay specifies how many rounds late a player's feedback arrives.
type Delay struct {
	Law   DelayLaw // Fixed if empty
	Mean  game.PerPlayer
	Limit int // feedback later than this is lost; 0 is no limit
	// Formula, if set, is the mean delay of the message sent in each round. Mean must then be about its maximum,
	// which limits and memory estimates use.
	Formula game.PlayerFormula
}

// Limits on delays. Messages in transit take memory, and a Poisson draw takes time linear in its mean.
const (
	maxMeanDelay   = 1e5
	maxPoissonMean = 500
	maxInTransit   = 1 << 27
)

// IsEnabled reports whether any feedback is late.
func (d Delay) IsEnabled() bool {
	_, maximum := d.Mean.Range()
	return maximum > 0
}

// IsRandom reports whether messages can arrive out of order.
func (d Delay) IsRandom() bool {
	return d.IsEnabled() && (d.Formula != nil || d.Law != "" && d.Law != Fixed)
}

// MaxRounds returns the maximum delay of a message.
func (d Delay) MaxRounds() int {
	_, mean := d.Mean.Range()
	maxRounds := d.quantile(mean, 1-0x1p-53)
	if d.Limit > 0 {
		return min(maxRounds, d.Limit)
	}
	return maxRounds
}

func (d Delay) validate(groups []game.Group) error {
	if err := d.Mean.Validate(groups, false); err != nil {
		return err
	}
	minimum, maximum := d.Mean.Range()
	players, entries := game.CountPlayersAndEntries(groups)
	isIntegral := func(multiplier float64) bool {
		return d.Mean.All(players, func(mean float64) bool { return math.Abs(multiplier*mean-math.Round(multiplier*mean)) < 1e-9 })
	}
	switch {
	case d.Law != "" && !slices.Contains(DelayLaws, d.Law):
		return fmt.Errorf("the law %q is not one of %q", d.Law, DelayLaws)
	case minimum < 0 || d.Limit < 0:
		return errors.New("a delay cannot be negative")
	case !d.IsRandom() && !isIntegral(1):
		return errors.New("a fixed delay is an integer number of rounds; for a mean, give {law: geometric, mean: …}")
	case d.Law == UniformDelay && !isIntegral(2):
		return errors.New("a uniform delay runs from 0 to twice its mean, which must be an integer")
	case d.Law == Poisson && maximum > maxPoissonMean:
		return fmt.Errorf("the mean of a Poisson delay is limited to %d rounds", maxPoissonMean)
	case maximum > maxMeanDelay:
		return fmt.Errorf("a mean delay is limited to %d rounds", int(maxMeanDelay))
	case maximum*float64(entries) > maxInTransit:
		return fmt.Errorf("%.0f numbers would be in transit at once, and the limit is %d", maximum*float64(entries), maxInTransit)
	}
	return nil
}

// quantile turns a uniform draw into a delay.
func (d Delay) quantile(mean, u float64) int {
	switch d.Law {
	case Geometric:
		return int(math.Log(1-u) / math.Log(mean/(1+mean)))
	case UniformDelay:
		return int(u * (math.Round(2*mean) + 1))
	case Poisson:
		rounds := 0
		for mass := math.Exp(-mean); u > mass && (mass > 0x1p-60 || float64(rounds) < mean); {
			rounds++
			u, mass = u-mass, mass*mean/float64(rounds)
		}
		return rounds
	}
	return int(math.Round(mean))
}

// recordDelay records the delay of each player's message of this round, and whether it is within the limit.
func (g *GroupChannel) recordDelay() (delay, isOnTime *tape.Value) {
	d, b := g.Delay, g.crowd.Batch()
	mean, draw := d.RecordMean(g.crowd, g.totalPlayerCount), g.crowd.Draws("delay", 1).Uniform()
	switch d.Law {
	case Geometric:
		delay = draw.Not().Log().Mul(mean.Div(mean.Plus(1)).Log().Reciprocal()).Floor()
	case UniformDelay:
		delay = draw.Mul(mean.Times(2).Plus(1.5).Floor()).Floor()
	case Poisson:
		delay = recordPoissonDraw(g.crowd, mean, draw, d.MaxRounds())
	default:
		delay = mean.Plus(0.5).Floor()
	}
	if d.Limit == 0 {
		return delay, b.Number(1)
	}
	isOnTime = delay.LessEqual(b.Number(float64(d.Limit)))
	return delay.Mul(isOnTime), isOnTime
}

// recordPoissonDraw counts the values of the distribution function that lie below a uniform draw. A result above
// maxCount may come out as maxCount + 1.
func recordPoissonDraw(crowd *tape.Crowd, mean, draw *tape.Value, maxCount int) *tape.Value {
	if !mean.IsConstant() {
		return crowd.PerPlayer([]*tape.Value{mean, draw}, 1, func() func(in [][]float64, out []float64) {
			return func(in [][]float64, out []float64) {
				out[0] = float64(Delay{Law: Poisson}.quantile(in[0][0], in[1][0]))
			}
		})
	}
	mass := mean.Times(-1).Exp()
	cumulative := []*tape.Value{mass}
	for count := 1; count <= maxCount; count++ {
		mass = mass.Mul(mean.Times(1 / float64(count)))
		cumulative = append(cumulative, cumulative[count-1].Add(mass))
	}
	return tape.Concat(cumulative...).Less(draw).SumComponents()
}

// RecordMean records the mean delay of the current round's messages, for a crowd in a game of playerCount players.
func (d Delay) RecordMean(crowd *tape.Crowd, playerCount int) *tape.Value {
	if d.Formula == nil {
		return d.Mean.RecordForCrowd(crowd, playerCount, 1)
	}
	b, mean, limit := crowd.Batch(), d.Formula(crowd), maxMeanDelay
	if d.Law == Poisson {
		limit = maxPoissonMean
	}
	return tape.Where(mean.Positive(), mean.Min(b.Number(limit)), b.Number(0))
}

// onTimeProbability returns each player's probability that a message is within the limit.
func (g *GroupChannel) onTimeProbability() *tape.Value {
	d, limit := g.Delay, float64(g.Delay.Limit)
	if d.Limit == 0 {
		return g.crowd.Batch().Number(1)
	}
	return d.RecordMean(g.crowd, g.totalPlayerCount).Apply(func(mean float64) float64 {
		switch {
		case d.Law == Geometric:
			return 1 - math.Pow(mean/(1+mean), limit+1)
		case d.Law == UniformDelay:
			return min((limit+1)/(math.Round(2*mean)+1), 1)
		case d.Law == Poisson && mean > 0:
			// Single precision drops the last bits, which depend on the processor.
			return float64(float32(distuv.Poisson{Lambda: mean}.CDF(limit)))
		case math.Round(mean) > limit:
			return 0
		}
		return 1
	})
}
