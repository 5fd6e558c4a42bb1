package agents

import (
	"bytes"
	"compress/gzip"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/service/store"
)

var freeze = flag.Bool("freeze", false, "write the files of the present format; never once it has been released")

// A frozenAgent is an agent of a frozen store, with an open decision and its strategies before and after feedback
// for it.
type frozenAgent struct {
	Name, Open    string
	Before, After []float64
}

func (f *fixture) sendAnyFeedback(name, id string, reward float64) {
	requireFirstReply(f.T, f.Learn(Feedback{Agent: name, ID: id, Reward: &reward, Gradient: Numbers{reward, 1, -reward}, Others: Numbers{reward}}))
}

func TestStoresAndBackupsOfEveryFormatLoadCompletely(t *testing.T) {
	if *freeze {
		writeFormatFixtures(t, fmt.Sprint("testdata/format", store.Format))
	}
	for format := 1; format <= store.Format; format++ {
		frozen := func(name string) []byte { return must(os.ReadFile(fmt.Sprint("testdata/format", format, "/", name))) }
		var frozenAgents []frozenAgent
		copied, restored := filepath.Join(t.TempDir(), "copied"), filepath.Join(t.TempDir(), "restored")
		if err := errors.Join(
			json.Unmarshal(frozen("agents.json"), &frozenAgents),
			os.WriteFile(copied, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(frozen("store.db.gz")))))), 0o600),
			store.Restore(restored, bytes.NewReader(frozen("backup")), 1<<30),
		); err != nil || len(frozenAgents) == 0 {
			t.Fatal(err)
		}
		for _, path := range []string{copied, restored} {
			f := openFixture(t, path)
			for _, k := range frozenAgents {
				before := requireFirstReply(t, f.GetAgents(k.Name)).Strategy
				f.sendAnyFeedback(k.Name, k.Open, 2)
				after := requireFirstReply(t, f.GetAgents(k.Name)).Strategy
				if !floats.EqualApprox(before, k.Before, 1e-6) || !floats.EqualApprox(after, k.After, 1e-6) || f.getCounts(k.Name) != [4]int{10, 9, 1, 0} {
					t.Errorf("format %d: got %v, then %v, with counts %v; expected %+v", format, before, after, f.getCounts(k.Name), k)
				}
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFormatFixtures(t *testing.T, directory string) {
	path := filepath.Join(t.TempDir(), "store.db")
	f := openFixture(t, path)
	var frozenAgents []frozenAgent
	for kind, learners := range map[string][]string{
		"full": {
			"fixed", "ogd", "rogd", "erogd", "mirror-descent", "optimistic", "anchored",
			"hedge", "optimistic-hedge", "regret-matching", "regret-matching+", "fictitious-play", "swap-regret",
		},
		"payoff":             {"uniform", "one-point", "exp3", "exp3-p", "exp3-ix", "tsallis-inf", "swap-regret"},
		"payoff-and-actions": {"gpmw", "contextual-gpmw", "constrained-gpmw"},
	} {
		for _, learner := range learners {
			k := frozenAgent{Name: fmt.Sprint(kind, "-", len(frozenAgents))}
			f.requireAgent(k.Name, fmt.Sprintf(`{"choices": ["a", "b", "c"], "feedback": %q, "learner": %q}`, kind, learner))
			for round := range 10 {
				d := requireFirstReply(t, f.Decide(DecisionRequest{k.Name, Numbers{float64(round % 2)}}))
				if k.Open = d.ID; round == 3 {
					requireFirstReply(t, f.Learn(Feedback{Agent: k.Name, ID: d.ID, Lost: true}))
				} else if round < 9 {
					f.sendAnyFeedback(k.Name, d.ID, d.Action[0]+float64(round%3))
				}
			}
			k.Before = requireFirstReply(t, f.GetAgents(k.Name)).Strategy
			frozenAgents = append(frozenAgents, k)
		}
	}
	var backup, file bytes.Buffer
	compressor := gzip.NewWriter(&file)
	must(compressor.Write(must(os.ReadFile(path))))
	err := errors.Join(compressor.Close(), f.store.Snapshot().WriteBackup(&backup), os.MkdirAll(directory, 0o755))
	for i, k := range frozenAgents {
		f.sendAnyFeedback(k.Name, k.Open, 2)
		frozenAgents[i].After = requireFirstReply(t, f.GetAgents(k.Name)).Strategy
	}
	for name, content := range map[string][]byte{"backup": backup.Bytes(), "store.db.gz": file.Bytes(), "agents.json": must(json.Marshal(frozenAgents))} {
		err = errors.Join(err, os.WriteFile(filepath.Join(directory, name), content, 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
}
