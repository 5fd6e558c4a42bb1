// Package symbolic holds the expressions of formula games, and differentiates them exactly.
//
// An expression has two axes: the players of one family, and components. Equal expressions are the
// same *Node.
package symbolic

import (
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/tape"
)

// Op is what a node does to its arguments.
type Op uint8

// The operations. Those from Add to Where are elementwise, and a scalar is broadcast to a vector.
const (
	Number Op = iota
	Round
	Action // of the group Over; Index says which
	Input  // a table, series, draw or price; Index says which. A draw's arguments are its distribution's

	Add
	Sub
	Mul
	Div
	Pow
	Min
	Max
	Abs
	Sqrt
	Exp
	Log
	Sin
	Cos
	Tanh
	Floor
	Snap // the first argument; see [Graph.Power]. The second is a relative tolerance
	Less
	LessEqual
	Equal
	Where

	Repeat        // a scalar as a vector
	Concat        // scalars as a vector
	SumComponents // over components
	Component     // component Index
	Embed         // a vector of zeros, with the argument as component Index

	SumOverPlayers // over the players of the family Over
	Neighbours     // a weighted sum over the network of the family Over; Index is a [WeightView]
)

// IsElementwise reports whether each component depends only on the same one of the arguments.
func (op Op) IsElementwise() bool { return Add <= op && op <= Where }

// WeightView selects the weights that a Neighbours node uses, given that player i receives W[i][j] from j.
type WeightView int

// Only Incoming can be written in a formula. Derivatives need the others.
const (
	Incoming WeightView = iota // W[i][j]
	Outgoing                   // W[j][i]
	Mutual                     // W[i][j] W[j][i]
	Self                       // W[i][i] alone
)

// Shared is the family of a node that is the same for all players.
const Shared = -1

// Dependencies say what a node depends on.
type Dependencies uint8

// A node with none of them is the same in every round of a replicate.
const (
	OnActions   Dependencies = 1 << iota
	OnRound                  // through the round's number, a series, a price or a draw
	OnDraws                  // that are made anew in every round
	OnReplicate              // through a draw
	OnOthers                 // through a sum over the players' actions
)

// Node is an expression. It never changes.
type Node struct {
	Op           Op
	Args         []*Node
	Size         int
	Family       int // whose players it varies over, or Shared
	Dependencies Dependencies
	Number       float64
	Index        int
	Over         int
	id           int // greater than those of its arguments
}

// IsNumber reports whether n is the number x.
func (n *Node) IsNumber(x float64) bool { return n.Op == Number && n.Number == x }

// DependsOn reports whether n has any of the dependencies in t.
func (n *Node) DependsOn(t Dependencies) bool { return n.Dependencies&t != 0 }

// IsConstant reports whether n is the same in every round, whatever is played.
func (n *Node) IsConstant() bool { return !n.DependsOn(OnActions | OnRound) }

// Graph makes nodes, and simplifies them as it goes. It is not safe for concurrent use.
// Its methods assume that sizes and families agree; see [ComputeBroadcastShape].
type Graph struct {
	// PlayerCounts is the number of players in each group.
	PlayerCounts []int
	interned     map[nodeKey]*Node
	simplified   map[*Node]*Node
	scratch      *tape.Batch
}

type nodeKey struct {
	op                        Op
	args                      string
	size, family, index, over int
	number                    uint64
}

// NewGraph returns an empty graph.
func NewGraph() *Graph {
	return &Graph{interned: map[nodeKey]*Node{}, simplified: map[*Node]*Node{}, scratch: tape.NewBatch(tape.Options{Replicates: 1})}
}

// Len returns the number of nodes made so far.
func (g *Graph) Len() int { return len(g.interned) }

// InternLeaf returns the node that equals n, whose Op is Round, Action or Input.
func (g *Graph) InternLeaf(n Node) *Node { return g.internNode(n) }

func (g *Graph) internNode(n Node) *Node {
	var args []byte
	for _, arg := range n.Args {
		args, n.Dependencies = fmt.Append(args, arg.id, ","), n.Dependencies|arg.Dependencies
	}
	key := nodeKey{n.Op, string(args), n.Size, n.Family, n.Index, n.Over, math.Float64bits(n.Number)}
	if g.interned[key] == nil {
		n.id = len(g.interned)
		g.interned[key] = &n
	}
	return g.interned[key]
}

// Number returns a constant.
func (g *Graph) Number(x float64) *Node {
	return g.internNode(Node{Op: Number, Size: 1, Family: Shared, Number: x})
}

// ComputeBroadcastShape returns the size and the family of an elementwise operation on some nodes. If they cannot
// be combined, it returns two that conflict.
func ComputeBroadcastShape(args ...*Node) (size, family int, conflict []*Node) {
	var firstVector, firstPerPlayer *Node
	size, family = 1, Shared
	for _, arg := range args {
		if arg.Size > 1 {
			if firstVector != nil && arg.Size != size {
				return 0, 0, []*Node{firstVector, arg}
			}
			firstVector, size = arg, arg.Size
		}
		if arg.Family != Shared {
			if firstPerPlayer != nil && arg.Family != family {
				return 0, 0, []*Node{firstPerPlayer, arg}
			}
			firstPerPlayer, family = arg, arg.Family
		}
	}
	return size, family, nil
}

// Apply returns an elementwise operation.
func (g *Graph) Apply(op Op, args ...*Node) *Node {
	size, _, _ := ComputeBroadcastShape(args...)
	args = slices.Clone(args)
	for i, arg := range args {
		if arg.Op == Repeat {
			args[i] = arg.Args[0]
		}
	}
	if simpler := g.foldOperation(op, args); simpler != nil {
		return g.Repeat(simpler, size)
	}
	n := Node{Op: op, Args: args}
	n.Size, n.Family, _ = ComputeBroadcastShape(args...)
	return g.Repeat(g.internNode(n), size)
}

