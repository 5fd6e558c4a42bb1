package market

import "example.com/settle.git/internal/input/table"

// The columns of a table of lines.
var (
	fromField      = table.Field{Names: []string{"from", "from_bus", "bus0", "f_bus", "bus_from", "from_node"}}
	toField        = table.Field{Names: []string{"to", "to_bus", "bus1", "t_bus", "bus_to", "to_node"}}
	reactanceField = table.Field{
		Names:    []string{"reactance", "x", "x_pu", "x_p.u.", "reactance_pu", "x_ohm", "br_x", "line_reactance", "series_reactance"},
		Keywords: []string{"x", "z", "b", "reactance", "impedance", "susceptance", "admittance"}, Exclusions: []string{"coordinate", "coord", "from", "to"},
	}
	limitField = table.Field{
		Names: []string{
			"limit", "capacity", "rating", "s_nom", "rate_a", "thermal_limit", "thermal_rating", "flow_limit", "line_limit", "line_rating",
			"line_capacity", "transfer_limit", "transfer_capacity", "cont_rating", "max_flow", "f_max",
		},
		Keywords:   []string{"limit", "lim", "capacity", "cap", "rating", "rate", "rated", "max", "maximum", "pmax", "smax", "nom", "mw", "mva", "ntc", "thermal", "ampacity"},
		Exclusions: []string{"outage", "failure", "voltage", "kv", "angle"},
	}
)

// The columns of a table of plants.
var (
	capacityField = table.Field{Names: []string{
		"capacity", "max", "maximum", "pmax", "p_nom", "max_capacity", "maximum_capacity", "installed_capacity", "max_output", "maximum_output",
	}}
	costField    = table.Field{Names: []string{"cost", "marginal_cost", "linear", "linear_cost", "c1", "variable_cost"}}
	minimumField = table.Field{
		Names: []string{
			"minimum", "min", "pmin", "min_output", "minimum_output", "min_capacity", "minimum_capacity", "min_generation", "minimum_generation",
			"min_gen", "min_power", "minimum_power", "min_load", "minimum_load", "min_stable_level",
		},
		Keywords:   []string{"min", "minimum", "pmin", "mincap", "minload", "must", "mustrun", "floor", "lower", "msl"},
		Exclusions: []string{"time", "up", "down", "uptime", "downtime", "ramp", "start", "startup", "duration", "q", "voltage", "price", "bid"},
	}
	quadraticField = table.Field{
		Names:    []string{"quadratic", "quadratic_cost", "c2", "cost_quadratic", "marginal_cost_quadratic", "quadratic_coefficient", "quad", "quad_cost"},
		Keywords: []string{"quadratic", "quad", "square", "squared", "slope"},
	}
	fixedField = table.Field{
		Names:    []string{"fixed", "fixed_cost", "c0", "fixed_costs", "cost_fixed", "no_load_cost"},
		Keywords: []string{"fixed", "fix", "noload", "constant"},
	}
	nameField = table.Field{Names: []string{"name", "plant", "generator", "unit", "plant_name", "generator_name", "unit_name"}}
	firmField = table.Field{
		Names:      []string{"firm", "owner", "company", "firm_name", "owner_name", "company_name", "firm_id", "owner_id", "company_id", "owned_by", "genco"},
		Keywords:   []string{"firm", "firms", "owner", "ownership", "company", "operator", "utility", "producer", "supplier", "player", "participant", "bidder"},
		Exclusions: []string{"capacity", "mw", "share"},
	}
)

// The columns of a table of demand. Plants have a bus too.
var (
	demandField = table.Field{Names: []string{"demand", "load", "mw", "total_demand", "total_load", "pd", "p_set"}}
	busField    = table.Field{
		Names:    []string{"bus", "node", "zone", "bus_id", "bus_name", "bus_number", "bus_i", "node_id", "node_name", "zone_name"},
		Keywords: []string{"bus", "node", "zone", "region", "area", "location", "site", "substation"}, Exclusions: []string{"time"},
	}
)

// The columns of a table of regions.
var (
	regionField = table.Field{Names: []string{"region", "area", "zone"}}
	shareField  = table.Field{Names: []string{"share", "weight", "demand", "load", "mw_load", "pd"}, Keywords: []string{"share", "weight", "factor", "participation"}}
)

// statusField says whether a line or a plant is in service, and outOfServiceValues are its values for no.
var (
	statusField        = table.Field{Names: []string{"status", "in_service", "br_status", "gen_status", "active", "online", "enabled"}}
	outOfServiceValues = []string{"0", "0.0", "false", "no", "n", "off", "out", "offline", "inactive", "retired", "out of service"}
)
