package jobs_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"almanac/cmd/internal/jobs"
	"almanac/exports"
	"almanac/ingest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
)

var start = time.Date(2026, 9, 26, 0, 0, 0, 0, time.UTC)

// operator is a folder with a warehouse, an export and a clock.
type operator struct {
	*testing.T
	jobs.Env
	out  string
	now  time.Time
	keys wire.Keys
	// isShown loads sources as --show-subjects does.
	isShown bool
}

func newOperator(t *testing.T, archive string) *operator {
	dir := t.TempDir()
	o := &operator{T: t, out: filepath.Join(dir, "export"), now: start.AddDate(0, 3, 0), keys: wire.Keys{synth.NewPublisher("").Key}, isShown: true}
	o.Warehouse = schema.Options{Path: filepath.Join(dir, "almanac.duckdb"), Now: func() time.Time { return o.now }, Finish: jobs.Finisher(o.Progress)}
	if archive != "" {
		key, err := ingest.ReadKey(filepath.Join(archive, synth.KeyFile))
		testkit.Check(t, err)
		o.keys = wire.Keys{key}
	}
	return o
}

func (o *operator) options(sources ...string) jobs.DailyOptions {
	return jobs.DailyOptions{Ingest: ingest.Options{Sources: sources, Keys: o.keys, ShowSubjects: o.isShown}, Export: exports.Options{Dir: o.out}}
}

func (o *operator) daily(sources ...string) jobs.DailyReport {
	o.Helper()
	if _, err := os.Stat(o.Warehouse.Path); err != nil {
		testkit.WriteFile(o, o.Warehouse.Path, schematest.Empty(o))
	}
	report, err := o.Daily(o.Context(), o.options(sources...))
	testkit.Check(o, err)
	testkit.Equal(o, "refusals", len(report.Ingest.Refusals), 0)
	return report
}

// with opens the warehouse for a look or an edit.
func (o *operator) with(work func(db *schema.DB)) {
	o.Helper()
	db := schematest.Warehouse(o, o.Warehouse)
	work(db)
	testkit.Check(o, db.Close())
}

func (o *operator) exec(statements string) {
	o.Helper()
	o.with(func(db *schema.DB) { testkit.Check(o, db.Exec(o.Context(), statements)) })
}

func (o *operator) dayFiles() map[string][]byte {
	return testkit.Tree(o, o.out, "data", "api/days", "lookup")
}

func (o *operator) requireReproduced(day string) {
	o.Helper()
	before := testkit.ReadFile(o, o.Warehouse.Path)
	replayed, err := o.Replay(o.Context(), day)
	testkit.Check(o, err)
	testkit.Equal(o, "replay", fmt.Sprint(replayed.Verdict, replayed.WorstDeviation, replayed.Differences, replayed.Stored.Faults), "REPRODUCED0 [] []")
	testkit.Equal(o, "capsules were replayed", replayed.Stored.Capsules > 0 && replayed.Tables[0].Replayed > 0, true)
	testkit.Equal(o, "the file is unchanged", bytes.Equal(before, testkit.ReadFile(o, o.Warehouse.Path)), true)
}

// generate writes a synthetic archive, and gives each day's folder.
func generate(t *testing.T, seed uint64, days int) (folders []string) {
	dir, archive := t.TempDir(), synth.Archive{Seed: seed, Start: start, Days: days, PerDay: 30}
	testkit.Check(t, archive.Write(t.Context(), dir))
	for n := range days {
		folders = append(folders, filepath.Join(dir, archive.DayFolder(n)))
	}
	return folders
}
