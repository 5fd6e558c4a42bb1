// Package jsonopt holds the options of encoding/json/v2 that all of Settle's JSON output shares.
package jsonopt

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
)

// Exact gives equal values equal text, and distinguishes a nil slice or map from an empty one. U+2028
// and U+2029 are escaped, because YAML reads them as line breaks. A non-finite number is an error.
var Exact = json.JoinOptions(
	json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true), jsontext.EscapeForJS(true),
)

// Output is [Exact] for output that must not fail: a non-finite number is null, and invalid UTF-8, as
// in a file name, is U+FFFD.
var Output = json.JoinOptions(Exact, jsontext.AllowInvalidUTF8(true), json.WithMarshalers(json.MarshalToFunc(MarshalFloat)))

// Input reads what was written with [Output]: null decodes to NaN in a float64.
var Input = json.WithUnmarshalers(json.UnmarshalFromFunc(UnmarshalFloat))

// MarshalFloat writes x, or null if x is not finite.
func MarshalFloat(encoder *jsontext.Encoder, x float64) error {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return encoder.WriteToken(jsontext.Null)
	}
	return encoder.WriteToken(jsontext.Float(x))
}

// UnmarshalFloat reads a number into x, and null as NaN.
func UnmarshalFloat(decoder *jsontext.Decoder, x *float64) error {
	if decoder.PeekKind() == jsontext.KindNull {
		*x = math.NaN()
		return decoder.SkipValue()
	}
	return json.UnmarshalDecode(decoder, x, json.WithUnmarshalers(nil))
}
