package server

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/settle.git/internal/service/agents"
	"example.com/settle.git/internal/testutil/servertest"
)

func newTestOptions(t *testing.T) Options {
	limits := agents.Limits{MaxAgents: 3, MaxOpenDecisions: 100, MaxStoreBytes: 1 << 20, Timeout: time.Hour}
	return Options{DataDirectory: t.TempDir(), Address: "127.0.0.1:0", Token: servertest.Token, Limits: limits, Log: io.Discard}
}

func startServer(t *testing.T, o Options) (c servertest.Client, stop func()) {
	t.Helper()
	s, err := Open(o)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- s.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		if cancel(); <-served != nil {
			t.Error("the server did not stop cleanly")
		}
	})
	t.Cleanup(stop)
	return servertest.NewClient(s.URL), stop
}

// expectReply checks a call's status, of which 200 stands for any 2xx, and a part of its reply.
func expectReply(t *testing.T, c servertest.Client, call, body string, status int, part string) []byte {
	t.Helper()
	var reply []byte
	method, path, _ := strings.Cut(call, " ")
	actual, err := http.StatusOK, c.Call(method, path, body, &reply)
	if statusErr, ok := errors.AsType[*servertest.StatusError](err); ok {
		actual, reply, err = statusErr.Status, []byte(statusErr.Body), nil
	}
	if err != nil || actual != status || !strings.Contains(string(reply), part) {
		t.Errorf("%s %.80s gives %d %.300s %v, expected %d with %s", call, body, actual, reply, err, status, part)
	}
	return reply
}

func requestDecision(t *testing.T, c servertest.Client) (feedbackCall string) {
	var d agents.Decision
	if err := c.Call("POST", "/v1/agents/a/decisions", "", &d); err != nil {
		t.Fatal(err)
	}
	return "PUT /v1/agents/a/decisions/" + d.ID + "/feedback"
}

func TestRoutesReturnExpectedReplies(t *testing.T) {
	c, _ := startServer(t, newTestOptions(t))
	expectReply(t, c, "PUT /v1/agents/a", `{"choices": ["<b>", "c"], "learner": "fixed", "start": [0, 1]}`, 200, `"strategy":[0,1]`)
	feedback := requestDecision(t, c)
	for _, step := range []struct {
		call, body string
		status     int
		part       string
	}{
		{"POST /v1/agents/a/decisions", "\ufeff{}\r\n", 200, `"action":[1],"choice":"c"`},
		{feedback, `{"rewrad": 1}`, 400, `did you mean \"reward\"`},
		{feedback, `{"reward": "1"}`, 400, "reward: must be a finite number"},
		{feedback, `{"reward": NaN}`, 400, "not JSON"},
		{feedback, `{"reward": 1} {"reward": 2}`, 400, "trailing data"},
		{feedback, `{"reward": 1, "agent": "b"}`, 400, "differs"},
		{feedback, `{"cost": 1, "others": [[1], [2]]}`, 200, "applied"},
		{feedback, `{"cost": 1}`, 200, "repeated"},
		{"PUT /v1/agents/a/decisions/1/feedback", `{"cost": 1}`, 404, "has made no decision"},
		{"GET /v1/agents/a", "", 200, `"decisions":2,"feedbacks":1,"lost":0,"open":1`},
		{"PUT /v1/agents/a", `{"choices": ["b"], "seed": 3.0}`, 409, "other settings"},
		{"PUT /v1/agents/a", `{"choices": ["b"], "seed": 3.5}`, 400, "seed: must be a non-negative integer"},
		{"PUT /v1/agents/a", `{"choices": ["b"], "Seed": 3}`, 400, `unknown key \"Seed\"; did you mean \"seed\"`},
		{"PUT /v1/agents/a", `{"choices": ["b"], "seed": 3, "seed": 4}`, 400, "seed: duplicate"},
		{"PUT /v1/agents/a", `{"choices": ["b"], "timeout" :  [1]}`, 400, "timeout: must be a finite number (found: [1])"},
		{"PUT /v1/agents/a", `{"choices": ["b"], "seed" :  -1}`, 400, "seed: must be a non-negative integer (found: -1)"},
		{"PUT /v1/agents/a", `7`, 400, "the body: must be an object (found: 7)"},
		{"POST /v1/agents/a/decisions", `{"context": [1, [1e999]]}`, 400, "context: must be a finite number or a list of them (found: [1, [1e999]])"},
		{"POST /v1/batch/decisions", `[{"agent": "a", "agent": "a"}, {"agent": "x"}]`, 200, `duplicate object member name"},{"status":404`},
		{"POST /v1/batch/agents", `[{"agent": "c", "choices": [1]}, {"agent": "b", "choices": [1]}, {"agent": "d", "choices": [1]}]`, 200, `{"status":429`},
		{"POST /v1/batch/decisions", `[{"agnt": "a"}, {"agent": "x"}, {"agent": "b"}]`, 200, `named \"x\""},{"id":"1-`},
		{"POST /v1/batch/decisions", `[{"agent": "b"},`, 400, "not JSON"},
		{"POST /v1/batch/decisions", "[" + strings.Repeat(`{"agent": "b"},`, maxBatchSize) + "{}]", 413, "10000 entries"},
		{"POST /v1/batch/feedback", `{}`, 400, "a JSON list"},
		{"POST /v1/batch/feedback", `[]`, 200, "[]"},
		{"GET /v1/agents?after=a&limit=1", "", 200, `"next":"b"`},
		{"GET /v1/agents?limit=0", "", 400, "limit"},
		{"DELETE /v1/agents/c", "", 200, ""},
		{"GET /v1/agents/c", "", 404, "no agent"},
		{"POST /v1/agents/a", "", 405, "use DELETE, GET, HEAD, PUT"},
		{"GET /v1/batch/feedback", "", 405, "use POST"},
		{"POST /v1/agents/a/b", "", 404, "unknown call"},
		{"GET /", "", 200, "<td>fixed"},
		{"GET /metrics", "", 200, "\nsettle_decisions_total 3\n"},
		{"GET /metrics", "", 200, `settle_call_duration_seconds_bucket{call="feedback",le="+Inf"} 8`},
	} {
		expectReply(t, c, step.call, step.body, step.status, step.part)
	}
}

