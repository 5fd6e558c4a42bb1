package space

import "example.com/settle.git/tape"

// ByType is the set of strategies of a crowd of players who have private types, in a batch of one replicate. A
// player's strategy is flat: it concatenates a mixed strategy for each type. A value by type instead has a lane for
// each player and type, with the type varying fastest.
type ByType struct {
	// Types has those lanes, and the simplex of one type.
	Types     *Set
	Players   *tape.Crowd
	TypeCount int

	// unflattenCache avoids both copies when a flattened value is unflattened.
	unflattenCache map[*tape.Value]*tape.Value
}

// NewByType returns the strategies of players. The lanes are numbered from firstIndex, in a range that no other crowd uses.
func NewByType(players *tape.Crowd, firstIndex, typeCount, choiceCount int) *ByType {
	lanes := players.Batch().Crowd(firstIndex, players.PlayerCount()*typeCount, choiceCount)
	return &ByType{MixedStrategies(lanes, choiceCount), players, typeCount, map[*tape.Value]*tape.Value{}}
}

// ShareLanes gives all the players the first one's values, so that a value by type has only that player's lanes.
// Values by type that were recorded earlier must not be used afterwards.
func (s *ByType) ShareLanes() {
	choiceCount := s.Types.Size()
	s.Types = MixedStrategies(s.Players.Batch().Crowd(s.Types.Crowd.FirstPlayer(), s.TypeCount, choiceCount), choiceCount)
	clear(s.unflattenCache)
}

// DistinctPlayerCount returns the number of players that a value by type has lanes for.
func (s *ByType) DistinctPlayerCount() int { return s.Types.Crowd.PlayerCount() / s.TypeCount }

// Flatten returns each player's lanes of v as one vector.
func (s *ByType) Flatten(v *tape.Value) *tape.Value {
	v = s.Types.Crowd.Broadcast(v, v.Size)
	flat := v.Batch().Transform([]*tape.Value{v}, s.Players.Shape(s.TypeCount*v.Size), func(in []tape.Array, out tape.Array) {
		byType, laneStep := in[0], min(s.DistinctPlayerCount()-1, 1)*s.TypeCount
		for t := range s.TypeCount {
			for k := range byType.Size {
				source, players := byType.Data[k*byType.Stride+t:], out.Data[(t*byType.Size+k)*out.Stride:][:out.Players]
				for p := range players {
					players[p] = source[p*laneStep]
				}
			}
		}
	})
	s.unflattenCache[flat] = v
	return flat
}

// Unflatten is the inverse of [ByType.Flatten]. A scalar is broadcast to all the types of its player.
func (s *ByType) Unflatten(flat *tape.Value) *tape.Value {
	if flat.Shape == (tape.Shape{Size: 1}) {
		return flat
	} else if s.unflattenCache[flat] == nil {
		size := max(flat.Size/s.TypeCount, 1)
		s.unflattenCache[flat] = flat.Batch().Transform([]*tape.Value{flat}, s.Types.Crowd.Shape(size), func(in []tape.Array, out tape.Array) {
			source, playerCount := in[0], s.DistinctPlayerCount()
			playerStep, componentStep := min(source.Players-1, 1), min(source.Size-1, 1)*source.Stride
			for t := range s.TypeCount {
				for k := range size {
					players, lanes := source.Data[(t*size+k)*componentStep:], out.Data[k*out.Stride+t:]
					for p := range playerCount {
						lanes[p*s.TypeCount] = players[p*playerStep]
					}
				}
			}
		})
	}
	return s.unflattenCache[flat]
}

// FlattenChoices is [ByType.Flatten] for a value that has, or is broadcast to, a component for each choice.
func (s *ByType) FlattenChoices(v *tape.Value) *tape.Value {
	return s.Flatten(v.Repeat(s.Types.Size()))
}

// UnflattenChoices is the inverse of [ByType.FlattenChoices].
func (s *ByType) UnflattenChoices(flat *tape.Value) *tape.Value {
	return s.Types.Crowd.Broadcast(s.Unflatten(flat), s.Types.Size())
}

// SumOverTypes returns each player's sum of a scalar by type.
func (s *ByType) SumOverTypes(v *tape.Value) *tape.Value {
	return s.Flatten(v).SumComponents()
}

// SelectType returns each player's lane of v for the type whose index is in types.
func (s *ByType) SelectType(v, types *tape.Value) *tape.Value {
	return v.Batch().Transform([]*tape.Value{v, types}, s.Players.Shape(v.Size), func(in []tape.Array, out tape.Array) {
		for p := range out.Players {
			lane := min(p, s.DistinctPlayerCount()-1)*s.TypeCount + int(in[1].At(p, 0, 0))
			for k := range out.Size {
				out.Data[out.DataIndex(p, k, 0)] = in[0].At(lane, k, 0)
			}
		}
	})
}

// Size implements [Factor].
func (s *ByType) Size() int { return s.TypeCount * s.Types.Size() }

// Project implements [Factor].
func (s *ByType) Project(point *tape.Value) (nearest, normalized *tape.Value) {
	nearest, normalized = s.Types.Project(s.UnflattenChoices(point))
	return s.FlattenChoices(nearest), s.FlattenChoices(normalized)
}

// ProjectionDerivative implements [Factor].
func (s *ByType) ProjectionDerivative(point, direction *tape.Value) *tape.Value {
	return s.FlattenChoices(s.Types.ProjectionDerivative(s.UnflattenChoices(point), s.UnflattenChoices(direction)))
}

// MaxLinearGain implements [Factor].
func (s *ByType) MaxLinearGain(direction, from *tape.Value) *tape.Value {
	return s.SumOverTypes(s.Types.MaxLinearGain(s.UnflattenChoices(direction), s.UnflattenChoices(from)))
}

// ProjectTangent implements [Factor].
func (s *ByType) ProjectTangent(direction *tape.Value) *tape.Value {
	return s.FlattenChoices(s.Types.ProjectTangent(s.UnflattenChoices(direction)))
}

// SumCoupledComponents implements [Factor].
func (s *ByType) SumCoupledComponents(v *tape.Value) *tape.Value {
	return s.FlattenChoices(s.UnflattenChoices(v).SumComponents())
}

// Width implements [Factor].
func (s *ByType) Width() *tape.Value { return s.Types.Width() }

// Bounds implements [Factor].
func (s *ByType) Bounds() (low, high *tape.Value) { return s.Types.Bounds() }

// Centre implements [Factor].
func (s *ByType) Centre() *tape.Value { return s.Players.Batch().Number(1 / float64(s.Types.Size())) }
