// Package servertest starts `settle serve` and calls it, for tests and benchmarks.
package servertest

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"time"

	"example.com/settle.git/internal/base/jsonopt"
)

// Token is the bearer token of every server that [Start] starts.
const Token = "token-for-tests"

// Client calls one server.
type Client struct {
	URL  string
	HTTP *http.Client
}

// NewClient returns a client that keeps its connections, and uses no proxy.
func NewClient(url string) Client {
	return Client{url, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}, Timeout: time.Minute}}
}

// Start adds a free loopback port to a `settle serve` command, and returns once that listens.
func Start(serve *exec.Cmd) (Client, error) {
	var stderr bytes.Buffer
	serve.Args = append(serve.Args, "--json", "--listen", "127.0.0.1:0")
	serve.Env, serve.Stderr = append(serve.Environ(), "SETTLE_TOKEN="+Token), &stderr
	output, err := serve.StdoutPipe()
	if err == nil {
		err = serve.Start()
	}
	if err != nil {
		return Client{}, err
	}
	var listening struct {
		URL string `json:"url"`
	}
	if json.UnmarshalDecode(jsontext.NewDecoder(output), &listening) != nil {
		return Client{}, errors.Join(serve.Wait(), fmt.Errorf("the server did not start: %s", &stderr))
	}
	return NewClient(listening.URL), nil
}

// StatusError is a reply that is not 2xx.
type StatusError struct {
	Status int
	Body   string
}

func (e *StatusError) Error() string { return fmt.Sprint(e.Status, " ", e.Body) }

// Call sends body verbatim if it is a string, and otherwise as JSON. It stores the raw response if reply is a
// *[]byte, and otherwise decodes the response into reply.
func (c Client) Call(method, path string, body, reply any) (err error) {
	var text []byte
	if rawBody, ok := body.(string); ok {
		text = []byte(rawBody)
	} else if text, err = json.Marshal(body, jsonopt.Exact); err != nil {
		return err
	}
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+Token)
	response, err := c.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch text, err = io.ReadAll(response.Body); {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return &StatusError{response.StatusCode, string(text)}
	case reply == nil:
		return nil
	}
	if raw, ok := reply.(*[]byte); ok {
		*raw = text
		return nil
	}
	return json.Unmarshal(text, reply)
}
