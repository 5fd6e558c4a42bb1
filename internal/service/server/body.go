package server

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/service/agents"
	"example.com/settle.git/internal/service/store"
	"example.com/settle.git/live"
)

// Limits of a request.
const (
	maxBodyBytes = 8 << 20
	maxBatchSize = 10_000
)

var (
	errNoToken  = errors.New("the call needs the header 'Authorization: Bearer TOKEN', with the server's token")
	errMethod   = errors.New("the path does not take this method")
	errTooLarge = fmt.Errorf("a body is limited to %d MB, and a batch to %d entries", maxBodyBytes>>20, maxBatchSize)
)

// decodeBody calls decode with a decoder of the request body, and rejects trailing data.
func decodeBody(w http.ResponseWriter, r *http.Request, decode func(*jsontext.Decoder) error) error {
	if r.ContentLength > maxBodyBytes {
		return errTooLarge
	}
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	} else if err != nil {
		return game.NewInputError("", "cannot read the body: %w", err)
	}
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))); len(text) == 0 {
		text = []byte("{}")
	}
	// Duplicate names and invalid UTF-8 are left to [decodeValue], so that they fail one entry of a batch alone.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err := decode(decoder); err != nil {
		return err
	}
	if end := decoder.InputOffset(); end < int64(len(text)) {
		return game.NewInputError("", "the body has trailing data after its JSON, at byte %d", end)
	}
	return nil
}

func readBody(w http.ResponseWriter, r *http.Request, target any) error {
	return decodeBody(w, r, func(d *jsontext.Decoder) error { return decodeValue(d, target) })
}

// decodeValue consumes the next value and unmarshals it. Its errors use no Go terms.
func decodeValue(decoder *jsontext.Decoder, target any) error {
	value, err := decoder.ReadValue()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return game.NewInputError("", "%w: %w, at byte %d", errNotJSON, syntax.Err, syntax.ByteOffset)
	} else if err != nil {
		return game.NewInputError("", "%w: %w", errNotJSON, err)
	}
	err = json.Unmarshal(value, target, json.RejectUnknownMembers(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return game.NewInputError(formatJSONPointer(syntax.JSONPointer), "%w", syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	if key := semantic.JSONPointer.LastToken(); errors.Is(err, json.ErrUnknownName) {
		return game.NewInputError("", "unknown key %s%s", source.QuoteTruncated(key), source.FormatSuggestion(key, listJSONKeys(reflect.TypeOf(target).Elem())))
	}
	expected := map[reflect.Kind]string{
		reflect.Struct: "an object", reflect.String: "a string", reflect.Bool: "true or false", reflect.Float64: "a finite number",
		reflect.Slice: "a finite number or a list of them", reflect.Uint64: "a non-negative integer",
	}[semantic.GoType.Kind()]
	found, _ := jsontext.NewDecoder(bytes.NewBuffer(value[semantic.ByteOffset:])).ReadValue() // the offset is that of a valid value
	return game.NewInputError(formatJSONPointer(semantic.JSONPointer), "must be %s (found: %.40s)", expected, found)
}

// formatJSONPointer returns the path of a value in a body, with dots between its keys.
func formatJSONPointer(pointer jsontext.Pointer) string {
	return cmp.Or(strings.Join(slices.Collect(pointer.Tokens()), "."), "the body")
}

var errNotJSON = errors.New("the body is not JSON")

func listJSONKeys(t reflect.Type) (keys []string) {
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			keys = append(keys, key)
		}
	}
	return keys
}

// newBatchHandler returns a handler that calls apply with a JSON list of requests. An entry that cannot be decoded
// gets its own error, and does not affect the others.
func newBatchHandler[Request, Reply any](apply func(...Request) []agents.Result[Reply]) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		var requests []Request
		replies := []any{} // nil for each entry that awaits its result
		err := decodeBody(w, r, func(d *jsontext.Decoder) error {
			if first, _ := d.ReadToken(); first.Kind() != jsontext.KindBeginArray {
				return game.NewInputError("", "a batch is a JSON list")
			}
			for d.PeekKind() != jsontext.KindEndArray {
				if len(replies) == maxBatchSize {
					return errTooLarge
				}
				var request Request
				switch err := decodeValue(d, &request); {
				case errors.Is(err, errNotJSON):
					return err
				case err != nil:
					replies = append(replies, newErrorReply(err))
				default:
					requests, replies = append(requests, request), append(replies, nil)
				}
			}
			_, err := d.ReadToken()
			return err
		})
		if err != nil {
			return err
		}
		results := apply(requests...)
		for i := range replies {
			if replies[i] != nil {
				continue
			}
			if replies[i] = &results[0].Reply; results[0].Err != nil {
				replies[i] = newErrorReply(results[0].Err)
			}
			results = results[1:]
		}
		writeJSON(w, http.StatusOK, replies)
		return nil
	}
}

func writeResult[Reply any](w http.ResponseWriter, result agents.Result[Reply]) error {
	if result.Err != nil {
		return result.Err
	}
	writeJSON(w, http.StatusOK, &result.Reply)
	return nil
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// The text of a batch is streamed, since it can take several times the memory of its numbers.
	_ = json.MarshalEncode(jsontext.NewEncoder(w, jsonopt.Output), value) // it fails only if the client has disconnected
}

// An errorReply is the JSON body of an error.
type errorReply struct {
	Status int    `json:"status"`
	Error  string `json:"error"`
}

var errorStatuses = []struct {
	kind   error
	status int
}{
	{errNoToken, http.StatusUnauthorized},
	{errMethod, http.StatusMethodNotAllowed},
	{errTooLarge, http.StatusRequestEntityTooLarge},
	{agents.ErrNotFound, http.StatusNotFound},
	{agents.ErrConflict, http.StatusConflict},
	{agents.ErrExpired, http.StatusGone},
	{agents.ErrLimit, http.StatusTooManyRequests},
	{live.ErrOverflow, http.StatusBadRequest},
	{store.ErrNotWritten, http.StatusInsufficientStorage},
}

func newErrorReply(err error) errorReply {
	for _, s := range errorStatuses {
		if errors.Is(err, s.kind) {
			return errorReply{s.status, err.Error()}
		}
	}
	if _, invalid := errors.AsType[*game.InputError](err); invalid {
		return errorReply{http.StatusBadRequest, err.Error()}
	}
	return errorReply{http.StatusInternalServerError, err.Error()}
}

func (s *Server) writeError(w http.ResponseWriter, err error) {
	p := newErrorReply(err)
	s.meters.runLocked(func() { s.meters.errors[p.Status]++ })
	if p.Status == http.StatusInternalServerError {
		s.log.Print(err)
	}
	writeJSON(w, p.Status, p)
}
