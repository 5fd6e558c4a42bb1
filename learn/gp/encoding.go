package gp

import (
	"encoding/json/v2"
	"math"

	"github.com/fxamacker/cbor/v2"

	"example.com/settle.git/internal/base/jsonopt"
)

// MarshalJSON implements [json.Marshaler].
func (m *Model) MarshalJSON() ([]byte, error) { return json.Marshal(&m.state, jsonopt.Exact) }

// UnmarshalJSON implements [json.Unmarshaler], for what MarshalJSON wrote.
func (m *Model) UnmarshalJSON(data []byte) error {
	m.state = state{}
	return json.Unmarshal(data, &m.state)
}

// MarshalCBOR implements [cbor.Marshaler], for checkpoints.
func (m *Model) MarshalCBOR() ([]byte, error) { return cbor.Marshal(&m.state) }

// UnmarshalCBOR implements [cbor.Unmarshaler], for what MarshalCBOR wrote.
func (m *Model) UnmarshalCBOR(data []byte) error {
	mode, err := cbor.DecOptions{MaxArrayElements: math.MaxInt32}.DecMode()
	if err != nil {
		return err
	}
	m.state = state{}
	return mode.Unmarshal(data, &m.state)
}
