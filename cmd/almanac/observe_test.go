package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"almanac/internal/testkit"
)

func TestAKilledObserveConverges(t *testing.T) {
	t.Parallel()
	var rows strings.Builder
	rows.WriteString("subject,observed_at,state\n")
	for n := range 12_000 {
		fmt.Fprintf(&rows, "s%d,%s,%t\n", n%200, testStart.AddDate(0, 0, n/200).Format(time.DateOnly), n*n%7 < 3)
	}
	file := filepath.Join(t.TempDir(), "rows.csv")
	testkit.WriteFile(t, file, []byte(rows.String()))
	const state = `
		SELECT concat_ws('/', count(*), sum(hash(subject_id, observed_at, cutoff, probability, outcome)),
			(SELECT count(*) FROM batches WHERE status <> 'verified' OR NOT is_shown), (SELECT count(*) FROM indexes)) FROM history`
	args, undisturbed, started := []string{"observe", file, "--show-subjects"}, newDesk(t), time.Now()
	undisturbed.must("almanac", args...)
	duration, wanted, random := time.Since(started), undisturbed.value(state), rand.New(rand.NewPCG(3, 3))
	for i := 0; i < *kills; {
		// Two kills in a row also stop the job that was mending the first.
		d := newDesk(t)
		for range 2 {
			victim := d.command("almanac", args...)
			testkit.Check(t, victim.Start())
			time.Sleep(time.Duration(random.Float64() * float64(duration) * 0.7))
			_ = victim.Process.Kill() // it may have finished
			if victim.Wait() != nil {
				i++
			} else {
				duration = duration * 19 / 20
			}
		}
		d.must("almanac", args...)
		testkit.Equal(t, "after the kills", d.value(state), wanted)
	}
}
