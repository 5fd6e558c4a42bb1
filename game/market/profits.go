package market

import (
	"encoding/binary"
	"slices"

	"example.com/settle.git/tape"
)

// A profitEvaluator evaluates one period and profile of choices at a time. It clears the market
// once for all queries, and caches the counterfactual profits, since profiles recur.
type profitEvaluator struct {
	period  int
	choices []byte // by firm

	base    *clearing
	cleared []byte // the period and choices of the base
	key     []byte
	bids    []*bid
	result  []float64
	cache   map[string][]float64
}

func (g *Game) newProfitEvaluator() *profitEvaluator {
	return &profitEvaluator{
		choices: make([]byte, len(g.firms)), base: g.newMarketClearing(), bids: make([]*bid, len(g.firms)), cache: map[string][]float64{},
		result: make([]float64, len(g.firms)*len(g.choiceBids)),
	}
}

// setChoices reads the choices from an array for each group.
func (d *profitEvaluator) setChoices(period int, groups []tape.Array) {
	d.period = period
	choices := d.choices[:0]
	for _, group := range groups {
		for _, choice := range group.Data[:group.Players] {
			choices = append(choices, byte(choice))
		}
	}
}

func (d *profitEvaluator) encodeKey() []byte {
	d.key = append(binary.AppendUvarint(d.key[:0], uint64(d.period)), d.choices...)
	return d.key
}

func (d *profitEvaluator) clearBaseMarket() error {
	if string(d.encodeKey()) == string(d.cleared) {
		return nil
	}
	for i, choice := range d.choices {
		d.bids[i] = d.base.choiceBids[choice]
	}
	d.cleared = d.cleared[:0]
	if err := d.base.clearAndPay(d.period, d.bids); err != nil {
		return d.base.explainInfeasibility(d.period, err)
	}
	d.cleared = append(d.cleared, d.key...)
	return nil
}

// computeProfits returns each firm's profit.
func (d *profitEvaluator) computeProfits() ([]float64, error) {
	err := d.clearBaseMarket()
	for i := range d.choices {
		d.result[i] = d.base.computeProfit(i)
	}
	return d.result, err
}

// computeRejections marks, for each firm, its choice and those that were rejected with it.
func (d *profitEvaluator) computeRejections() ([]float64, error) {
	err, size := d.clearBaseMarket(), len(d.base.choiceBids)
	clear(d.result)
	for i, choice := range d.choices {
		for k, b := range d.base.choiceBids {
			if k == int(choice) || d.base.isRejected(i, b) {
				d.result[i*size+k] = 1
			}
		}
	}
	return d.result, err
}

// computeCounterfactualProfits returns what each choice would have paid each firm.
func (d *profitEvaluator) computeCounterfactualProfits() ([]float64, error) {
	const maxCachedValues = 1 << 21
	if profits, known := d.cache[string(d.encodeKey())]; known {
		return profits, nil
	}
	if err := d.clearBaseMarket(); err != nil {
		return nil, err
	}
	size := len(d.base.choiceBids)
	if err := d.base.forEachTrial(func(t *trial, firm int) error { return t.computeDeviationProfits(firm, d.result[firm*size:][:size]) }); err != nil {
		return nil, d.base.explainInfeasibility(d.period, err)
	}
	if len(d.cache)*(len(d.result)+16) > maxCachedValues {
		clear(d.cache)
	}
	d.cache[string(d.key)] = slices.Clone(d.result)
	return d.result, nil
}
