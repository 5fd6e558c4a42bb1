package server

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"example.com/settle.git/internal/base/atomicfile"
	"example.com/settle.git/internal/input/source"
)

// loadOrCreateToken reads the token at path, and generates one if the file is missing or empty.
func loadOrCreateToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if token := strings.TrimSpace(source.DecodeText(text)); token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token := rand.Text()
	// The store's file lock excludes concurrent writers.
	return token, atomicfile.WriteBytes(path, atomicfile.Options{Mode: 0o600, IsDurable: true, HasFixedName: true}, []byte(token+"\n"))
}

// requireToken passes only authenticated requests to next. Basic authentication is accepted only for the status
// page, because a browser then sends the credentials automatically.
func (s *Server) requireToken(next http.Handler) http.Handler {
	expectedValue := []byte(s.options.Token)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		challenge := `Bearer realm="settle"`
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			if token = ""; r.URL.Path == "/" {
				_, token, _ = r.BasicAuth()
				challenge = `Basic realm="settle"`
			}
		}
		if r.URL.Path != "/healthz" && subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), expectedValue) != 1 {
			w.Header().Set("WWW-Authenticate", challenge)
			s.writeError(w, errNoToken)
			return
		}
		next.ServeHTTP(w, r)
	})
}
