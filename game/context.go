package game

import (
	"slices"
	"strconv"

	"example.com/settle.git/tape"
)

// Contextual is a [Finite] arena whose players may be shown something before they choose.
type Contextual interface {
	// Context records what all players are shown in the round being run, or nil if there is nothing.
	Context() *tape.Value
}

// Periodic is a [Contextual] arena whose expected game is the mean over its contexts. That is the game
// of players who are not shown them.
type Periodic interface {
	// HideContext is called before the learners start. Context then returns nil.
	HideContext()
}

// PrivatelyConstrained is a [Finite] arena in which each player may have constraints of its own, which it
// does not know in advance. They depend on its own choice and on the round, and not on the others.
type PrivatelyConstrained interface {
	// PrivateConstraintExcess records, for each constraint of a group, by how much each choice exceeds it.
	PrivateConstraintExcess(group int) []*tape.Value
}

// RecordContext records an arena's context, or returns nil.
func RecordContext(a Arena) *tape.Value {
	if contextual, ok := a.(Contextual); ok {
		return contextual.Context()
	}
	return nil
}

// RecordPrivateConstraintExcess records a group's own constraints, if it has any.
func RecordPrivateConstraintExcess(a Arena, group int) []*tape.Value {
	if constrained, ok := a.(PrivatelyConstrained); ok {
		return constrained.PrivateConstraintExcess(group)
	}
	return nil
}

// FeatureSource is a [Finite] arena whose choices are points, so that near ones may be expected to pay alike.
type FeatureSource interface {
	// ActionFeatures returns, for each coordinate, a constant with its value in each choice of a group.
	ActionFeatures(group int) []*tape.Value
}

// RecordActionFeatures returns the coordinates of a group's choices. Unless the arena is a
// [FeatureSource], a choice lies at its name if all the names are numbers, and otherwise at its index.
func RecordActionFeatures(a Arena, groups []Group, group int) []*tape.Value {
	if source, ok := a.(FeatureSource); ok {
		return source.ActionFeatures(group)
	}
	b := a.Sets()[group].Crowd.Batch()
	var numbers []float64
	for _, name := range groups[group].Actions[0].Choices {
		x, err := strconv.ParseFloat(name, 64)
		if err != nil || !tape.IsFinite(x) || slices.Contains(numbers, x) {
			return []*tape.Value{b.Indices(groups[group].ComponentCount())}
		}
		numbers = append(numbers, x)
	}
	return []*tape.Value{b.Vector(numbers)}
}

// CongestionGame is a [FeatureSource] whose players meet only in the resources that they share, such as
// roads. Each player numbers its own resources. A feature is the load that a choice puts on each of them,
// as a share of its usual capacity.
type CongestionGame interface {
	FeatureSource
	// ResourceLoads records the load that the others put on each of a player's resources, by group.
	ResourceLoads(choices Profile) []*tape.Value
	// ResourceCapacities records the multiple of its usual capacity that the context gives each, or is nil.
	ResourceCapacities(group int) *tape.Value
}
