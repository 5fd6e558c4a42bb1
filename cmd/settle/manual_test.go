package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var (
	codeBlock         = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")
	fileName          = regexp.MustCompile(`\A# (\S+\.\w+)\n`)
	runnableBlock     = regexp.MustCompile(`\A(settle|echo) `)
	publicDataCommand = regexp.MustCompile(`(?m)^.*\w(_net\.tntp|\.m)\b(.*\\\n)*.*$`)
	link              = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading           = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

func readManualPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Clean(path)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return texts
}

// TestManualCommandsRun takes each page in a directory with the example programs. A block that starts
// with "# NAME", or has NAME after its language, is saved under that name. An sh block of settle commands
// is run, and must print what its "# prints:" lines say. Lines on public data are left out, and commands
// that need a user's own files, a cluster or many seconds stand in console blocks.
func TestManualCommandsRun(t *testing.T) {
	for _, program := range []string{"bash", "python3"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	for path, text := range readManualPages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			directory := t.TempDir()
			if err := os.CopyFS(directory, os.DirFS("../../examples/programs")); err != nil {
				t.Fatal(err)
			}
			for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
				language, name, content := block[1], block[2], block[3]
				if named := fileName.FindStringSubmatch(content); named != nil {
					name = named[1]
				}
				if name != "" {
					if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600); err != nil {
						t.Fatal(err)
					}
				} else if language == "sh" && runnableBlock.MatchString(content) && !strings.Contains(content, "settle serve") {
					runShellBlock(t, directory, publicDataCommand.ReplaceAllString(content, ""))
				}
			}
		})
	}
}

func runShellBlock(t *testing.T, directory, script string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", script)
	command.Dir, command.Env = directory, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	command.WaitDelay = time.Second
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Errorf("%s%v\n%s", script, err, printed[max(len(printed)-600, 0):])
		return
	}
	for line := range strings.Lines(script) {
		if expected, hasExpectation := strings.CutPrefix(strings.TrimSpace(line), "# prints: "); hasExpectation && !bytes.Contains(printed, []byte(expected)) {
			t.Errorf("%sdoes not print %q, but\n%s", script, expected, printed)
		}
	}
}

func TestManualLinksResolve(t *testing.T) {
	texts, notInAnchors := readManualPages(t), regexp.MustCompile(`[^\pL\pN _-]`)
	for path, text := range texts {
		for _, each := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target, found := path, each[2] == ""
			if each[1] != "" {
				target = filepath.Join(filepath.Dir(path), each[1])
			}
			for _, h := range heading.FindAllStringSubmatch(texts[target], -1) {
				found = found || strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == each[2]
			}
			if _, err := os.Stat(target); err != nil || !found {
				t.Errorf("%s: %s does not resolve", filepath.Base(path), each[0][1:])
			}
		}
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(texts[filepath.Clean("../../README.md")], "docs/"+name) {
			t.Errorf("the README does not list %s", name)
		}
	}
}
