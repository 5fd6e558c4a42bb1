package regretstats

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// MaxJointRows is the maximum number of profiles that a [JointDistribution] holds.
const MaxJointRows = 1 << 14

// JointDistribution is the empirical distribution of the profiles of a finite game.
//
// If the game has more than [MaxJointRows] profiles, it counts one drawn from each round's
// strategies, and drops the less frequent half of them whenever it is full.
type JointDistribution struct {
	groups      []game.Group
	sizes       []int // by player
	maxProfiles int   // of the profiles in Some
	jointWeights

	strategies [][]float64
	keyBuffer  []byte
}

// The fields of jointWeights are exported for checkpoints.
type jointWeights struct {
	All              []float64          // by profile, with the first player's choice varying slowest
	Some             map[string]float64 // by profile, encoded as its choices
	Total, Forgotten float64
}

// NewJointDistribution returns an empty distribution.
func NewJointDistribution(groups []game.Group) *JointDistribution {
	const maxStoredChoices = 1 << 20
	j, profiles := &JointDistribution{groups: groups}, 1
	for _, g := range groups {
		for range g.Players {
			j.sizes, j.strategies = append(j.sizes, g.ComponentCount()), append(j.strategies, make([]float64, g.ComponentCount()))
			profiles = min(profiles*g.ComponentCount(), MaxJointRows+1)
		}
	}
	if profiles <= MaxJointRows {
		j.All = make([]float64, profiles)
	} else {
		j.Some, j.maxProfiles = map[string]float64{}, min(max(maxStoredChoices/len(j.sizes), 2), MaxJointRows)
	}
	return j
}

// Add counts the first replicate of each group's strategies, with a weight.
func (j *JointDistribution) Add(profile []tape.Array, weight float64, key random.Key) {
	strategies := j.strategies
	for i, g := range j.groups {
		for p := range g.Players {
			profile[i].ReadPlayer(strategies[p], p, 0)
		}
		strategies = strategies[g.Players:]
	}
	if j.Total += weight; j.All != nil {
		addProductWeights(j.All, j.strategies, weight)
		return
	}
	j.keyBuffer = j.keyBuffer[:0]
	for player, strategy := range j.strategies {
		j.keyBuffer = binary.BigEndian.AppendUint32(j.keyBuffer, uint32(key.With(uint64(player)).SampleIndex(strategy)))
	}
	if j.Some[string(j.keyBuffer)] += weight; len(j.Some) > j.maxProfiles {
		for _, rare := range j.sortByWeight()[j.maxProfiles/2:] {
			j.Forgotten += j.Some[rare]
			delete(j.Some, rare)
		}
	}
}

// addProductWeights adds weight times the product of the strategies.
func addProductWeights(profiles []float64, strategies [][]float64, weight float64) {
	if len(strategies) == 1 {
		floats.AddScaled(profiles, weight, strategies[0])
		return
	}
	stride := len(profiles) / len(strategies[0])
	for k, probability := range strategies[0] {
		if probability*weight > space.MinDivisor { // smaller ones could only become denormal, and slow
			addProductWeights(profiles[k*stride:][:stride], strategies[1:], probability*weight)
		}
	}
}

func (j *JointDistribution) sortByWeight() []string {
	return slices.SortedFunc(maps.Keys(j.Some), func(a, b string) int {
		if j.Some[a] == j.Some[b] {
			return cmp.Compare(a, b)
		}
		return cmp.Compare(j.Some[b], j.Some[a])
	})
}

// BuildTable lists the profiles that were played, most frequent first, with a column for each player. A last
// row of asterisks stands for those that were dropped.
func (j *JointDistribution) BuildTable() game.Table {
	t := game.Table{Name: "joint"}
	var names [][]any
	for _, g := range j.groups {
		choices := make([]any, g.ComponentCount())
		for k, name := range g.Actions[0].Choices {
			choices[k] = name
		}
		for p := range g.Players {
			t.Columns, names = append(t.Columns, g.PlayerName(p)), append(names, choices)
		}
	}
	t.Columns = append(t.Columns, "probability")
	add := func(weight float64, name func(player int) any) {
		if weight == 0 {
			return
		}
		row := make([]any, len(t.Columns))
		for player := range slices.Backward(names) {
			row[player] = name(player)
		}
		row[len(names)] = weight / j.Total
		t.Rows = append(t.Rows, row)
	}
	order := make([]int, len(j.All))
	for profile := range order {
		order[profile] = profile
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(j.All[b], j.All[a]), a-b) })
	for _, profile := range order {
		add(j.All[profile], func(player int) any {
			choice := profile % j.sizes[player]
			profile /= j.sizes[player]
			return names[player][choice]
		})
	}
	for _, profile := range j.sortByWeight() {
		add(j.Some[profile], func(player int) any { return names[player][binary.BigEndian.Uint32([]byte(profile[4*player:][:4]))] })
	}
	add(j.Forgotten, func(int) any { return "*" })
	return t
}
