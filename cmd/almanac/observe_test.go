package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"almanac/internal/testkit"
)

// writeReadings writes so many days of 200 synthetic subjects. Every correctedEach-th row, if that is not 0, has another state.
func writeReadings(t *testing.T, file string, days, correctedEach int) {
	rows := []byte("subject,observed_at,state\n")
	for n := range 200 * days {
		isCorrected := correctedEach > 0 && n%correctedEach == 0
		rows = fmt.Appendf(rows, "s%d,%s,%t\n", n%200, testStart.AddDate(0, 0, n/200).Format(time.DateOnly), n*n%7 < 3 != isCorrected)
	}
	testkit.WriteFile(t, file, rows)
}

// requireObserveConverges kills `observe` in copies of the desk.
func (d *desk) requireObserveConverges(file string) {
	const state = `
		SELECT concat_ws('/', count(*), sum(hash(subject_id, observed_at, state, cutoff, probability, outcome)),
			(SELECT count(*) FROM batches WHERE status <> 'verified' OR NOT is_shown), (SELECT count(*) FROM indexes)) FROM history`
	args, undisturbed := []string{"observe", file, "--show-subjects"}, d.clone()
	k := undisturbed.newKiller(3, args...)
	wanted := undisturbed.value(state)
	for k.hasMore() {
		// Two kills in a row also stop the job that was mending the first.
		killed := d.clone()
		k.stop(killed, syscall.SIGKILL, args...)
		k.stop(killed, syscall.SIGKILL, args...)
		killed.must("almanac", args...)
		testkit.Equal(d, fmt.Sprint("after kill ", k.count), killed.value(state), wanted)
		if testkit.IsLong() {
			killed.must("almanac", "replay")
		}
		testkit.Check(d, os.RemoveAll(killed.dir))
	}
}

func TestAKilledObserveConverges(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "rows.csv")
	writeReadings(t, file, 60, 0)
	newDesk(t).requireObserveConverges(file)
}

func TestAKilledObserveOfNewDaysAndCorrectionsConverges(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	d, file := newDesk(t), filepath.Join(t.TempDir(), "rows.csv")
	writeReadings(t, file, 20, 0)
	d.must("almanac", "observe", file, "--show-subjects")
	writeReadings(t, file, 60, 97)
	d.requireObserveConverges(file)
}
