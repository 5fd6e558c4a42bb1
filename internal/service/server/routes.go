package server

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/output/report"
	"example.com/settle.git/internal/service/agents"
)

// A route's handler returns an error only before it has written a response.
type route struct {
	pattern, name string
	handle        func(http.ResponseWriter, *http.Request) error
}

func (s *Server) listRoutes() []route {
	return []route{
		{"PUT /v1/agents/{agent}", "create", s.handleCreate},
		{"GET /v1/agents/{agent}", "show", s.handleGetAgent},
		{"DELETE /v1/agents/{agent}", "delete", s.handleDelete},
		{"GET /v1/agents", "list", s.handleList},
		{"POST /v1/agents/{agent}/decisions", "decide", s.handleDecide},
		{"PUT /v1/agents/{agent}/decisions/{id}/feedback", "feedback", s.handleFeedback},
		{"POST /v1/batch/agents", "batch_create", newBatchHandler(s.agents.CreateAgents)},
		{"POST /v1/batch/decisions", "batch_decide", newBatchHandler(s.decideAndCount)},
		{"POST /v1/batch/feedback", "batch_feedback", newBatchHandler(s.learnAndCount)},
		{"GET /v1/backup", "backup", s.handleBackup},
		{"GET /{$}", "status", s.handleStatus},
		{"GET /metrics", "metrics", s.handleMetrics},
		{"GET /openapi.json", "openapi", handleOpenAPI},
		{"GET /healthz", "health", handleHealth},
	}
}

func (s *Server) newHandler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range s.listRoutes() {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			defer s.meters.observeDuration(route.name, time.Now())
			if err := route.handle(w, r); err != nil {
				s.writeError(w, err)
			}
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if allowed := strings.Join(listAllowedMethods(mux, r), ", "); allowed != "" {
			w.Header().Set("Allow", allowed)
			s.writeError(w, fmt.Errorf("%w; use %s", errMethod, allowed))
			return
		}
		s.writeError(w, fmt.Errorf("%w call %s; GET /openapi.json lists them", agents.ErrNotFound, source.QuoteTruncated(r.Method+" "+r.URL.Path)))
	})
	return s.requireToken(mux)
}

// listAllowedMethods returns the methods with which the request's path has a route.
func listAllowedMethods(mux *http.ServeMux, r *http.Request) []string {
	methods := []string{http.MethodDelete, http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut}
	return slices.DeleteFunc(methods, func(method string) bool {
		_, pattern := mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL})
		return pattern == "/"
	})
}

func (s *Server) handleCreate(w http.ResponseWriter, r *http.Request) error {
	var c agents.CreateRequest
	if err := readBody(w, r, &c); err != nil {
		return err
	}
	if err := bindPathValue(r, "agent", &c.Agent); err != nil {
		return err
	}
	created := s.agents.CreateAgents(c)[0]
	if created.Err == nil && created.Reply.IsNew {
		writeJSON(w, http.StatusCreated, created.Reply)
		return nil
	}
	return writeResult(w, created)
}

func (s *Server) handleGetAgent(w http.ResponseWriter, r *http.Request) error {
	return writeResult(w, s.agents.GetAgents(r.PathValue("agent"))[0])
}

func (s *Server) handleDelete(w http.ResponseWriter, r *http.Request) error {
	err := s.agents.DeleteAgent(r.PathValue("agent"))
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (s *Server) getAgentPage(r *http.Request) (agents.Page, error) {
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), "100"))
	if err != nil || limit < 1 || limit > maxBatchSize {
		return agents.Page{}, game.NewInputError("limit", "must be an integer from 1 to %d", maxBatchSize)
	}
	return s.agents.ListAgents(r.URL.Query().Get("after"), limit)
}

func (s *Server) handleList(w http.ResponseWriter, r *http.Request) error {
	page, err := s.getAgentPage(r)
	return writeResult(w, agents.Result[agents.Page]{Reply: page, Err: err})
}

func (s *Server) handleDecide(w http.ResponseWriter, r *http.Request) error {
	var q agents.DecisionRequest
	if err := cmp.Or(readBody(w, r, &q), bindPathValue(r, "agent", &q.Agent)); err != nil {
		return err
	}
	return writeResult(w, s.decideAndCount(q)[0])
}

func (s *Server) handleFeedback(w http.ResponseWriter, r *http.Request) error {
	var f agents.Feedback
	if err := cmp.Or(readBody(w, r, &f), bindPathValue(r, "agent", &f.Agent), bindPathValue(r, "id", &f.ID)); err != nil {
		return err
	}
	return writeResult(w, s.learnAndCount(f)[0])
}

// bindPathValue sets field to the path parameter key. The body may repeat the value, as in a batch, but not
// contradict it.
func bindPathValue(r *http.Request, key string, field *string) error {
	if *field != "" && *field != r.PathValue(key) {
		return game.NewInputError(key, "differs from the one in the path")
	}
	*field = r.PathValue(key)
	return nil
}

func (s *Server) handleBackup(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/gzip")
	w.Header().Set("Content-Disposition", `attachment; filename="settle.backup"`)
	_ = s.store.Snapshot().WriteBackup(w) // it fails only if the client has disconnected
	return nil
}

func (s *Server) handleStatus(w http.ResponseWriter, r *http.Request) (err error) {
	status := report.ServiceStatus{Version: s.options.Version, Seconds: time.Since(s.startTime).Seconds(), Failure: s.store.LastCommitError(), Limits: s.options.Limits}
	status.Totals = s.agents.Totals()
	if status.Page, err = s.getAgentPage(r); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_ = report.WriteStatusPage(w, status) // it fails only if the client has disconnected
	return nil
}

//go:embed openapi.yaml
var openAPI []byte

func handleOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	var document any
	if err := yaml.Load(openAPI, &document); err != nil {
		return fmt.Errorf("openapi.yaml: %w", err)
	}
	writeJSON(w, http.StatusOK, document)
	return nil
}

func handleHealth(w http.ResponseWriter, _ *http.Request) error {
	_, _ = io.WriteString(w, "ok\n") // it fails only if the client has disconnected
	return nil
}