func (g *Graph) foldOperation(op Op, args []*Node) *Node {
	if !slices.ContainsFunc(args, func(n *Node) bool { return n.Op != Number }) {
		values := make([]*tape.Value, len(args))
		for i, arg := range args {
			values[i] = g.scratch.Number(arg.Number)
		}
		return g.Number(RecordOp(op, values).Array().Data[0])
	}
	a, b := args[0], args[len(args)-1]
	switch {
	case op == Where && a.Op == Number:
		return map[bool]*Node{true: b, false: args[1]}[a.IsNumber(0)]
	case op == Where && args[1] == b, op == Add && a.IsNumber(0), op == Mul && (a.IsNumber(1) || b.IsNumber(0)):
		return b
	case (op == Add || op == Sub) && b.IsNumber(0), (op == Mul || op == Div || op == Pow) && b.IsNumber(1), op == Mul && a.IsNumber(0):
		return a
	case op == Pow && b.IsNumber(0):
		return g.Number(1)
	}
	return nil
}

// Scale returns n times a number.
func (g *Graph) Scale(x float64, n *Node) *Node { return g.Apply(Mul, g.Number(x), n) }

// Repeat returns n as a vector of the given size.
func (g *Graph) Repeat(n *Node, size int) *Node {
	if n.Size == size {
		return n
	}
	return g.internNode(Node{Op: Repeat, Args: []*Node{n}, Size: size, Family: n.Family})
}

// Concat returns the vector of some scalars.
func (g *Graph) Concat(components ...*Node) *Node {
	if len(components) == 1 {
		return components[0]
	}
	_, family, _ := ComputeBroadcastShape(components...)
	return g.internNode(Node{Op: Concat, Args: components, Size: len(components), Family: family})
}

// SumComponents returns the sum of n's components.
func (g *Graph) SumComponents(n *Node) *Node {
	switch {
	case n.Size == 1:
		return n
	case n.Op == Repeat:
		return g.Scale(float64(n.Size), n.Args[0])
	}
	return g.internNode(Node{Op: SumComponents, Args: []*Node{n}, Size: 1, Family: n.Family})
}

// Component returns a component of n. Every component of a scalar is the scalar itself.
func (g *Graph) Component(n *Node, k int) *Node {
	switch {
	case n.Size == 1:
		return n
	case n.Op == Repeat:
		return n.Args[0]
	case n.Op == Concat:
		return n.Args[k]
	}
	return g.internNode(Node{Op: Component, Args: []*Node{n}, Size: 1, Family: n.Family, Index: k})
}

// EmbedInZeroVector returns a vector of zeros with n as its k-th component.
func (g *Graph) EmbedInZeroVector(n *Node, k, size int) *Node {
	if size == 1 || n.IsNumber(0) {
		return g.Repeat(n, size)
	}
	return g.internNode(Node{Op: Embed, Args: []*Node{n}, Size: size, Family: n.Family, Index: k})
}

// SumOverPlayers returns the sum of n over a family's players.
func (g *Graph) SumOverPlayers(n *Node, family int) *Node {
	if n.Family == Shared {
		return g.Scale(float64(g.PlayerCounts[family]), n)
	}
	return g.internNode(Node{Op: SumOverPlayers, Args: []*Node{n}, Size: n.Size, Family: Shared, Over: family, Dependencies: getAggregateDependencies(n)})
}

// SumOverNeighbours returns, for each player of a family, the weighted sum of n over its network.
func (g *Graph) SumOverNeighbours(n *Node, family int, view WeightView) *Node {
	if n.Family == Shared && !n.IsNumber(1) {
		return g.Apply(Mul, n, g.SumOverNeighbours(g.Number(1), family, view))
	}
	return g.internNode(Node{Op: Neighbours, Args: []*Node{n}, Size: n.Size, Family: family, Over: family, Index: int(view), Dependencies: getAggregateDependencies(n)})
}

func getAggregateDependencies(n *Node) Dependencies {
	if n.DependsOn(OnActions) {
		return OnOthers
	}
	return 0
}

// withArgs returns n with other arguments, of the same sizes.
func (g *Graph) withArgs(n *Node, args []*Node) *Node {
	switch n.Op {
	case Number, Round, Action, Input:
		return n
	case Repeat:
		return g.Repeat(args[0], n.Size)
	case Concat:
		return g.Concat(args...)
	case SumComponents:
		return g.SumComponents(args[0])
	case Component:
		return g.Component(args[0], n.Index)
	case Embed:
		return g.EmbedInZeroVector(args[0], n.Index, n.Size)
	case SumOverPlayers:
		return g.SumOverPlayers(args[0], n.Over)
	case Neighbours:
		return g.SumOverNeighbours(args[0], n.Over, WeightView(n.Index))
	}
	return g.Apply(n.Op, args...)
}

// CollectNodes returns root and the nodes below it, each before its arguments. It does not go below a node
// for which shouldDescend returns false.
func CollectNodes(root *Node, shouldDescend func(*Node) bool) []*Node {
	nodes, seen := []*Node{root}, map[*Node]bool{root: true}
	for i := 0; i < len(nodes); i++ {
		if !shouldDescend(nodes[i]) {
			continue
		}
		for _, arg := range nodes[i].Args {
			if !seen[arg] {
				seen[arg], nodes = true, append(nodes, arg)
			}
		}
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return b.id - a.id })
	return nodes
}
