package jobs_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"almanac/analytics/audit"
	"almanac/analytics/run"
	"almanac/exports"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// publication is one folder of the scenario.
type publication struct {
	asOf    time.Time
	index   string
	batches []string
}

func scenarioDays(t *testing.T) (archive string, days []publication) {
	archive = testkit.Data(t, "scenario/archive")
	indexes, err := filepath.Glob(archive + "/*/v0.2/index.json")
	testkit.Check(t, err)
	for _, index := range indexes {
		batches, err := filepath.Glob(filepath.Dir(index) + "/*/record.json")
		testkit.Check(t, err)
		days = append(days, publication{gjson.GetBytes(testkit.ReadFile(t, index), "as_of").Time(), index, batches})
	}
	return archive, days
}

func TestTheScenarioGivesTheSameBytesHoweverItIsLoaded(t *testing.T) {
	t.Parallel()
	archive, days := scenarioDays(t)
	atOnce := newOperator(t, archive)
	atOnce.daily(archive)
	wanted := atOnce.dayFiles()
	testkit.Equal(t, "files written the second time", atOnce.daily(archive, archive).Export.FilesWritten, 0)
	atOnce.requireReproduced("")
	atOnce.requireReproduced("2026-10-03")
	atOnce.with(func(db *schema.DB) { requireExportEqualsViews(t, db, atOnce.out) })
	atOnce.requireSameViews(days[9].asOf)
	atOnce.requireViewsFileWorks()

	for name, load := range map[string]func(o *operator){
		"on one thread": func(o *operator) {
			o.Warehouse.Threads = 1
			o.daily(archive)
		},
		"day by day": func(o *operator) {
			for _, day := range days {
				o.now = day.asOf
				testkit.Equal(o, "days written", len(o.daily(append(day.batches, day.index)...).Export.Days), 1)
			}
		},
		"each index one to three days before its batches": func(o *operator) {
			testkit.Long(o)
			for i, delivered := 0, 0; delivered < len(days); i++ {
				o.now = days[0].asOf.AddDate(0, 0, i).Add(4 * time.Hour)
				var sources []string
				for _, day := range days[delivered:] {
					if day.asOf.Before(o.now) {
						sources = append(sources, day.index)
					}
				}
				for ; delivered < len(days) && days[delivered].asOf.AddDate(0, 0, 1+2*(delivered%2)).Before(o.now); delivered++ {
					sources = append(sources, days[delivered].batches...)
				}
				if len(sources) > 0 {
					o.daily(sources...)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOperator(t, archive)
			load(o)
			testkit.SameFiles(t, name, o.dayFiles(), wanted)
		})
	}
}

// requireExportEqualsViews compares each exported table with its view, on the columns that both have.
func requireExportEqualsViews(t *testing.T, db *schema.DB, dir string) {
	for table, rows := range map[string]string{
		"capsules": "", "reactions": "", "prediction_inputs": "", "predictions": "", "scores": "", "state_counts": "",
		"outcomes":   "QUALIFY day = max(day) OVER (PARTITION BY capsule_id)",
		"scoreboard": "QUALIFY day = max(day) OVER ()",
	} {
		exported := fmt.Sprintf("(FROM read_parquet(%s) %s)", schema.Literal(dir+"/data/"+table+"/*/*/*.parquet"), rows)
		columns := schematest.Value[string](t, db, fmt.Sprintf("SELECT string_agg(column_name) FROM (DESCRIBE %s) WHERE column_name <> 'is_hindcast'", table))
		testkit.Equal(t, table+": rows on one side only", schematest.Value[int](t, db, fmt.Sprintf(
			"WITH a AS (SELECT %[1]s FROM %[2]s), b AS (SELECT %[1]s FROM %[3]s) SELECT count(*) FROM ((FROM a EXCEPT ALL FROM b) UNION ALL (FROM b EXCEPT ALL FROM a))",
			columns, table, exported)), 0)
		testkit.Equal(t, table+": columns that are not portable", schematest.Value[string](t, db, fmt.Sprintf(
			"SELECT string_agg(column_name) FROM (DESCRIBE %s) WHERE column_type = 'DOUBLE' AND regexp_matches(column_name, '(^|_)[ns]($|_)') OR regexp_matches(column_type, 'UUID|MAP|INTERVAL|JSON|NULL')", exported)), "")
	}
	testkit.Equal(t, "predictions and scores in the JSON", schematest.Value[string](t, db,
		"SELECT sum(len(predictions)) || ' ' || sum(len(scores)) FROM read_json(?, columns = {predictions: 'JSON[]', scores: 'JSON[]'})", dir+"/api/days/*/*.json"), "498 338")
	testkit.Equal(t, "columns that the card leaves undescribed", strings.Count(string(testkit.ReadFile(t, dir+"/README.md")), "|  |"), 0)
}

// mentions lists the files of an export, decompressed where they are Parquet, that hold any subject which a query selects.
func (o *operator) mentions(subjects string) (paths []string) {
	o.with(func(db *schema.DB) {
		secrets, err := schema.Rows[string](o.Context(), db, subjects)
		testkit.Check(o, err)
		testkit.Equal(o, "there are subjects to look for", len(secrets) > 0, true)
		for path, data := range testkit.Tree(o, o.out, ".") {
			content := string(data)
			if strings.HasSuffix(path, ".parquet") {
				content = schematest.Value[string](o, db, "SELECT string_agg(r::VARCHAR) FROM read_parquet(?) AS r", filepath.Join(o.out, path))
			} else if strings.HasSuffix(path, ".gz") {
				content = schematest.Value[string](o, db, "SELECT string_agg(json::VARCHAR) FROM read_json_objects(?)", filepath.Join(o.out, path))
			}
			if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(content, secret) }) {
				paths = append(paths, path)
			}
		}
	})
	return paths
}

