package hubtest

import (
	"bytes"
	_ "embed"
	"os"
	"os/exec"
	"strings"
	"testing"
)

//go:embed official.py
var officialScript string

// Python returns the interpreter that has huggingface_hub, or skips the test.
func Python(t testing.TB) string {
	t.Helper()
	python := os.Getenv("ALMANAC_TEST_PYTHON")
	if python == "" {
		t.Skip("set ALMANAC_TEST_PYTHON to a Python with huggingface_hub to test against the official client")
	}
	return python
}

// SnapshotDownload fetches a repository's head with the official client and
// returns the folder, whose files are symbolic links. It skips the test as Python does.
func (h *Hub) SnapshotDownload(repo string) string {
	h.t.Helper()
	return h.official("download", repo)
}

// OfficialUpload creates a repository if need be and commits a folder to it with
// the official client. It returns the head, and skips the test as Python does.
func (h *Hub) OfficialUpload(repo, dir string) string {
	h.t.Helper()
	return h.official("upload", repo, dir)
}

func (h *Hub) official(arguments ...string) string {
	h.t.Helper()
	command := exec.CommandContext(h.t.Context(), Python(h.t), append([]string{"-I", "-c", officialScript}, arguments...)...)
	// Nothing is inherited, so neither a real token nor a proxy can take part.
	home := h.t.TempDir()
	command.Env = append(h.Env(), "HOME="+home, "HF_HOME="+home,
		"HF_HUB_DISABLE_XET=1", "HF_HUB_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_PROGRESS_BARS=1")
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		h.t.Fatalf("the official client failed to %s: %v\n%s", strings.Join(arguments, " "), err, &complaints)
	}
	return strings.TrimSpace(string(output))
}
