package external

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/tape"
)

// A requestBuilder serialises requests as JSON lines, directly from the tape's arrays. Its last object is
// unclosed.
type requestBuilder []byte

func (r *requestBuilder) openObject(id int, kind string, replicate, round int) *requestBuilder {
	if len(*r) > 0 {
		r.closeObject()
	}
	*r = strconv.AppendInt(append(*r, `{"id": `...), int64(id), 10)
	*r = append(append(append(*r, `, "type": "`...), kind...), '"')
	return r.addIntegerField("replicate", replicate).addIntegerField("round", round)
}

func (r *requestBuilder) closeObject() []byte { return *r.addRaw("}\n") }

func (r *requestBuilder) addRaw(text string) *requestBuilder {
	*r = append(*r, text...)
	return r
}

func (r *requestBuilder) addKey(key string) *requestBuilder {
	return r.addRaw(`, "`).addRaw(key).addRaw(`": `)
}

func (r *requestBuilder) addIntegerField(key string, n int) *requestBuilder {
	*r = strconv.AppendInt(*r.addKey(key), int64(n), 10)
	return r
}

func (r *requestBuilder) addNumber(x float64) *requestBuilder {
	switch {
	case !tape.IsFinite(x):
		r.addRaw("null")
	case x == float64(int32(x)): // an index must have no exponent
		*r = strconv.AppendInt(*r, int64(x), 10)
	default:
		*r = strconv.AppendFloat(*r, x, 'g', -1, 64)
	}
	return r
}

func (r *requestBuilder) addList(length int, add func(i int)) {
	r.addRaw("[")
	for i := range length {
		if i > 0 {
			r.addRaw(", ")
		}
		add(i)
	}
	r.addRaw("]")
}

func (r *requestBuilder) addNumbers(xs []float64) {
	r.addList(len(xs), func(i int) { r.addNumber(xs[i]) })
}

// addRow adds the components of player in lane as a list.
func (r *requestBuilder) addRow(a tape.Array, player, lane int) {
	r.addList(a.Size, func(k int) { r.addNumber(a.At(player, k, lane)) })
}

// addJSON marshals value, which must consist of strings so that marshalling cannot fail.
func (r *requestBuilder) addJSON(value any) *requestBuilder {
	text, err := json.Marshal(value, jsonopt.Output)
	if err != nil {
		panic(err)
	}
	return r.addRaw(string(text))
}

// A reply is the union of all reply types. Rewards, Gradients and State are nil if they are null, and empty if
// they are missing.
type reply struct {
	ID        int          `json:"id"`
	Rewards   []*float64   `json:"rewards"`
	Gradients [][]*float64 `json:"gradients"`
	Context   []*float64   `json:"context"`
	States    []*float64   `json:"states"`
	State     []*float64   `json:"state"`
	Done      bool         `json:"done"`
	Truncated bool         `json:"truncated"`
	Action    []*float64   `json:"action"`
	Choice    *int         `json:"choice"`
	Strategy  []*float64   `json:"strategy"`
}

func (r *reply) parse(line []byte) error {
	*r = reply{Rewards: resetSlice(r.Rewards), Gradients: resetSlice(r.Gradients), State: resetSlice(r.State)}
	// An entry takes a slice header or a pointer with its number, in a list that grows by copying.
	const bytesPerEntry = 80
	if err := memory.CheckAvailable(float64(len(line) + bytesPerEntry*bytes.Count(line, []byte(",")))); err != nil {
		return game.NewInputError("", "reading it %w", err)
	}
	err := json.Unmarshal(line, r)
	typeErr, isTypeError := errors.AsType[*json.SemanticError](err)
	syntax, isMalformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case line[0] != '{':
		return errors.New("it is not a JSON object; print anything else to standard error")
	case isTypeError:
		key := slices.Collect(typeErr.JSONPointer.Tokens())[0]
		return fmt.Errorf("%q cannot hold that %s", key, cmp.Or(kindNames[typeErr.JSONKind], typeErr.JSONKind.String()))
	case isMalformed && (bytes.Contains(line, []byte("NaN")) || bytes.Contains(line, []byte("Infinity"))):
		return errors.New("its numbers must be finite; null is lost feedback")
	case isMalformed:
		return fmt.Errorf("it is not JSON: %w, at byte %d", syntax.Err, syntax.ByteOffset)
	case err != nil:
		return err
	case r.ID < 1:
		return errors.New(`it needs the "id" of its request`)
	}
	return nil
}

// kindNames has the kinds of value for which [jsontext.Kind.String] is not a noun.
var kindNames = map[jsontext.Kind]string{
	jsontext.KindBeginArray: "array", jsontext.KindBeginObject: "object", jsontext.KindTrue: "boolean", jsontext.KindFalse: "boolean",
}

func resetSlice[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list[:0]
}

// checkLength returns an error unless the list at key has expected entries, one for each itemName.
func checkLength[T any](key string, list []T, expected int, itemName string) error {
	if len(list) != expected {
		return fmt.Errorf("%q needs a list of %d, one for each %s, and has %d", key, expected, itemName, len(list))
	}
	return nil
}

// storeVector validates vector, and copies it to the components of player in lane.
func storeVector(key string, vector []*float64, to tape.Array, player, lane int) error {
	if err := checkLength(key, vector, to.Size, "component"); err != nil {
		return err
	}
	for k, x := range vector {
		if x == nil {
			return fmt.Errorf("%q has null among the numbers of a vector", key)
		}
		to.Data[to.DataIndex(player, k, lane)] = *x
	}
	return nil
}

// A replyError is an error in one line of the program's output.
type replyError struct {
	error
	line string
}

func truncateLine(line []byte) string {
	const maxBytes = 300
	if len(line) > maxBytes {
		return strings.ToValidUTF8(string(line[:maxBytes]), "") + "…"
	}
	return strings.ToValidUTF8(string(line), "\uFFFD")
}
