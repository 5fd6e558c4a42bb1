package agents

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"math"
)

// Numbers decodes a number or a list, and flattens nested lists such as a profile of actions.
type Numbers []float64

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Numbers) UnmarshalJSON(text []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	if decoder.PeekKind() == jsontext.KindNull {
		return nil
	}
	for *n = (Numbers{}); ; {
		token, err := decoder.ReadToken()
		switch kind := token.Kind(); {
		case errors.Is(err, io.EOF):
			return nil
		case kind == jsontext.KindNumber:
			x, err := token.Float()
			if err != nil {
				return err
			}
			*n = append(*n, x)
		case kind != jsontext.KindBeginArray && kind != jsontext.KindEndArray:
			return errors.New("expected a number or a list of numbers")
		}
	}
}

// Unsigned is a non-negative integer, which may also be written as 3.0 or 1e3.
type Unsigned uint64

// UnmarshalJSON implements [json.Unmarshaler].
func (u *Unsigned) UnmarshalJSON(text []byte) error {
	var x float64
	switch {
	case json.Unmarshal(text, (*uint64)(u)) == nil:
	case json.Unmarshal(text, &x) == nil && x >= 0 && x <= 1<<53 && x == math.Floor(x):
		*u = Unsigned(x)
	default:
		return errors.New("expected a non-negative integer")
	}
	return nil
}
