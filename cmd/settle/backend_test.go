package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/examples"
	"example.com/settle.git/internal/kernel/jit"
)

// listOtherBackEnds returns the start of a command for each back end but the default. SETTLE_ARM64 names a binary
// for QEMU.
func listOtherBackEnds() map[string][]string {
	backEnds := map[string][]string{"the interpreter": {"env", "SETTLE_JIT=off", "SIMD_DISABLE=all", "settle"}}
	if jit.Best.Name == "AVX-512" {
		backEnds["AVX2"] = []string{"env", "GODEBUG=cpu.avx512f=off", "settle"}
	}
	if path := os.Getenv("SETTLE_ARM64"); path != "" {
		backEnds["arm64"] = []string{"qemu-aarch64", path}
	}
	return backEnds
}

// computeProfiles returns the file of every replicate's final profile.
func computeProfiles(t *testing.T, command, args []string) []byte {
	t.Helper()
	directory := filepath.Join(t.TempDir(), "results")
	args = slices.Concat(command[1:], args, []string{"--threads", "1", "--out", directory})
	output, _ := exec.CommandContext(t.Context(), command[0], args...).CombinedOutput() // a short run may miss its gap
	profiles, err := os.ReadFile(filepath.Join(directory, "profiles.npy"))
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", command[0], args, err, output)
	}
	return profiles
}

func TestProfilesAreTheSameOnEveryBackEnd(t *testing.T) {
	const imperfectFeedback = " --loss 0.3 --delay 2 --noise 0.1"
	commands := []string{
		"shapley --learner swap-regret --feedback payoff" + imperfectFeedback,
		"charging --learner mirror-descent --set start=random --replicates 3",
		"cournot --set feedback.delay.law=poisson --set feedback.delay.mean=3 --set feedback.delay.limit=4",
	}
	otherFamilyPattern := regexp.MustCompile(`\btype: (driving|dynamic|extensive|lq|market|markov|rebalancing|routing)\b`)
	for _, example := range examples.List() {
		if !otherFamilyPattern.MatchString(example.Text) {
			commands = append(commands, example.Name+" --replicates 2", example.Name+" --replicates 1 --set learner={} --feedback payoff"+imperfectFeedback)
		}
	}
	for _, command := range commands {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields("run --rounds 100 " + command)
			expected := computeProfiles(t, []string{"settle"}, args)
			for name, backEnd := range listOtherBackEnds() {
				if !bytes.Equal(computeProfiles(t, backEnd, args), expected) {
					t.Errorf("the profiles differ between %s and %s", name, jit.Best.Name)
				}
			}
		})
	}
}
