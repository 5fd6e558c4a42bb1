package tape

// SplitByPlayer returns each player's part of v, as a value that belongs to no crowd. It is for small crowds.
func (c *Crowd) SplitByPlayer(v *Value) []*Value {
	if c.playerCount == 1 {
		return []*Value{v}
	}
	shapes := make([]Shape, c.playerCount)
	for p := range shapes {
		shapes[p].Size = v.Size
	}
	return c.batch.Apply([]*Value{c.Broadcast(v, v.Size)}, shapes, func(_ int, in, out []Array) error {
		for p, part := range out {
			part.copyPlayer(0, in[0], p)
		}
		return nil
	})
}

// JoinPlayers is the inverse of [Crowd.SplitByPlayer].
func (c *Crowd) JoinPlayers(parts []*Value) *Value {
	if c.playerCount == 1 {
		return parts[0]
	}
	return c.batch.Transform(parts, c.Shape(parts[0].Size), func(in []Array, out Array) {
		for p, part := range in {
			out.copyPlayer(p, part, 0)
		}
	})
}

func (a Array) copyPlayer(to int, source Array, from int) {
	for k := range a.Size {
		if a.Width == 1 {
			a.Data[a.DataIndex(to, k, 0)] = source.Data[source.DataIndex(from, k, 0)]
		} else {
			copy(a.Data[a.DataIndex(to, k, 0):][:a.Width], source.Data[source.DataIndex(from, k, 0):])
		}
	}
}
