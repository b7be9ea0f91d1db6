package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"almanac/internal/hub/hubtest"
	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

func (d *desk) dayFiles() map[string][]byte {
	return testkit.Tree(d, filepath.Join(d.dir, "export"), "data", "api/days")
}

// requireWhole requires that files, if they have a manifest, hold all that it lists.
func requireWhole(t *testing.T, what string, files map[string][]byte) {
	t.Helper()
	if files[manifest.Name] == nil {
		return
	}
	m, err := manifest.Parse(manifest.Name, files[manifest.Name])
	testkit.Check(t, err)
	for _, file := range m.Files {
		if wire.Sum(files[file.Path]) != file.SHA256 {
			t.Errorf("%s: %s is not as the manifest lists it", what, file.Path)
		}
	}
}

func (d *desk) requireWholeExport(what string) {
	d.Helper()
	if out := filepath.Join(d.dir, "export"); exists(out) {
		requireWhole(d.T, what, testkit.Tree(d, out, "."))
	}
}

// Half the jobs start from nothing, and half from a published first day.
func TestAKilledJobConverges(t *testing.T) {
	t.Parallel()
	hub, daily := hubtest.New(t, hubtest.Options{}), generate(t, 3, 600)
	job := func(repo string, fromFirstDay bool) (*desk, []string) {
		d := newDesk(t)
		d.env = append(d.env, hub.Env()...)
		if fromFirstDay {
			d.must("almanac", append(daily(1), "--publish", repo)...)
		}
		return d, append(daily(3), "--publish", repo)
	}
	undisturbed, args := job("us/undisturbed", false)
	k, stages := undisturbed.newKiller(1, args...), map[string]int{}
	wanted := undisturbed.dayFiles()
	for attempt := 0; k.hasMore(); attempt++ {
		repo := fmt.Sprint("us/killed-", attempt)
		d, args := job(repo, k.count%2 == 1)
		signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGINT}[k.count%3]
		hub.ForgetRequests()
		if !k.stop(d, signal, args...) {
			continue
		}
		what := fmt.Sprint("after ", signal, " ", k.count)
		stages[d.stageReached(hub)]++
		d.requireWholeExport(what)
		for _, commit := range hub.Commits(repo) {
			requireWhole(t, what+", on the Hub", commit.Files)
		}
		d.must("almanac", args...)
		testkit.SameFiles(t, what, d.dayFiles(), wanted)
		testkit.SameFiles(t, what+", on the Hub", hub.Files(repo), testkit.Tree(t, filepath.Join(d.dir, "export"), "."))
		testkit.Check(t, os.RemoveAll(d.dir))
	}
	t.Log("stopped in", stages)
}

// stageReached tells from what a job left behind how far it had come.
func (d *desk) stageReached(hub *hubtest.Hub) string {
	state, _ := d.command("almanac", "query", "--format", "csv", "SELECT (SELECT count(*) FROM store.batches) || ' ' || (SELECT count(*) FROM runs)").Output()
	m, err := manifest.Read(filepath.Join(d.dir, "export"))
	switch {
	case hub.Count(hubtest.Preupload) > 0 || err == nil && len(m.Runs) == 3:
		return "publish"
	case strings.Contains(string(state), "15 3"):
		return "export"
	case strings.Contains(string(state), "15 "):
		return "run"
	}
	return "ingest"
}

// The disk is a small tmpfs in a namespace of the test's own, which grows until the job fits.
func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	d, daily := newDesk(t), generate(t, 3, 1500)
	if err := exec.CommandContext(t.Context(), "unshare", "-rm", "true").Run(); err != nil {
		t.Skip("needs `unshare -rm`, to mount a small disk:", err)
	}
	d.must("almanac", daily(3)...)
	wanted := d.dayFiles()

	d = newDesk(t)
	const script = `
		mkdir disk && mount -t tmpfs none disk && cd disk || exit
		first=$1; shift
		almanac $first >/dev/null || exit
		for ((size = $(du -sk . | cut -f1) + 300; ; size += 2300)); do
			mount -o remount,size=${size}k . || exit
			almanac "$@" >/dev/null 2>../error && break
			grep -qi 'no space left' ../error || { cat ../error >&2; exit 1; }
			almanac verify export >/dev/null || exit
			echo full
		done
		almanac replay >/dev/null && cp -r export ..`
	failures := strings.Count(d.must("unshare", append([]string{"-rm", "bash", "-c", script, "-", strings.Join(daily(1), " ")}, daily(3)...)...), "full")
	testkit.Equal(t, "the disk was full several times", failures >= 3, true)
	testkit.SameFiles(t, "once there was room", d.dayFiles(), wanted)
}
