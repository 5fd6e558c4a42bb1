package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func FuzzReadRequest(f *testing.F) {
	f.Add("0 3 5\na\nbsolve")
	f.Add("1 99999999999999 1\nx")
	f.Add("-1\n")
	f.Fuzz(func(t *testing.T, text string) {
		fields, err := readRequest(bufio.NewReader(strings.NewReader(text)))
		if err != nil {
			return
		}
		var header string
		for _, field := range fields {
			header += fmt.Sprint(len(field), " ")
		}
		again, err := readRequest(bufio.NewReader(strings.NewReader(header + "\n" + strings.Join(fields, ""))))
		if err != nil || !slices.Equal(again, fields) {
			t.Errorf("the fields %q were read back as %q, with the error %v", fields, again, err)
		}
	})
}
