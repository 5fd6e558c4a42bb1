package formula

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// An inputRecorder records the value of a leaf, given those of its arguments.
type inputRecorder func(s *evaluator, args []*tape.Value) *tape.Value

func (g *Game) newInputNode(leaf symbolic.Node, record inputRecorder) *symbolic.Node {
	leaf.Op, leaf.Index, g.inputs = symbolic.Input, len(g.inputs), append(g.inputs, record)
	return g.graph.InternLeaf(leaf)
}

func (b *binding) description() string {
	if b.isPrivate() {
		return "the private value " + source.QuoteTruncated(b.Name.Source)
	}
	return "the parameter " + source.QuoteTruncated(b.Name.Source)
}

func (b *binding) defineValue() (err error) {
	switch value := b.Value.(type) {
	case Text:
		b.node, err = b.scope.compileFormula(value, b.description())
	case List:
		err = b.defineList(value)
	case Rows:
		err = b.defineRows(value)
	case Column:
		var numbers []float64
		if numbers, err = value(); err == nil {
			err = b.definePerPlayer(len(numbers), 1, func(p, _ int) float64 { return numbers[p] })
		}
	case LinearSpacing:
		err = b.defineLinearSpacing(value)
	case Series:
		err = b.defineSeries(value)
	case Draw:
		err = b.defineDraw(value)
	case Discrete:
		err = b.defineDiscrete(value)
	case *gridVariable:
		b.node = value.defineNode(b.scope.game)
	default:
		err = b.Name.errorf(0, "%s has no value", b.description())
	}
	return err
}

func (b *binding) defineList(list List) error {
	if b.scope.familyIndex() != symbolic.Shared {
		numbers := make([]float64, len(list))
		for i, text := range list {
			var err error
			if numbers[i], err = b.scope.evaluateNumber(text, "an entry of "+b.description()); err != nil {
				return err
			}
		}
		return b.definePerPlayer(len(list), 1, func(p, _ int) float64 { return numbers[p] })
	}
	components := make([]*symbolic.Node, len(list))
	for i, text := range list {
		var err error
		if components[i], err = b.scope.compileScalar(text, "an entry of "+b.description()); err != nil {
			return err
		}
	}
	if err := b.checkSize(len(list)); err != nil {
		return err
	}
	b.node = b.scope.game.graph.Concat(components...)
	return nil
}

func (b *binding) checkSize(size int) error {
	if size < 1 || size > MaxVectorSize {
		return b.Name.errorf(0, "%s has %d components, and a vector may have from 1 to %d", b.description(), size, MaxVectorSize)
	}
	return nil
}

// checkRowWidth returns the length of the rows, which must be the same for all.
func (b *binding) checkRowWidth(rows [][]float64) (int, error) {
	if len(rows) == 0 || len(rows[0]) == 0 {
		return 0, b.Name.errorf(0, "%s has no numbers", b.description())
	}
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			return 0, b.Name.errorf(0, "row %d of %s has %d numbers, and the first has %d", i+1, b.description(), len(row), len(rows[0]))
		}
	}
	return len(rows[0]), nil
}

func (b *binding) defineRows(rows Rows) error {
	width, err := b.checkRowWidth(rows)
	switch family := b.scope.familyIndex() != symbolic.Shared; {
	case err != nil:
		return err
	case family && len(rows) == 1 && b.scope.group.Players > 1:
		return b.definePerPlayer(width, 1, func(p, _ int) float64 { return rows[0][p] })
	case family:
		return b.definePerPlayer(len(rows), width, func(p, k int) float64 { return rows[p][k] })
	case len(rows) == 1 || width == 1:
		b.node, err = b.newVectorNode(slices.Concat(rows...))
		return err
	}
	matrix := make([]*symbolic.Node, len(rows))
	for i, row := range rows {
		if matrix[i], err = b.newVectorNode(row); err != nil {
			return err
		}
	}
	b.matrix = matrix
	return b.checkSize(len(rows))
}

func (b *binding) newVectorNode(numbers []float64) (*symbolic.Node, error) {
	g := b.scope.game
	if len(numbers) == 1 {
		return g.graph.Number(numbers[0]), nil
	}
	leaf := symbolic.Node{Size: len(numbers), Family: symbolic.Shared}
	n := g.newInputNode(leaf, func(s *evaluator, _ []*tape.Value) *tape.Value { return s.batch.Vector(numbers) })
	g.inputBounds[n] = newTableBounds(1, len(numbers), func(_, k int) float64 { return numbers[k] })
	return n, b.checkSize(len(numbers))
}

func (b *binding) definePerPlayer(players, size int, at func(player, component int) float64) error {
	p := b.scope.group
	if b.scope.familyIndex() == symbolic.Shared {
		return b.Name.errorf(0, "%s has a value for each player, so it belongs in a family's params", b.description())
	}
	if players != p.Players {
		return b.Name.errorf(0, "%s has %d entries for the %d players of %s; a vector that they share belongs in game.params", b.description(), players, p.Players, source.QuoteTruncated(p.Name))
	}
	b.node = b.scope.game.newInputNode(symbolic.Node{Size: size, Family: p.family}, func(s *evaluator, _ []*tape.Value) *tape.Value {
		return s.crowds[p.family].Table(size, at).Repeat(size)
	})
	b.scope.game.inputBounds[b.node] = newTableBounds(players, size, at)
	return b.checkSize(size)
}

func (b *binding) defineLinearSpacing(spacing LinearSpacing) error {
	from, err := b.scope.evaluateNumber(spacing.From, "the start of "+b.description())
	if err != nil {
		return err
	}
	to, err := b.scope.evaluateNumber(spacing.To, "the end of "+b.description())
	if err != nil {
		return err
	}
	players, values := 1, game.SpaceLinearly(from, to)
	if b.scope.group != nil {
		players = b.scope.group.Players
	}
	return b.definePerPlayer(players, 1, func(p, _ int) float64 { return values.At(p, players, 0) })
}

func (b *binding) defineSeries(rows Series) error {
	width, err := b.checkRowWidth(rows)
	if err != nil {
		return err
	}
	row := func(round float64) []float64 { return rows[int(math.Max(round-1, 0))%len(rows)] }
	leaf := symbolic.Node{Size: width, Family: symbolic.Shared, Dependencies: symbolic.OnRound}
	if family := b.scope.familyIndex(); family != symbolic.Shared && width > 1 {
		if players := b.scope.group.Players; width != players {
			return b.Name.errorf(0, "the series %s has %d columns; in a family it needs one, or one for each of the %d players", source.QuoteTruncated(b.Name.Source), width, players)
		}
		leaf.Size, leaf.Family = 1, family
	}
	b.node = b.scope.game.newInputNode(leaf, func(s *evaluator, _ []*tape.Value) *tape.Value {
		if width == 1 {
			return s.batch.Round().Apply(func(round float64) float64 { return row(round)[0] })
		}
		return s.batch.Transform([]*tape.Value{s.batch.Round()}, s.getShape(&leaf), func(in []tape.Array, out tape.Array) {
			for i, x := range row(in[0].Data[0]) {
				for r := range out.Width {
					out.Data[i*out.Width+r] = x
				}
			}
		})
	})
	b.scope.game.inputBounds[b.node] = newTableBounds(len(rows)*width/leaf.Size, leaf.Size, func(i, k int) float64 {
		entry := i*leaf.Size + k
		return rows[entry/width][entry%width]
	})
	return b.checkSize(leaf.Size)
}
