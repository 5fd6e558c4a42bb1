// Package lazyregexp compiles regular expressions on first use, so that they add nothing to a program's start.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that returns the compiled expression, and panics if it is invalid.
func New(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
