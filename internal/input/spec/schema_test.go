package spec

import (
	"slices"
	"testing"
)

func TestSchemaHasEveryTopLevelKey(t *testing.T) {
	got := listSortedKeys(new(Catalog).BuildSchema()["properties"].(object))
	if expected := slices.Sorted(slices.Values(experimentKeys)); !slices.Equal(got, expected) {
		t.Errorf("schema.yaml has the keys %v, expected %v", got, expected)
	}
}
