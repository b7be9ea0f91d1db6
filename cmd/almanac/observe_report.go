package main

import (
	"cmp"
	"strings"
	"time"

	"almanac/cmd/internal/jobs"
	"almanac/ingest/observations"
	"almanac/internal/text"
)

func describeObserved(p *page, r jobs.Observed) {
	if r.Read != nil {
		describeLayout(p, *r.Read)
		describeReading(p, *r.Read)
	}
	describeRuns(p, r.Run)
	p.blank()
	if len(r.Board.Standings) == 0 {
		p.prose("Nothing is scored yet: a prediction is scored by its subject's next observation.")
	} else {
		describeBoard(p, r.Board)
	}
	if r.Read != nil && r.Read.Capsules == 0 && r.Read.Source.Address != observations.StandardInput {
		p.blank()
		p.prose("`almanac changes --next` lists the subjects that are likeliest to change, and `almanac explain SUBJECT` shows one's history.")
		p.prose("From now on `almanac daily` reads this source again, runs and exports." +
			map[bool]string{false: " Exports withhold its subjects and states until you add --show-subjects."}[r.Read.Source.IsShown])
	}
}

func describeLayout(p *page, r observations.Report) {
	u := r.Understood
	if u == nil {
		return
	}
	describeReadings(p, r.Readings...)
	p.field("Subject", "%s", strings.Join(u.Subject, "|"))
	p.field("State", "%s", strings.Join(u.State, "|"))
	p.field("Time", "%s (%s, where no zone is given)", u.Time, cmp.Or(r.Source.Layout.Timezone, "UTC"))
	p.field("Kind", "%s", u.Kind)
	if len(u.Kept) > 0 {
		p.field("Kept", "%s", strings.Join(u.Kept, ", "))
	}
	if len(u.LeftOut) > 0 {
		p.field("Left out", "%.300s", strings.Join(u.LeftOut, ", "))
	}
	if r.Period > 0 && !r.IsPeriodFound {
		p.field("Runs", "one every %s that has rows", periodOf(r))
	}
}

func periodOf(r observations.Report) string {
	period := time.Duration(r.Period * float64(time.Second))
	if period == 24*time.Hour {
		return "day"
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(period.String())
}

func describeReading(p *page, r observations.Report) {
	if r.IsPeriodFound {
		p.field("Runs", "one every %s that has rows, as the readings suggest; --every changes that", periodOf(r))
	}
	source := r.Source.Address
	if source == observations.StandardInput {
		source = "standard input"
	}
	p.field("Read", "%s from %s: %s new, %s already held", text.Count(r.Rows, "row"), source, text.Number(r.New), text.Number(r.Unchanged))
	late := "they arrive in the next run"
	if r.HasManyLate() {
		late += ", where few can be scored; `almanac rebuild --to NEW.duckdb` places them by their own times"
	}
	waiting := "dated ahead; they are loaded once their time has come"
	if r.Source.Address == observations.StandardInput {
		waiting = "dated ahead, and not stored; give them again once their time has come"
	}
	for _, count := range []struct {
		label string
		n     int
		what  string
	}{
		{"Corrections", r.Corrections, "changed since they were loaded; they arrive in the next run"},
		{"Late", r.Late, "dated before the last run; " + late},
		{"Ambiguous", r.Ambiguous, "with another state for the same subject and time; these are never scored"},
		{"Waiting", r.Waiting, waiting},
		{"No state", r.WithoutState, "passed over"},
		{"Disappeared", r.Disappeared, "no longer in the source; they stay in the warehouse"},
	} {
		if count.n > 0 {
			p.field(count.label, "%s %s", text.Count(count.n, "row"), count.what)
		}
	}
	// A whole file that is suddenly read otherwise looks like this.
	if r.Rows > 1 && r.Corrections == r.Rows {
		p.field("Note", "every row has another state now. If you chose the wrong columns before, start again with another --db: this warehouse keeps both readings")
	}
}
