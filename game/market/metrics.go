package market

// The names of a market's metrics, besides those of package game. They are columns in users' files.
const (
	PriceMetric           = "price"
	ConsumerPaymentMetric = "consumer_payment"
	ProfitMetric          = "profit"
	UnservedMetric        = "unserved"
	SpilledMetric         = "spilled"
	CongestionRentMetric  = "congestion_rent"
	BidCostMetric         = "bid_cost"
	MarkupMetric          = "markup"
	PivotalFirmsMetric    = "pivotal_firms"
)

// The names of the baseline metrics, which describe the outcome when every firm bids its cost.
const (
	CompetitiveCostMetric     = "competitive_cost"
	CompetitivePriceMetric    = "competitive_price"
	CompetitivePaymentMetric  = "competitive_payment"
	CompetitiveProfitMetric   = "competitive_profit"
	CompetitiveUnservedMetric = "competitive_unserved"
	CompetitiveSpilledMetric  = "competitive_spilled"
	CompetitiveRentMetric     = "competitive_rent"
)