func TestTheRealFilesExportNoSubjectUntilAsked(t *testing.T) {
	t.Parallel()
	o, sources := newOperator(t, ""), []string{testkit.Data(t, "real/batches"), testkit.Data(t, "real/index")}
	o.keys, o.isShown = nil, false
	o.daily(sources...)
	const subjects = "SELECT subject_id FROM capsules UNION SELECT timeline_id FROM capsules UNION SELECT 'BENJI'"
	testkit.Equal(t, "files with a subject", fmt.Sprint(o.mentions(subjects)), "[]")
	testkit.Equal(t, "a mean before any score", gjson.GetBytes(testkit.ReadFile(t, o.out+"/api/latest.json"), "headline").Raw, "null")
	o.with(func(db *schema.DB) {
		testkit.Equal(t, "reactions", schematest.Value[string](t, db, "SELECT string_agg(DISTINCT left(batch_root, 8) || ' ' || probability) || ' ' || count(*) FROM reactions"), "170c5d45 0.5 56")
		testkit.Equal(t, "batches", schematest.Value[string](t, db, "SELECT histogram(status)::VARCHAR FROM batches"), "{missing=16, verified=1}")
	})
	_, err := newOperator(t, "").Restore(t.Context(), o.out, nil)
	testkit.Fails(t, err, "withholds batch 170c5d45a2d1")

	o.isShown = true
	o.daily(sources...)
	testkit.Equal(t, "files with a subject", len(o.mentions(subjects)) >= 5, true)
}

func TestALinkIsDroppedWhenEitherEndIsWithheld(t *testing.T) {
	t.Parallel()
	o, days := newOperator(t, ""), generate(t, 1, 4)
	for n, day := range days {
		o.isShown = n != 1
		o.daily(day)
	}
	const links = "SELECT string_agg(DISTINCT day::VARCHAR, ' ' ORDER BY day::VARCHAR) FROM read_parquet(?) WHERE observation_id IS NOT NULL AND capsule_id IN (SELECT capsule_id FROM history WHERE day = scored_at::DATE - 1)"
	o.with(func(db *schema.DB) {
		testkit.Equal(t, "days with links to the day before", schematest.Value[string](t, db, links, o.out+"/data/outcomes/*/*/*"), "2026-09-29")
	})
	o.isShown = true
	o.daily(days[1])
	shown := newOperator(t, "")
	shown.daily(days...)
	testkit.SameFiles(t, "once shown", o.dayFiles(), shown.dayFiles())
}

