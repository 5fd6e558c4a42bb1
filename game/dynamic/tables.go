package dynamic

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// An episodeLog stores a summary of each counted episode, and the trajectories of episodes 1, 2 and the last. Checkpoints
// store its fields by name.
type episodeLog struct {
	Rounds    []int
	Summaries [][]float64 // by element of Rounds: the rewards, outcomes and regrets
	Early     []Episode
	Last      Episode
}

func (d *episodeLog) addEpisode(p Episode, stats rollout.EpisodeStats, regrets []float64) {
	if d.Last.Round == 1 || d.Last.Round == 2 {
		d.Early = append(d.Early, d.Last)
	}
	d.Rounds, d.Summaries, d.Last = append(d.Rounds, p.Round), append(d.Summaries, slices.Concat(stats.Rewards, stats.Outcomes, regrets)), p
}

func (d *episodeLog) listRows() [][]any {
	rows := make([][]any, len(d.Rounds))
	for i, round := range d.Rounds {
		rows[i] = append(rows[i], round)
		for _, x := range d.Summaries[i] {
			rows[i] = append(rows[i], x)
		}
	}
	return rows
}

// BuildResultTables implements [game.TableSource].
func (a *arena) BuildResultTables([]tape.Array) []game.Table {
	var rewards, regrets []string
	for _, p := range a.environment.Players {
		rewards, regrets = append(rewards, "reward of "+p.Name), append(regrets, "estimated regret of "+p.Name)
	}
	episodes := game.Table{Name: "episodes", Columns: slices.Concat([]string{"episode"}, rewards, a.environment.Outcomes, regrets), Rows: a.listRows()}
	return append([]game.Table{episodes}, a.buildTables(append(slices.Clip(a.Early), a.Last))...)
}

func (g *Game) listSteps(episodes []Episode) []game.Table {
	w, t := g.environment, game.Table{Name: "steps", Columns: []string{"episode", "step"}}
	for _, q := range w.State {
		t.Columns = append(t.Columns, q.Name)
	}
	for _, p := range w.Players {
		for _, q := range p.Controls {
			t.Columns = append(t.Columns, p.Name+": "+q.Name)
		}
	}
	for _, e := range episodes {
		states, controls := len(w.State), len(e.Controls)/w.Horizon
		for step := range w.Horizon {
			row := []any{e.Round, step + 1}
			for _, x := range slices.Concat(e.States[step*states:][:states], e.Controls[step*controls:][:controls]) {
				row = append(row, x)
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return []game.Table{t}
}
