package main

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"almanac/internal/fetch"
	"almanac/internal/synth"
)

var update = flag.Bool("update", false, "rewrite expected output and generated pages")

// TestMain lets the test binary stand in for almanac, with a clock that TEST_NOW can set.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"client": client, "almanac": func() {
		now := time.Now
		if fixed, err := time.Parse(time.RFC3339, os.Getenv("TEST_NOW")); err == nil {
			now = func() time.Time { return fixed }
		}
		if os.Getenv("TEST_MEMORY_CAP") != "" {
			go capMemory()
		}
		os.Exit(execute(now, fetch.Options{Wait: fetch.NoWait}))
	}})
}

// TestScripts runs the transcripts in testdata. They can use $DATA under the
// condition [data], and the commands below.
func TestScripts(t *testing.T) {
	t.Parallel()
	data := os.Getenv("ALMANAC_TEST_DATA")
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			absolute, err := filepath.Abs(data)
			env.Setenv("DATA", absolute)
			return err
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, os.ErrInvalid
			}
			return data != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": scriptStatus, "synth": scriptSynth},
	})
}

// status N COMMAND... runs a command and requires that exit status.
func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	found := 0
	if exit, ok := ts.Exec(args[1], args[2:]...).(interface{ ExitCode() int }); ok {
		found = exit.ExitCode()
	}
	if strconv.Itoa(found) != args[0] {
		ts.Fatalf("found exit status %d, wanted %s", found, args[0])
	}
}

var testStart = time.Date(2026, 9, 26, 0, 0, 0, 0, time.UTC)

// synth DIR DAYS PER_DAY writes a synthetic archive that starts on 2026-09-26.
func scriptSynth(ts *testscript.TestScript, _ bool, args []string) {
	days, err := strconv.Atoi(args[1])
	ts.Check(err)
	perDay, err := strconv.Atoi(args[2])
	ts.Check(err)
	ts.Check(synth.Archive{Seed: 1, Start: testStart, Days: days, PerDay: perDay}.Write(context.Background(), ts.MkAbs(args[0])))
}
