package diagnosis

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/rundata"
)

// labelClusters names each cluster by its profile, or by its rank if the profiles are too long or look alike.
func labelClusters(clusters []rundata.Cluster, groups []game.Group) {
	const maxLabelLength = 60
	labels := map[string]bool{}
	for i := range clusters {
		if clusters[i].Label = formatProfileLabel(clusters[i].Profile, groups); len(clusters[i].Label) <= maxLabelLength {
			labels[clusters[i].Label] = true
		}
	}
	for i := 0; i < len(clusters) && (len(labels) < len(clusters) || labels[""]); i++ {
		clusters[i].Label = fmt.Sprint("point ", i+1)
	}
}

// formatProfileLabel returns "stag/hare" for choices, and "(0.5, 1)" for numbers. It returns "" for a long profile.
func formatProfileLabel(profile [][]float64, groups []game.Group) string {
	const maxEntries = 64
	if _, entryCount := game.CountPlayersAndEntries(groups); entryCount > maxEntries {
		return ""
	}
	if slices.ContainsFunc(groups, func(g game.Group) bool { return g.Actions[0].Choices == nil }) {
		return formatRoundedVector(slices.Concat(profile...))
	}
	var players []string
	for _, g := range groups {
		for _, strategy := range profile[:g.Players] {
			var actions []string
			for _, action := range g.Actions {
				actions, strategy = append(actions, formatMixedStrategy(strategy[:action.Size], action.Choices)), strategy[action.Size:]
			}
			players = append(players, strings.Join(actions, ","))
		}
		profile = profile[g.Players:]
	}
	return strings.Join(players, "/")
}

// formatMixedStrategy returns the name of a choice that is nearly certain, and otherwise the probabilities.
func formatMixedStrategy(probabilities []float64, choices []string) string {
	if k := slices.IndexFunc(probabilities, func(p float64) bool { return p >= 1-coarseRadius }); k >= 0 && k < len(choices) {
		return choices[k]
	}
	return formatRoundedVector(probabilities)
}

// formatRoundedVector keeps three digits of the largest entry, and as many decimals of the others.
func formatRoundedVector(values []float64) string {
	const digitCount, minMagnitude = 3, 1e-3
	magnitude := max(slices.Max(values), -slices.Min(values), minMagnitude)
	unit := math.Pow10(int(math.Ceil(math.Log10(magnitude))) - digitCount)
	texts := make([]string, len(values))
	for i, x := range values {
		texts[i] = strconv.FormatFloat(math.Round(x/unit)*unit+0, 'g', 2*digitCount, 64) // adding 0 turns -0 into 0
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// DescribeClusters returns a sentence such as "187 replicates reached hare/hare and 13 stag/stag", or "" for no clusters.
func DescribeClusters(clusters []rundata.Cluster) string {
	const maxNamedCount = 4
	if len(clusters) < 2 {
		return ""
	}
	namedCount := len(clusters)
	if namedCount > maxNamedCount {
		namedCount = maxNamedCount - 1
	}
	noun := "replicates"
	if clusters[0].Count == 1 {
		noun = "replicate"
	}
	parts := []string{fmt.Sprintf("%d %s reached %s", clusters[0].Count, noun, clusters[0].Label)}
	for _, c := range clusters[1:namedCount] {
		parts = append(parts, fmt.Sprintf("%d %s", c.Count, c.Label))
	}
	namedTotal, otherTotal := countReplicates(clusters[:namedCount]), countReplicates(clusters[namedCount:])
	if otherTotal > namedTotal {
		return fmt.Sprintf("%d replicates reached %d distinct points, at most %d of them the same one", namedTotal+otherTotal, len(clusters), clusters[0].Count)
	} else if otherTotal > 0 {
		parts = append(parts, fmt.Sprintf("%d one of %d other points", otherTotal, len(clusters)-namedCount))
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

func countReplicates(clusters []rundata.Cluster) (count int) {
	for _, c := range clusters {
		count += c.Count
	}
	return count
}
