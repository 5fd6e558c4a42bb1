package spec

import (
	"cmp"
	"math"
	"strings"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/table"
)

func (d *Document) readFeedback(n Node) feedback.Channel {
	n.AllowKeys("kind", "loss", "delay", "noise")
	c := d.readFeedbackKinds(n.GetOrDefault("kind", "full"))
	c.Loss = d.readLoss(n.GetOrDefault("loss", "0"))

	c.Delay = d.readDelay(n.GetOrDefault("delay", "0"))

	noise := n.GetOrDefault("noise", "0")
	if isLongForm(noise) {
		noise.AllowKeys("law", "sd")
		c.Noise.Law, noise = ReadEnum(noise.GetOrDefault("law", "gaussian"), feedback.NoiseLaws...), noise.Get("sd")
	}
	c.Noise.SD, c.Noise.Formula = d.readQuantity(noise, "the noise")
	return c
}

func (d *Document) readDelay(n Node) (delay feedback.Delay) {
	mean := n
	if isLongForm(n) {
		n.AllowKeys("law", "mean", "limit")
		delay.Law, mean = ReadEnum(n.GetOrDefault("law", "fixed"), feedback.DelayLaws...), n.Get("mean")
		if limit := n.Get("limit"); limit.IsSet() {
			delay.Limit = limit.Integer(1, 1<<30)
		}
	}
	var ranges []game.RoundRange
	if delay.Formula, ranges = mean.readGroupFormulas("the delay"); delay.Formula == nil {
		delay.Mean = requirePerPlayer(mean)
		return delay
	}
	maximum := 1.0 // the delay may be positive in rounds that were not sampled
	for _, r := range ranges {
		const rounding = 1e-9
		for _, x := range []float64{r.Minimum, r.Maximum} {
			if x < 0 {
				mean.Failf("a delay cannot be negative")
			} else if cmp.Or(delay.Law, feedback.Fixed) == feedback.Fixed && math.Abs(x-math.Round(x)) > rounding {
				mean.Failf("is %.6g in round %d, and a fixed delay is an integer number of rounds; use floor(…), or {law: geometric, mean: …}", x, r.Round)
			}
		}
		maximum = max(maximum, math.Ceil(r.Maximum))
	}
	delay.Mean = game.Same(maximum)
	return delay
}

// readFeedbackKinds reads one kind, or a list with one for each entry of players.
func (d *Document) readFeedbackKinds(n Node) (c feedback.Channel) {
	if !n.IsList() {
		c.Kind = readFeedbackKind(n)
		return c
	}
	for _, item := range n.Items() {
		c.GroupKinds = append(c.GroupKinds, readFeedbackKind(item))
	}
	if !n.HasFailed() && len(c.GroupKinds) != len(d.Game.Groups()) {
		n.Failf("the list has %d entries; give one kind, or one for each of the %d entries of players", len(c.GroupKinds), len(d.Game.Groups()))
	}
	return c
}

// banditAlias is the literature's name for [feedback.Payoff].
const banditAlias = "bandit"

func readFeedbackKind(n Node) feedback.Kind {
	if n.IsScalar() && strings.EqualFold(n.Text(), banditAlias) {
		n.SetText(string(feedback.Payoff))
	}
	return ReadEnum(n, feedback.Kinds...)
}

// isLongForm reports whether n is the long form of a setting, and not a per-player value written as a mapping.
func isLongForm(n Node) bool {
	return n.IsMapping() && !n.Get("from").IsSet() && !n.Get("to").IsSet() && !n.Get("file").IsSet()
}

func requirePerPlayer(n Node) game.PerPlayer {
	n.Require(n.IsSet(), "a number, or a list with one for each player")
	return readPerPlayer(n)
}

func (d *Document) readLoss(n Node) (loss feedback.Loss) {
	rate := n
	if isLongForm(n) {
		if n.AllowKeys("rate", "shared", "burst", "trace"); n.Get("trace").IsSet() {
			return feedback.Loss{Trace: readLossTrace(n)}
		}
		rate, loss.Shared = n.Get("rate"), n.GetOrDefault("shared", "0").Number()
		if burst := n.Get("burst"); burst.IsSet() {
			loss.Burst = burst.Number()
		}
	}
	loss.Rate, loss.Formula = d.readQuantity(rate, "the loss")
	return loss
}

// readQuantity reads either a per-player value, or formulas of the actions and the round.
func (d *Document) readQuantity(n Node, description string) (game.PerPlayer, game.Quantity) {
	if _, isLiteral := n.ParseLiteral(); n.IsScalar() && !isLiteral && !n.HasFailed() {
		quantity, constant, err := d.Formulas.CompileQuantity(description, n.Formula())
		if n.RecordError(err) && quantity == nil {
			return game.Same(constant), nil
		}
		return game.PerPlayer{}, quantity
	}
	if quantity := d.readQuantityList(n, description); quantity != nil {
		return game.PerPlayer{}, quantity
	}
	return requirePerPlayer(n), nil
}

// readQuantityList reads a list that has a formula of the actions or the round for each entry of
// players. It returns nil for a list of numbers.
func (d *Document) readQuantityList(n Node, description string) game.Quantity {
	if !n.IsList() || n.HasFailed() || len(n.yaml.Content) != len(d.Game.Groups()) {
		return nil
	}
	var texts []formula.Text
	isVariable := false
	for _, item := range n.Items() {
		if item.IsList() { // a row of a per-player value
			return nil
		}
		texts = append(texts, item.Formula())
		if _, isLiteral := item.ParseLiteral(); !isLiteral {
			_, err := d.Formulas.EvaluateNumber(item.Formula())
			isVariable = isVariable || err != nil
		}
	}
	if !isVariable || n.HasFailed() {
		return nil
	}
	quantity, _, err := d.Formulas.CompileQuantity(description, texts...)
	n.RecordError(err)
	return quantity
}

func readLossTrace(loss Node) [][]bool {
	if len(loss.yaml.Content) > 2 {
		loss.Failf("a trace determines the loss, so it cannot be combined with other keys")
	}
	n := loss.Get("trace")
	rows := n.ReadPlayerSeries(table.ByCounting, n.doc.listPlayerKeys())
	trace := make([][]bool, len(rows))
	for round, row := range rows {
		trace[round] = make([]bool, len(row))
		for i, x := range row {
			if trace[round][i] = x == 1; x != 0 && x != 1 {
				n.Failf("round %d has %v in column %d; a trace has 1 for lost and 0 for received", round+1, x, i+1)
			}
		}
	}
	return trace
}
