package spec

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"strings"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// AuditProfile measures the gain from a best response to the profile in a JSON file.
func (d *Document) AuditProfile(ctx context.Context, path string, threads int) (*certify.Audit, error) {
	data, err := source.Read(path)
	if err != nil {
		return nil, err
	}
	for _, family := range d.Catalog.Families {
		if family.AuditFile == nil {
			continue
		}
		if audit, notices, err := family.AuditFile(d.Game, path, data, threads); audit != nil || err != nil {
			d.Root().AddNotices(notices)
			return audit, err
		}
	}
	const bytesPerNumber = 120 // for the decoded JSON value and the profile entry
	if err := memory.CheckAvailable(float64(bytesPerNumber * bytes.Count(data, []byte(",")))); err != nil {
		return nil, source.Position{File: path}.Errorf("reading the profile %w", err)
	}
	text := source.DecodeText(data)
	profile, err := readProfile(path, text)
	if err != nil {
		return nil, err
	}
	var hint struct {
		Prices []float64 `json:"prices"`
	}
	if HasSharedConstraints(d.Game) {
		_ = json.Unmarshal([]byte(text), &hint) // prices only speed up the search
	}
	audit, err := d.auditProfile(ctx, profile, certify.Options{Seed: d.Seed, Threads: threads, Prices: hint.Prices})
	if profileError, ok := errors.AsType[*certify.ProfileError](err); ok {
		return nil, source.Position{File: path}.Errorf("%w", profileError)
	}
	return audit, d.LocateError(err)
}

func (d *Document) auditProfile(ctx context.Context, profile [][]float64, options certify.Options) (*certify.Audit, error) {
	for _, family := range d.Catalog.Families {
		if family.AuditProfile == nil {
			continue
		}
		if audit, err := family.AuditProfile(d.Game, profile); audit != nil || err != nil {
			return audit, err
		}
	}
	return certify.AuditProfile(ctx, d.Game, profile, options)
}

// readProfile parses {"profile": [...]} or the list alone. A player with one action entry may have a number in place
// of a list.
func readProfile(path, text string) ([][]float64, error) {
	var file any
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		position := source.Position{File: path}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			err = syntax.Err
			before := text[:syntax.ByteOffset]
			start := strings.LastIndex(before, "\n") + 1
			position.Line, position.Column = strings.Count(before, "\n")+1, len([]rune(before[start:]))+1
			position.Text, _, _ = strings.Cut(text[start:], "\n")
		}
		return nil, position.Errorf("cannot read the profile as JSON: %w", err)
	}
	if object, ok := file.(map[string]any); ok {
		file = object["profile"]
	}
	players, ok := file.([]any)
	if !ok {
		return nil, source.Position{File: path}.Errorf(`there is no profile; write {"profile": [[0.5], [0.25]]}, with a list of numbers for each player`)
	}
	profile := make([][]float64, len(players))
	for player, action := range players {
		entries, isList := action.([]any)
		if !isList {
			entries = []any{action}
		}
		for k, entry := range entries {
			x, isNumber := entry.(float64)
			if !isNumber {
				written, _ := json.Marshal(entry, jsonopt.Exact) // entry was decoded from JSON, so this cannot fail
				return nil, source.Position{File: path}.Errorf("profile[%d][%d] is %.40s, and must be a number", player, k, written)
			}
			profile[player] = append(profile[player], x)
		}
	}
	return profile, nil
}

// HasSharedConstraints reports whether g has constraints that couple its players, and so has prices.
func HasSharedConstraints(g game.Game) bool {
	formulas, ok := g.(*formula.Game)
	return ok && formulas.HasSharedConstraints()
}
