package source

import "testing"

func TestIsMisspelling(t *testing.T) {
	for pair, expected := range map[[2]string]bool{
		{"Costal", "Coastal"}: true, {"strom", "storm"}: true, {"Storm", "storm"}: true, {"Metro Power", "MetroPower"}: true,
		{"Metropolitan", "Metrapolitain"}: true, {"ok", "OK"}: true,
		{"North", "South"}: false, {"Northern Gas", "Southern Gas"}: false, {"Firm A", "Firm B"}: false, {"firmA", "firmB"}: false,
		{"unit 1", "unit 2"}: false, {"Isar I", "Isar II"}: false, {"EDF", "EDP"}: false, {"storm", "storm"}: false,
	} {
		if actual := IsMisspelling(pair[0], pair[1]); actual != expected {
			t.Errorf("IsMisspelling(%q, %q) = %v, expected %v", pair[0], pair[1], actual, expected)
		}
	}
}

func TestIsPossibleMisspelling(t *testing.T) {
	for pair, expected := range map[[2]string]bool{
		{"Nrth", "North"}: true, {"east", "West"}: true, {"Bsu", "Bus"}: false, {"Hub", "Hob"}: true, {"AB", "AC"}: false,
		{"bus 1", "bus 2"}: false, {"North", "North"}: false, {"Northfield", "Westfield"}: false,
	} {
		if actual := IsPossibleMisspelling(pair[0], pair[1]); actual != expected {
			t.Errorf("%q: got %v, expected %v", pair, actual, expected)
		}
	}
}

func TestFormatSuggestion(t *testing.T) {
	known := []string{"costs", "cost", "q"}
	for name, expected := range map[string]string{
		"cots": `; did you mean "costs"?`, "csot": `; did you mean "cost"?`, "Q": `; did you mean "q"?`, "x": "; the choices are costs, cost, q",
	} {
		if actual := FormatSuggestion(name, known); actual != expected {
			t.Errorf("%q: got %q, expected %q", name, actual, expected)
		}
	}
}
