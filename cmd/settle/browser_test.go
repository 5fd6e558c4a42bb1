package main

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A browser is a headless Chromium with one tab, driven through its debugging pipe.
type browser struct {
	t         *testing.T
	requests  *os.File
	replies   *bufio.Reader
	session   string
	callCount int
	events    []message
}

type message struct {
	ID                    int
	Method                string
	Params, Result, Error jsontext.Value
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip(err)
	}
	profile, err := os.MkdirTemp("", "chromium") //nolint:usetesting // Chromium's helpers may still write there as it is removed
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--no-first-run", "--hide-scrollbars",
		"--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync")
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	childRequests, requests, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	replies, childReplies, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	command.ExtraFiles = []*os.File{childRequests, childReplies}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	_, _, _ = childRequests.Close(), childReplies.Close(), replies.SetDeadline(time.Now().Add(5*time.Minute))
	t.Cleanup(func() { // Chromium exits when its pipe closes
		defer time.AfterFunc(10*time.Second, func() { _ = command.Process.Kill() }).Stop()
		_, _, _, _ = requests.Close(), command.Wait(), replies.Close(), os.RemoveAll(profile)
	})
	b := &browser{t: t, requests: requests, replies: bufio.NewReader(replies)}
	var tab struct{ TargetID, SessionID string }
	b.callMethod("Target.createTarget", map[string]any{"url": "about:blank"}, &tab)
	b.callMethod("Target.attachToTarget", map[string]any{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.callMethod(domain+".enable", nil, nil)
	}
	return b
}

func (b *browser) readMessage() (m message) {
	b.t.Helper()
	text, err := b.replies.ReadString(0)
	if err == nil {
		err = json.Unmarshal([]byte(strings.TrimSuffix(text, "\x00")), &m, json.MatchCaseInsensitiveNames(true))
	}
	if err != nil || m.Error != nil {
		b.t.Fatalf("chromium: %v %s", err, m.Error)
	}
	if m.Method != "" {
		b.events = append(b.events, m)
	}
	return m
}

func (b *browser) callMethod(method string, params map[string]any, result any) {
	b.t.Helper()
	b.callCount++
	request := map[string]any{"id": b.callCount, "method": method}
	if params != nil {
		request["params"] = params
	}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	text, _ := json.Marshal(request)
	if _, err := b.requests.Write(append(text, 0)); err != nil {
		b.t.Fatal(err)
	}
	reply := b.readMessage()
	for reply.ID != b.callCount {
		reply = b.readMessage()
	}
	if result != nil {
		if err := json.Unmarshal(reply.Result, result, json.MatchCaseInsensitiveNames(true)); err != nil {
			b.t.Fatal(err)
		}
	}
}

// evaluateOnPage opens the file at path in a viewport of the given width. It returns the value of script, and any
// network requests and console messages.
func (b *browser) evaluateOnPage(path string, width int, script string) (value string, unexpectedEvents []string) {
	b.t.Helper()
	b.callMethod("Emulation.setDeviceMetricsOverride", map[string]any{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.events = nil
	b.callMethod("Page.navigate", map[string]any{"url": "file://" + path}, nil)
	for i := 0; i == len(b.events) || b.events[i].Method != "Page.loadEventFired"; {
		if i == len(b.events) {
			b.readMessage()
		} else {
			i++
		}
	}
	var evaluated struct {
		Result struct{ Value, Description string }
	}
	b.callMethod("Runtime.evaluate", map[string]any{"expression": script}, &evaluated)
	for _, event := range b.events {
		var sent struct{ Request struct{ URL string } }
		_ = json.Unmarshal(event.Params, &sent, json.MatchCaseInsensitiveNames(true))
		switch url := sent.Request.URL; event.Method {
		case "Network.requestWillBeSent":
			if url != "file://"+path && !strings.HasPrefix(url, "data:") {
				unexpectedEvents = append(unexpectedEvents, "a request for "+url)
			}
		case "Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown":
			unexpectedEvents = append(unexpectedEvents, string(event.Params))
		}
	}
	return evaluated.Result.Value + evaluated.Result.Description, unexpectedEvents
}
