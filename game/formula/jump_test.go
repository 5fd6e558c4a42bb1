package formula_test

import (
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/spectest"
)

func TestHasJumpSeparatesJumpsFromKinksAndGuards(t *testing.T) {
	for reward, expected := range map[string]bool{
		"wins(-x) * (x - 2)":                     true,
		"floor(x) - x^2":                         true,
		"x % 3":                                  true,
		"x * (90 - sum(x)) - 300 * (x > 0)":      true,
		"5 * (sum(x) >= 0.001) - x":              true,
		"5 * (sum(x) >= 290) - x":                true,
		"1e6 + 0.01 * (x > 7) - x":               true,
		"x * where(sum(x) < 90, 90 - sum(x), 0)": false,
		"where(sum(x) > 0, x / sum(x), 0) - x":   false,
		"where(x > 0, -x * log(x), 0)":           false,
		"where(x > 1, sqrt(x - 1), 0)":           false,
		"where(x > 1, x^2 - 2*x + 1, 0)":         false,
		"where(t > 5, x, -x)":                    false,
		"-(x - rival(x))^2":                      false,
		"max(x - 3, 0) - abs(x - mean(x))":       false,
	} {
		if actual := game.HasDiscontinuity(spectest.Load(t, spectest.FamilyTemplate, 3, "", "x: [0, 100]", reward, "").Game); actual != expected {
			t.Errorf("HasDiscontinuity of %s is %v, expected %v", reward, actual, expected)
		}
	}
}
