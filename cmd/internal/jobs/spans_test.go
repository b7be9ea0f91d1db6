package jobs_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"almanac/analytics/definitions"
	"almanac/exports"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// Decayed sums double within a span, so the longest one is where they would overflow.
func TestManySmallRunsGiveTheSameInLongSpansAndShort(t *testing.T) {
	t.Parallel()
	rows := header + strings.Join(readings(262, jittered(time.Hour)), "")
	long, short := observer(t), observer(t)
	short.with(func(db *schema.DB) {
		_, err := definitions.Add(t.Context(), db, "hasty/1",
			"SELECT capsule_id, (counts_v1(state, half_life := 1).s + 1) / (counts_v1(state, half_life := 1).n + 2) AS probability FROM prediction_inputs")
		testkit.Check(t, err)
	})
	long.observeText(rows)
	short.observeText(rows)
	for what, query := range map[string]string{
		"inputs":      "SELECT * EXCLUDE (capsule_id) FROM prediction_inputs",
		"spells":      "FROM spells",
		"comparisons": "FROM comparisons WHERE 'hasty/1' NOT IN (predictor_a, predictor_b)",
		"scoreboards": "FROM rollup.scoreboards WHERE predictor <> 'hasty/1'",
	} {
		digest := "SELECT count(*) || ' ' || md5(string_agg(r::VARCHAR, '' ORDER BY r)) FROM (" + query + ") AS r"
		testkit.Equal(t, what, short.value(digest), long.value(digest))
	}

	long.with(func(db *schema.DB) {
		const board = "SELECT string_agg((predictor, n, round(brier, 12))::VARCHAR ORDER BY predictor) FROM "
		for _, run := range []int{100, 101} {
			testkit.Equal(t, "a stored scoreboard", schematest.Value[bool](t, db, "SELECT ? IN (SELECT run_id FROM rollup.scoreboards)", run), false)
			testkit.Check(t, db.SetAsOf(t.Context(), schematest.Value[time.Time](t, db, "SELECT cutoff FROM store.runs WHERE run_id = ?", run)))
			testkit.Equal(t, "the scoreboard within a day", schematest.Value[string](t, db, board+"scoreboard"),
				schematest.Value[string](t, db, board+"(SELECT predictor, count(*) AS n, avg(brier) AS brier FROM scores GROUP BY ALL)"))
		}
	})
}

// What a later day learns must not reach the files of an earlier one that is exported with it.
func TestDaysExportedTogetherDoNotSeeAnOlderIndexThatCameLater(t *testing.T) {
	t.Parallel()
	o, dir, publisher := newOperator(t, ""), t.TempDir(), synth.NewPublisher("")
	archive := synth.Archive{Start: start, PerDay: 10}
	first := archive.Day(publisher, 0)
	days := []*synth.Publication{first, publisher.Publish(first.Index.AsOf.AddDate(0, 0, 1), first.Batches...), archive.Day(publisher, 2)}
	folders := make([]string, len(days))
	for i, day := range days {
		folders[i] = filepath.Join(dir, strconv.Itoa(i))
		testkit.Check(t, day.Write(folders[i], time.Time{}))
	}
	o.daily(folders[1])
	o.daily(folders[0], folders[2])
	wanted := o.dayFiles()
	testkit.Equal(t, "the second index is the first to list its batches: then, and now", o.value(
		"SELECT (SELECT bool_and(is_new) FROM read_parquet(?)) || ' ' || bool_or(is_new) FROM state_counts WHERE index_as_of = ?",
		o.out+"/data/state_counts/*/*/"+archive.DayFolder(1)+".parquet", days[1].Index.AsOf), "true false")

	o.out += "-at-once"
	_, err := o.Export(t.Context(), exports.Options{Dir: o.out}, false)
	testkit.Check(t, err)
	testkit.SameFiles(t, "at once", o.dayFiles(), wanted)
}
