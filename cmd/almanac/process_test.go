package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"almanac/internal/synth"
	"almanac/internal/testkit"
)

// desk is a folder in which a test runs almanac as a process of its own.
type desk struct {
	*testing.T
	dir string
	env []string
}

func newDesk(t *testing.T) *desk {
	dir := t.TempDir()
	// Nothing may fall back to a real address, or to the user's own token.
	return &desk{T: t, dir: dir, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + t.TempDir(), "HF_ENDPOINT=http://127.0.0.1:1", "ALMANAC_SITE=http://127.0.0.1:1",
	}}
}

func (d *desk) command(name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(d.Context(), name, args...)
	command.Dir, command.Env = d.dir, d.env
	return command
}

// must runs a command that has to succeed, and gives its standard output.
func (d *desk) must(name string, args ...string) string {
	d.Helper()
	var stderr bytes.Buffer
	command := d.command(name, args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		d.Fatalf("%s %s: %v\n%s%s", name, strings.Join(args, " "), err, stdout, &stderr)
	}
	return string(stdout)
}

// generate writes an archive, and gives the arguments that load so many of its days.
func generate(t *testing.T, days, perDay int) func(days int) []string {
	dir, archive := t.TempDir(), synth.Archive{Seed: 5, Start: testStart, Days: days, PerDay: perDay}
	testkit.Check(t, archive.Write(t.Context(), dir))
	return func(days int) []string {
		args := []string{"daily", "--key", dir + "/" + synth.KeyFile, "--show-subjects"}
		for n := range days {
			args = append(args, dir+"/"+archive.DayFolder(n))
		}
		return args
	}
}
