//go:build !unix

package external

import "io"

func newPollingReader(l connection) io.Reader { return l }