func TestOversizedBodyIsRejected(t *testing.T) {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(strings.Repeat(" ", maxBodyBytes+1)))
	r.ContentLength = -1
	if err := readBody(httptest.NewRecorder(), r, new(agents.DecisionRequest)); !errors.Is(err, errTooLarge) {
		t.Error(err)
	}
}

func TestEveryRouteExceptHealthRequiresToken(t *testing.T) {
	o := newTestOptions(t)
	o.Token = ""
	_, stop := startServer(t, o)
	storedToken, _ := os.ReadFile(filepath.Join(o.DataDirectory, "token"))
	if info, err := os.Stat(filepath.Join(o.DataDirectory, "token")); err != nil || len(storedToken) < 26 || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Fatalf("the token's file: %v, %v", info, err)
	}
	stop()
	c, _ := startServer(t, o)
	token := strings.TrimSpace(string(storedToken))
	for _, route := range new(Server).listRoutes() {
		method, path, _ := strings.Cut(strings.NewReplacer("{$}", "", "{", "", "}", "").Replace(route.pattern), " ")
		for credentials, isAuthorized := range map[string]bool{"": false, "Bearer": false, "Bearer " + token[1:]: false, "password": path == "/", "bearer " + token: true} {
			request, _ := http.NewRequest(method, c.URL+path, nil)
			if request.Header.Set("Authorization", credentials); credentials == "password" {
				request.SetBasicAuth("anyone", token)
			}
			response, err := c.HTTP.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			if _ = response.Body.Close(); (response.StatusCode != http.StatusUnauthorized) != (isAuthorized || path == "/healthz") {
				t.Errorf("%s with %q gives %s", route.pattern, credentials, response.Status)
			}
		}
	}
}

func TestBackupRestoresIntoAnotherServer(t *testing.T) {
	c, _ := startServer(t, newTestOptions(t))
	expectReply(t, c, "PUT /v1/agents/a", `{"actions": {"x": [0, 1]}}`, 200, "")
	before, o := requestDecision(t, c), newTestOptions(t)
	o.BackupFile = filepath.Join(t.TempDir(), "backup")
	_ = os.WriteFile(o.BackupFile, expectReply(t, c, "GET /v1/backup", "", 200, ""), 0o600)
	after := requestDecision(t, c)

	c, stop := startServer(t, o)
	expectReply(t, c, before, `{"reward": 1}`, 200, "applied")
	expectReply(t, c, after, `{"reward": 1}`, 404, "no decision")
	renumbered := requestDecision(t, c)
	if renumbered == after {
		t.Error("the restored server gave an id again")
	}
	expectReply(t, c, after, `{"reward": 1}`, 404, "backup was restored")
	expectReply(t, c, renumbered, `{"reward": 1}`, 200, "applied")
	stop()
	restarted := o
	restarted.BackupFile = ""
	c, stop = startServer(t, restarted)
	requestDecision(t, c)
	expectReply(t, c, after, `{"reward": 1}`, 404, "backup was restored")
	expectReply(t, c, before, `{"reward": 1}`, 200, "repeated")
	expectReply(t, c, renumbered, `{"reward": 1}`, 200, "repeated")
	stop()
	if _, err := Open(o); !strings.Contains(fmt.Sprint(err), "not empty") {
		t.Errorf("restoring twice gives %v", err)
	}
}