func TestAFailedExportLeavesTheLastGoodOne(t *testing.T) {
	t.Parallel()
	o, days := newOperator(t, ""), generate(t, 1, 3)
	testkit.WriteFile(t, o.out+"/README.md", []byte("mine"))
	_, err := o.Daily(t.Context(), o.options(days[:2]...))
	testkit.Fails(t, err, "README.md exists, and no export wrote it")
	testkit.Check(t, os.Remove(o.out+"/README.md"))
	o.daily(days[:2]...)
	good := testkit.Tree(t, o.out, ".")

	_, err = o.Ingest(t.Context(), o.options(days[2]).Ingest)
	testkit.Check(t, err)
	_, err = o.Env.Run(t.Context(), run.Options{})
	testkit.Check(t, err)
	o.exec("UPDATE store.controls SET integrity_control = 'not_rejected' WHERE capsule_key = 70")
	_, err = o.Export(t.Context(), exports.Options{Dir: o.out}, false)
	testkit.Fails(t, err, "the audit control_cannot_fail found a fault in run 3")
	testkit.SameFiles(t, "after the gate", testkit.Tree(t, o.out, "."), good)

	o.with(func(db *schema.DB) {
		audited, err := audit.Run(t.Context(), db, 0, false)
		testkit.Check(t, cmp.Or(err, audited.Acknowledge(t.Context(), db, "<b>a note</b>")))
		testkit.Check(t, db.Exec(t.Context(), "UPDATE store.file_parts SET bytes = bytes || 'x' WHERE file_key = 14"))
	})
	_, err = o.Export(t.Context(), exports.Options{Dir: o.out}, false)
	testkit.Fails(t, err, "a stored file was altered")
	testkit.SameFiles(t, "after a failure half way", testkit.Tree(t, o.out, "."), good)

	o.exec("UPDATE store.file_parts SET bytes = bytes[:-2] WHERE file_key = 14")
	o.daily(days...)
	testkit.Equal(t, "the erratum is on the card, as text", bytes.Contains(testkit.ReadFile(t, o.out+"/README.md"), []byte("&lt;b&gt;a note")), true)
	o.with(func(db *schema.DB) {
		testkit.Equal(t, "failed exports in the log", schematest.Value[int](t, db, "SELECT count(*) FROM events WHERE action = 'export' AND NOT has_succeeded"), 3)
	})
}

// So many capsules are sorted in pieces, and under the lower limit the engine spills.
func TestALargeDayHasTheSameBytesInAnyMemory(t *testing.T) {
	t.Parallel()
	const n = 61_000
	o, dir := newOperator(t, ""), t.TempDir()
	testkit.Check(t, synth.NewPublisher("").BatchOf("a", start, "k", n, func(i int) synth.Capsule {
		return synth.Capsule{Kind: "k", Subject: fmt.Sprint(i), State: "S"}
	}).Write(dir))
	o.daily(dir)
	wanted := o.dayFiles()
	o.Warehouse.Memory, o.out = "160MB", t.TempDir()
	o.daily(dir)
	testkit.SameFiles(t, "in less memory", o.dayFiles(), wanted)
	o.with(func(db *schema.DB) {
		testkit.Equal(t, "every id, in order", schematest.Value[bool](t, db, `
			SELECT list(capsule_id ORDER BY file_row_number) = (SELECT list(capsule_id ORDER BY capsule_id) FROM capsules)
			FROM read_parquet(?, file_row_number = true)`, o.out+"/data/capsules/2026/09/2026-09-26.parquet"), true)
	})
}
