package extensive

import (
	"fmt"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/space"
)

// maxTabulatedNodes is the size of the largest tree whose nodes [Game.BuildTables] lists, to draw them.
const maxTabulatedNodes = 64

// BuildTables describes a profile: a row for each action of each infoset and, in a small tree, for each node.
func (g *Game) BuildTables(profile [][]float64) []game.Table {
	reach, infosetReach := g.computeReachProbabilities(profile), make([][]float64, len(g.Players))
	for player, own := range g.infosets {
		infosetReach[player] = make([]float64, len(own))
	}
	for index, n := range g.nodes {
		if n.player >= 0 {
			infosetReach[n.player][n.infoset] += reach[index]
		}
	}
	strategies := game.Table{Name: "infosets", Columns: []string{"player", "infoset", "action", "probability", "reach"}}
	for player, group := range g.groups {
		for i, s := range g.infosets[player] {
			playerName, infosetName, probability := any(group.Name), any(group.Actions[i].Name), any(infosetReach[player][i])
			for k, action := range group.Actions[i].Choices {
				strategies.Rows = append(strategies.Rows, []any{playerName, infosetName, action, profile[player][int(s.offset)+k], probability})
			}
		}
	}
	if len(g.nodes) > maxTabulatedNodes {
		return []game.Table{strategies}
	}
	return []game.Table{strategies, g.buildNodeTable(profile, reach)}
}

// buildNodeTable numbers the nodes from 1 in preorder. A row's action and probability are those that lead to the node.
// Its mover is a player's number, 0 for chance, or empty at a terminal node.
func (g *Game) buildNodeTable(profile [][]float64, reach []float64) game.Table {
	table := game.Table{Name: "tree", Columns: []string{"node", "parent", "action", "probability", "reach", "mover", "infoset", "payoffs"}}
	terminal := 0
	for index, n := range g.nodes {
		action, probability, mover, infosetName, payoffs := "", 1.0, any(int(n.player)+1), "", []string(nil)
		if index > 0 {
			action, probability = nameActions(g.getInfoset(g.nodes[n.parent]).actions)[n.action], g.getBranchProbability(profile, n)
		}
		if n.player >= 0 {
			infosetName = g.groups[n.player].Actions[n.infoset].Name
		} else if n.player == terminalPlayer {
			for _, own := range g.terminals.payoffs {
				payoffs = append(payoffs, strconv.FormatFloat(own[terminal]+0, 'g', 4, 64))
			}
			mover, terminal = "", terminal+1
		}
		row := []any{index + 1, int(n.parent) + 1, action, probability, reach[index], mover, infosetName, ""}
		if payoffs != nil {
			row[len(row)-1] = "(" + strings.Join(payoffs, ", ") + ")"
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// DescribeInformation returns a clause that says why the game has perfect information, or has not.
func (g *Game) DescribeInformation() string {
	player, index, found := g.findSharedInfoset()
	if !found {
		return "every infoset is a single node"
	}
	return fmt.Sprintf("%s cannot distinguish the %d nodes of %s", source.QuoteTruncated(g.groups[player].Name), g.infosets[player][index].nodeCount, g.describeInfoset(player, index))
}

// DescribePayoffSum returns a clause that gives the range of the sum of the players' payoffs.
func (g *Game) DescribePayoffSum() string {
	low, high, _ := g.computeSumRange()
	if g.IsConstantSum() {
		return fmt.Sprintf("the payoffs add up to %.6g at every terminal node", (low+high)/2+0)
	}
	return fmt.Sprintf("the sum of the payoffs ranges from %.6g to %.6g", low, high)
}

// DescribePureStrategy names the actions of a pure strategy at the first few infosets that it may reach.
func (g *Game) DescribePureStrategy(player int, strategy []float64) string {
	const maxInfosets = 8
	t, isReachable := g.treeplexes[player], map[int32]bool{space.NoAction: true}
	var moves []string
	for i, infoset := range g.groups[player].Actions {
		action := floats.MaxIdx(t.SliceInfoset(strategy, i))
		if isReachable[t.Offsets[i]+int32(action)] = isReachable[t.Parents[i]]; !isReachable[t.Parents[i]] || infoset.Size == 1 {
			continue
		}
		if len(moves) == maxInfosets {
			return strings.Join(moves, ", ") + ", …"
		}
		moves = append(moves, infoset.Choices[action]+" at "+infoset.Name)
	}
	return strings.Join(moves, ", ")
}