func TestWrongMethodListsAllowedMethods(t *testing.T) {
	c, _ := startServer(t, newTestOptions(t))
	response, err := c.HTTP.Post(c.URL+"/healthz", "", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if allowed := response.Header.Get("Allow"); response.StatusCode != http.StatusMethodNotAllowed || allowed != "GET, HEAD" {
		t.Errorf("status %d, with Allow: %s", response.StatusCode, allowed)
	}
}

func TestDecisionsExpireInBackground(t *testing.T) {
	c, _ := startServer(t, newTestOptions(t))
	expectReply(t, c, "PUT /v1/agents/a", `{"actions": {"x": [0, 1]}, "timeout": 0.001}`, 200, "")
	feedback := requestDecision(t, c)
	for a := (agents.Agent{}); a.Lost == 0; time.Sleep(20 * time.Millisecond) {
		if err := c.Call("GET", "/v1/agents/a", "", &a); err != nil {
			t.Fatal(err)
		}
	}
	expectReply(t, c, feedback, `{"reward": 1}`, 410, "counts as lost")
}

func TestServerAnswersOverTLS(t *testing.T) {
	tlsServer := httptest.NewTLSServer(nil) // provides a certificate, and a client that trusts it
	defer tlsServer.Close()
	o, pair := newTestOptions(t), tlsServer.TLS.Certificates[0]
	key, _ := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	o.CertificateFile, o.KeyFile = filepath.Join(t.TempDir(), "certificate"), filepath.Join(t.TempDir(), "key")
	_ = os.WriteFile(o.CertificateFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), 0o600)
	_ = os.WriteFile(o.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)
	c, _ := startServer(t, o)
	if c.HTTP = tlsServer.Client(); !strings.HasPrefix(c.URL, "https://") {
		t.Error(c.URL)
	}
	expectReply(t, c, "GET /v1/agents", "", 200, `{"agents":[]}`)
}

func TestOpenAPIHasEveryRouteAndKey(t *testing.T) {
	c, _ := startServer(t, newTestOptions(t))
	var api struct {
		Paths      map[string]map[string]any `json:"paths"`
		Components struct {
			Schemas map[string]struct {
				Properties map[string]any `json:"properties"`
			} `json:"schemas"`
		} `json:"components"`
	}
	if err := c.Call("GET", "/openapi.json", "", &api); err != nil {
		t.Fatal(err)
	}
	described, served := map[string]any{}, map[string]any{}
	for path, methods := range api.Paths {
		for method, operation := range methods {
			if method != "parameters" {
				described[strings.ToUpper(method)+" "+path] = operation.(map[string]any)["operationId"]
			}
		}
	}
	for _, route := range new(Server).listRoutes() {
		served[strings.TrimSuffix(route.pattern, "{$}")] = route.name
	}
	if !maps.Equal(described, served) {
		t.Errorf("described %v, served %v", described, served)
	}
	for schema, body := range map[string]any{
		"Creation": agents.CreateRequest{}, "Agent": agents.Agent{}, "Page": agents.Page{}, "Question": agents.DecisionRequest{},
		"Decision": agents.Decision{}, "Feedback": agents.Feedback{}, "Receipt": agents.FeedbackReply{}, "Problem": errorReply{},
	} {
		actual := slices.Sorted(maps.Keys(api.Components.Schemas[schema].Properties))
		if expectedValue := slices.Sorted(slices.Values(listJSONKeys(reflect.TypeOf(body)))); !slices.Equal(actual, expectedValue) {
			t.Errorf("schema %s has the keys %v, expected %v", schema, actual, expectedValue)
		}
	}
}
