package tape

import (
	"maps"
	"slices"
)

// SavedState is the saved form of a [State] by variable name, as a migration edits it.
type SavedState struct {
	prefix string // from [Batch.WithNamePrefix]
	values map[string][]float64
}

// Get returns the saved numbers of a variable, or nil if there are none.
func (s SavedState) Get(name string) []float64 { return s.values[s.prefix+name] }

// Set adds or replaces the saved numbers of a variable.
func (s SavedState) Set(name string, numbers ...float64) { s.values[s.prefix+name] = numbers }

// Delete removes a variable that no longer exists.
func (s SavedState) Delete(name string) { delete(s.values, s.prefix+name) }

type migration struct {
	prefix  string
	migrate func(SavedState)
}

// AddMigration registers a function that converts the variables of an earlier release. [State.Load]
// calls it, in order of registration, for each saved form whose names or sizes differ from the
// state's. That includes the forms of the batch's other states, so migrate must first check that the
// variables that it converts are present. Inside [Batch.WithNamePrefix], its names take the prefix too.
func (b *Batch) AddMigration(migrate func(saved SavedState)) {
	b.migrations = append(b.migrations, migration{migrate: migrate})
}

// applyMigrations returns a saved form after the migrations.
func applyMigrations(saved []byte, migrations []migration) (migrated []byte, err error) {
	values := map[string][]float64{}
	for len(saved) > 0 {
		var name, content []byte
		if name, content, saved, err = cutSavedVariable(saved); err != nil {
			return nil, err
		}
		numbers := make([]float64, len(content)/8)
		decodeNumbers(numbers, content)
		values[string(name)] = numbers
	}
	for _, m := range migrations {
		m.migrate(SavedState{m.prefix, values})
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		migrated = appendVariable(migrated, name, values[name])
	}
	return migrated, nil
}
