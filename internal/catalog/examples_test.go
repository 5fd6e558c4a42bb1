package catalog_test

import (
	"reflect"
	"testing"

	"example.com/settle.git/examples"
	"example.com/settle.git/game/dynamic"
	"example.com/settle.git/internal/testutil/spectest"
)

func TestTheRecordedExperimentRepeatsTheRun(t *testing.T) {
	for _, example := range examples.List() {
		t.Run(example.Name, func(t *testing.T) {
			rounds := "300"
			if _, slow := spectest.Open(t, example.Name).Game.(*dynamic.Game); slow {
				rounds = "2"
			}
			doc, first := spectest.OpenAndRun(t, example.Name, "rounds="+rounds, "replicates=2")
			again, second := spectest.OpenAndRun(t, spectest.WriteTempFile(t, "experiment.yaml", string(doc.FormatYAML())))
			if !reflect.DeepEqual(first.Replicates, second.Replicates) || string(doc.FormatYAML()) != string(again.FormatYAML()) {
				t.Errorf("the run differs when repeated from\n%s", doc.FormatYAML())
			}
			if err := doc.CompareRecord(again.FormatRecord()); err != nil || doc.ComputeFingerprint() != again.ComputeFingerprint() {
				t.Errorf("the record has another fingerprint, or differs: %v", err)
			}
		})
	}
}
