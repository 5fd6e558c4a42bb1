package feedback

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

const rounds = 40_000

// sampleSeries returns each of two players' values in each round.
func sampleSeries(t *testing.T, c Channel, record func(g *GroupChannel) *tape.Value) (series [2][]float64) {
	t.Helper()
	b := tape.NewBatch(tape.Options{Seed: 1, Replicates: 1})
	channel := c.Open(b.Crowd(0, 2, 1), 2)
	program := b.Record(func() {
		b.Call([]*tape.Value{record(channel)}, nil, func(_ int, in, _ []tape.Array) error {
			series[0], series[1] = append(series[0], in[0].At(0, 0, 0)), append(series[1], in[0].At(1, 0, 0))
			return nil
		})
	})
	if err := program.Run(1, rounds); err != nil {
		t.Fatal(err)
	}
	return series
}

func assertNear(t *testing.T, description string, actual, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= tolerance) {
		t.Errorf("%s is %v, expected %v", description, actual, expected)
	}
}

func TestLossHasItsRateBurstsAndCorrelation(t *testing.T) {
	const rate = 0.4
	for _, c := range []struct {
		shared, burst, correlation, outage float64
	}{
		{0, 0, 0, 1 / (1 - rate)}, {1, 0, 1, 1 / (1 - rate)}, {0, 5, 0, 5}, {1, 5, 1, 5},
		{0.5, 0, ((1-rate)*(1-rate)/(1-rate/2) - (1-rate)*(1-rate)) / (rate * (1 - rate)), 1 / (1 - rate)},
	} {
		lost := sampleSeries(t, Channel{Loss: Loss{Rate: game.Same(rate), Shared: c.shared, Burst: c.burst}}, func(g *GroupChannel) *tape.Value {
			sent, reception := g.ApplyLoss(nil)
			assertNear(t, "the reception", reception.Array().Data[0], 1-rate, 1e-15)
			return sent.Not()
		})
		outages := 0.0
		for i := 1; i < rounds; i++ {
			outages += lost[0][i] * (1 - lost[0][i-1])
		}
		assertNear(t, "the rate", stat.Mean(lost[0], nil), rate, 0.02)
		assertNear(t, "the correlation", stat.Correlation(lost[0], lost[1], nil), c.correlation, 0.04)
		assertNear(t, "the mean outage", stat.Mean(lost[0], nil)*rounds/outages, c.outage, 0.05*c.outage)
	}
}

func TestNoiseFollowsItsDistribution(t *testing.T) {
	// The fraction within one standard deviation distinguishes the distributions.
	for law, within := range map[NoiseLaw]float64{Gaussian: 0.6827, UniformNoise: 1 / math.Sqrt(3), StudentT: 0.5 + 1/math.Pi} {
		noise := sampleSeries(t, Channel{Noise: Noise{Law: law, SD: game.Each(2, 0)}}, func(g *GroupChannel) *tape.Value {
			return g.AddNoise(g.crowd.Batch().Number(5), 1, 0).Plus(-5)
		})
		fraction := 0.0
		for _, x := range noise[0] {
			if math.Abs(x) < 2 {
				fraction += 1.0 / rounds
			}
		}
		assertNear(t, string(law)+" noise's mean", stat.Mean(noise[0], nil), 0, 0.04)
		assertNear(t, string(law)+" noise's fraction within one sd", fraction, within, 0.01)
		assertNear(t, "the other player's noise", stat.StdDev(noise[1], nil), 0, 0)
	}
}

func TestEveryMessageWithinTheLimitArrivesOnce(t *testing.T) {
	for _, d := range []Delay{
		{Law: Geometric, Mean: game.Same(4)}, {Law: Poisson, Mean: game.Same(4)}, {Law: UniformDelay, Mean: game.Same(4)},
		{Law: Geometric, Mean: game.Same(4), Limit: 3}, {Law: Poisson, Mean: game.Same(4), Limit: 3}, {Law: UniformDelay, Mean: game.Same(4), Limit: 3},
	} {
		b, buffer := tape.NewBatch(tape.Options{Seed: 1, Replicates: 1}), &DelayBuffer{}
		channel := Channel{Delay: d}.Open(b.Crowd(0, 1, 1), 1)
		seen, delaySum := map[float64]bool{}, 0.0
		read := func(arrived *tape.Value, fields []*tape.Value) {
			b.Call([]*tape.Value{arrived, fields[0]}, nil, func(round int, in, _ []tape.Array) error {
				if sendRound := in[1].Data[0]; in[0].Data[0] == 1 {
					if seen[sendRound] {
						t.Errorf("%+v: the message of round %v came twice", d, sendRound)
					}
					seen[sendRound], delaySum = true, delaySum+float64(round)-sendRound
				}
				return nil
			})
		}
		sent, reception := channel.ApplyLoss(nil)
		first := b.Record(func() { read(buffer.SendAndReceive(channel, sent, []*tape.Value{b.Round()})) })
		rest := b.Record(func() { read(buffer.ReceiveNext(channel)) })
		for round := 1; round <= rounds; round++ {
			for err := first.Run(round, 1); err != nil || buffer.HasPending(); err = rest.Run(round, 1) {
				if err != nil {
					t.Fatal(err)
				}
			}
		}
		assertNear(t, string(d.Law)+" arrivals", float64(len(seen))/rounds, reception.Array().Data[0], 0.01)
		if d.Limit == 0 {
			assertNear(t, string(d.Law)+" mean delay", delaySum/float64(len(seen)), 4, 0.08)
		}
	}
}
