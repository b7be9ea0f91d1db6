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

	"almanac/analytics"
	"almanac/analytics/definitions"
	"almanac/analytics/registry"
	"almanac/analytics/reproduce"
	"almanac/exports"
	"almanac/ingest"
	"almanac/internal/jobs"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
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
	o.Warehouse = schema.Options{Path: filepath.Join(dir, "almanac.duckdb"), Now: func() time.Time { return o.now }}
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
	report, err := o.Daily(o.Context(), o.options(sources...))
	testkit.Check(o, err)
	testkit.Equal(o, "refusals", len(report.Ingest.Refusals), 0)
	return report
}

// with opens the warehouse for a look or an edit.
func (o *operator) with(work func(db *schema.DB)) {
	o.Helper()
	db := testkit.Warehouse(o, o.Warehouse)
	work(db)
	testkit.Check(o, db.Close())
}

func (o *operator) exec(statements string) {
	o.Helper()
	o.with(func(db *schema.DB) { testkit.Check(o, db.Exec(o.Context(), statements)) })
}

func (o *operator) dayFiles() map[string][]byte { return testkit.Tree(o, o.out, "data", "api/days") }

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
		columns := testkit.Value[string](t, db, fmt.Sprintf("SELECT string_agg(column_name) FROM (DESCRIBE %s) WHERE column_name <> 'is_hindcast'", table))
		testkit.Equal(t, table+": rows on one side only", testkit.Value[int](t, db, fmt.Sprintf(
			"WITH a AS (SELECT %[1]s FROM %[2]s), b AS (SELECT %[1]s FROM %[3]s) SELECT count(*) FROM ((FROM a EXCEPT ALL FROM b) UNION ALL (FROM b EXCEPT ALL FROM a))",
			columns, table, exported)), 0)
		testkit.Equal(t, table+": columns that are not portable", testkit.Value[string](t, db, fmt.Sprintf(
			"SELECT string_agg(column_name) FROM (DESCRIBE %s) WHERE column_type = 'DOUBLE' AND regexp_matches(column_name, '(^|_)[ns]($|_)') OR regexp_matches(column_type, 'UUID|MAP|INTERVAL|JSON|NULL')", exported)), "")
	}
	testkit.Equal(t, "predictions and scores in the JSON", testkit.Value[string](t, db,
		"SELECT sum(len(predictions)) || ' ' || sum(len(scores)) FROM read_json(?, columns = {predictions: 'JSON[]', scores: 'JSON[]'})", dir+"/api/days/*/*.json"), "498 338")
	testkit.Equal(t, "columns that the card leaves undescribed", strings.Count(string(testkit.ReadFile(t, dir+"/README.md")), "|  |"), 0)
}

func TestLateBatchesReplayAsTheyCameAndRebuildAsTheyShouldHave(t *testing.T) {
	t.Parallel()
	archive, days := scenarioDays(t)
	o := newOperator(t, archive)
	var onTime []string
	for i, day := range days[:12] {
		if onTime = append(onTime, day.index); i%4 != 1 {
			onTime = append(onTime, day.batches...)
		}
	}
	o.daily(onTime...)
	o.daily(archive)
	o.requireReproduced("")

	rebuilt, err := o.Rebuild(t.Context(), o.Warehouse.Path+"2")
	testkit.Check(t, err)
	testkit.Equal(t, "something differs", rebuilt.OtherCutoff > 0 && rebuilt.OtherOutcome > 0, true)
	o.Warehouse.Path = rebuilt.Path
	o.with(func(db *schema.DB) { testkit.RequireScenario(t, db) })

	_, err = o.Export(t.Context(), exports.Options{Dir: o.out}, false)
	testkit.Fails(t, err, "holds another history")
	_, err = o.Export(t.Context(), exports.Options{Dir: o.out}, true)
	testkit.Check(t, err)
	testkit.Equal(t, "the card records it", bytes.Contains(testkit.ReadFile(t, o.out+"/README.md"), []byte("superseded one of 19 runs")), true)
	verified, err := o.Verify(t.Context(), ingest.Options{Sources: []string{o.out}})
	testkit.Check(t, err)
	testkit.Equal(t, "faults", fmt.Sprint(verified.Faults), "[]")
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
				content = testkit.Value[string](o, db, "SELECT string_agg(r::VARCHAR) FROM read_parquet(?) AS r", filepath.Join(o.out, path))
			} else if strings.HasSuffix(path, ".gz") {
				content = testkit.Value[string](o, db, "SELECT string_agg(json::VARCHAR) FROM read_json_objects(?)", filepath.Join(o.out, path))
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
	const subjects = "SELECT subject_id FROM capsules UNION SELECT 'BENJI'"
	testkit.Equal(t, "files with a subject", fmt.Sprint(o.mentions(subjects)), "[]")
	testkit.Equal(t, "a mean before any score", gjson.GetBytes(testkit.ReadFile(t, o.out+"/api/latest.json"), "headline").Raw, "null")
	o.with(func(db *schema.DB) {
		testkit.Equal(t, "reactions", testkit.Value[string](t, db, "SELECT string_agg(DISTINCT left(batch_root, 8) || ' ' || probability) || ' ' || count(*) FROM reactions"), "170c5d45 0.5 56")
		testkit.Equal(t, "batches", testkit.Value[string](t, db, "SELECT histogram(status)::VARCHAR FROM batches"), "{missing=16, verified=1}")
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
		testkit.Equal(t, "days with links to the day before", testkit.Value[string](t, db, links, o.out+"/data/outcomes/*/*/*"), "2026-09-29")
	})
	o.isShown = true
	o.daily(days[1])
	shown := newOperator(t, "")
	shown.daily(days...)
	testkit.SameFiles(t, "once shown", o.dayFiles(), shown.dayFiles())
}

func TestEveryEditIsCaughtAndNamed(t *testing.T) {
	t.Parallel()
	o := newOperator(t, "")
	o.daily(generate(t, 1, 3)...)
	original := testkit.ReadFile(t, o.Warehouse.Path)
	var id string
	o.with(func(db *schema.DB) {
		id = testkit.Value[string](t, db, "SELECT capsule_id FROM store.capsules WHERE capsule_key = 70")
	})
	for edit, named := range map[string]string{
		"UPDATE store.reactions SET prediction_key = 1 WHERE capsule_key = 70":                            "{probabilities 3 " + id,
		"UPDATE store.predictions SET probability = 0.75 WHERE prediction_key = 1":                        "DIFFERS0.25",
		"UPDATE store.outcomes SET outcome = 1 - outcome WHERE observation_key = 45":                      "{outcomes 2",
		"UPDATE store.capsules SET body = replace(body, 'SYNTHETIC', 'SYNTHETIK') WHERE capsule_key = 70": "capsule " + id + " is not as its signed file",
		"UPDATE store.capsules SET state = 'X' WHERE capsule_key = 70":                                    "capsule " + id + " is not as its signed file",
		"UPDATE store.file_parts SET bytes = bytes || 'x' WHERE file_key = 2":                             "a stored file was altered",
		"UPDATE store.documents SET document = document || ' ' WHERE role = 'index'":                      "not the file that was signed",
		"UPDATE store.listed_states SET n = n + 1":                                                        "store.listed_states: the rows of document",
		"UPDATE store.runs SET commitment = reverse(commitment) WHERE run_id = 3":                         "{runs 3",
		"UPDATE carry.subject_totals SET n = 9":                                                           "{carry.subject_totals",
		"UPDATE store.definitions SET text = text || ' ' WHERE name = 'shrink/1'":                         "definition shrink/1 was altered",
		"DELETE FROM store.definitions WHERE name = 'always-half/1'":                                      "definition always-half/1 is missing",
	} {
		testkit.WriteFile(t, o.Warehouse.Path, original)
		o.exec(edit)
		r, err := o.Replay(t.Context(), "")
		if found := fmt.Sprint(r.Verdict, r.WorstDeviation, r.Differences, r.Stored.Faults, err); !strings.Contains(found, named) || r.Verdict == reproduce.Reproduced {
			t.Errorf("%s\n\tfound %.300s, wanted %q", edit, found, named)
		}
	}
}

func TestAnEditedExportIsCaughtAndMended(t *testing.T) {
	t.Parallel()
	o := newOperator(t, "")
	days := generate(t, 1, 4)
	o.daily(days...)
	testkit.WriteFile(t, o.out+"/data/notes.txt", []byte("mine"))
	whole := testkit.Tree(t, o.out, ".")
	faults := func() string {
		verified, err := o.Verify(t.Context(), ingest.Options{Sources: []string{o.out}, Keys: o.keys})
		testkit.Check(t, err)
		return fmt.Sprint(verified.Faults)
	}
	testkit.Equal(t, "faults", faults(), "[]")

	// An edit that keeps the manifest right is caught by the chain or the scores.
	for table, c := range map[string]struct{ replace, named string }{
		"predictions": {"probability * 0.999 AS probability", "the commitment of run 4 does not recompute"},
		"outcomes":    {"1 - outcome AS outcome", "api/latest.json: scores are not what the predictions and outcomes give"},
	} {
		relative := "data/" + table + "/2026/09/2026-09-29.parquet"
		path := filepath.Join(o.out, relative)
		o.exec(fmt.Sprintf("COPY (SELECT * REPLACE (%s) FROM %s) TO %[2]s", c.replace, schema.Literal(path)))
		testkit.Equal(t, "faults", strings.HasPrefix(faults(), "["+relative+": not the file that the manifest lists"), true)
		testkit.WriteFile(t, o.out+"/manifest.json", bytes.Replace(whole["manifest.json"],
			[]byte(wire.Sum(whole[relative]).String()), []byte(wire.Sum(testkit.ReadFile(t, path)).String()), 1))
		testkit.Equal(t, c.named, strings.Contains(faults(), c.named), true)
		testkit.WriteFile(t, o.out+"/manifest.json", whole["manifest.json"])
		o.daily(days...)
		testkit.SameFiles(t, "mended", testkit.Tree(t, o.out, "."), whole)
	}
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
	_, err = o.Env.Run(t.Context(), analytics.RunOptions{})
	testkit.Check(t, err)
	o.exec("UPDATE store.controls SET integrity_control = 'not_rejected' WHERE capsule_key = 70")
	_, err = o.Export(t.Context(), exports.Options{Dir: o.out}, false)
	testkit.Fails(t, err, "the audit control_cannot_fail found a fault in run 3")
	testkit.SameFiles(t, "after the gate", testkit.Tree(t, o.out, "."), good)

	o.with(func(db *schema.DB) {
		audited, err := analytics.Audit(t.Context(), db, 0, false)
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
		testkit.Equal(t, "failed exports in the log", testkit.Value[int](t, db, "SELECT count(*) FROM events WHERE action = 'export' AND NOT has_succeeded"), 3)
	})
}

func TestClaimsHoldAfterMoreDaysAndFailOnceAltered(t *testing.T) {
	t.Parallel()
	o, days := newOperator(t, ""), generate(t, 1, 5)
	o.daily(days[:3]...)
	stated, file := string(testkit.ReadFile(t, o.out+"/claims.toml")), filepath.Join(t.TempDir(), "claims.toml")
	o.daily(days...)
	check := func(claims, export string) (string, error) {
		testkit.WriteFile(t, file, []byte(claims))
		report, err := o.Reproduce(t.Context(), file, export)
		return report.Verdict, err
	}
	secret := filepath.Join(t.TempDir(), "secret.csv")
	testkit.WriteFile(t, secret, []byte("n\n1\n"))
	for _, export := range []string{"", o.out} {
		for claims, wanted := range map[string]string{stated: reproduce.Reproduced, strings.Replace(stated, "stated = 0.", "stated = 0.0", 1): reproduce.Differs} {
			verdict, err := check(claims, export)
			testkit.Check(t, err)
			testkit.Equal(t, "verdict", verdict, wanted)
		}
		for query, refusal := range map[string]string{
			"FROM '" + secret + "'":                       "Permission Error",
			"SELECT count(*) FROM glob('/*')":             "Permission Error",
			"COPY (SELECT 1) TO '" + secret + "'":         "single SELECT",
			"SELECT 1; SET enable_external_access = true": "single SELECT",
			"SELECT 1, 1": "wanted one number",
		} {
			_, err := check(fmt.Sprintf("\n[[claim]]\nname = 'n'\nquery = %q\nstated = 1\ntolerance = 0\nas_of = 2026-10-01\n", query), export)
			testkit.Fails(t, err, refusal)
			testkit.Fails(t, err, "claims.toml, line 2")
		}
	}
}

func TestARestoredBackupHasEveryRow(t *testing.T) {
	t.Parallel()
	o, days, backup := newOperator(t, ""), generate(t, 1, 4), filepath.Join(t.TempDir(), "backup")
	o.daily(days[0])
	o.isShown = false
	o.with(func(db *schema.DB) {
		_, err := definitions.Add(t.Context(), db, "climatology-hier/0.10", "SELECT capsule_id, shrink_v1(all_s, all_n, 0.9, 5) AS probability FROM prediction_inputs")
		testkit.Check(t, err)
		_, err = analytics.AddStandIn(t.Context(), db, registry.Comparison{InBoth: 9, Stayed: 8, OldFiles: []registry.File{{SHA256: "a"}}}, start)
		testkit.Check(t, cmp.Or(err, db.Exec(t.Context(), `CREATE TABLE imports."odd name" AS SELECT 170141183460469231731687303715884105727 AS "a b", {'x': [1]} AS nested, '{"a": 1}'::JSON AS j`)))
	})
	o.daily(days[2], days[3])
	rotated, unknown := synth.NewPublisher("did:web:synthetic.example#demo-2"), t.TempDir()
	testkit.Check(t, rotated.Batch("a", start, []synth.Capsule{{Kind: "k", State: "S"}}).Write(unknown))
	_, err := o.Ingest(t.Context(), o.options(days[1], unknown).Ingest)
	testkit.Check(t, err)
	o.requireReproduced("")
	changed, err := o.WhatIf(t.Context())
	testkit.Check(t, err)
	testkit.Equal(t, "probabilities that the new version would have changed", fmt.Sprint(changed.Predictors[1].Family, changed.Predictors[1].Changed), "climatology-hier29")

	var wanted map[string]string
	o.with(func(db *schema.DB) {
		for _, isFirst := range []bool{true, false} {
			report, err := exports.Backup(t.Context(), db, backup, o.Progress)
			testkit.Check(t, err)
			testkit.Equal(t, "files were written", report.FilesWritten > 0, isFirst)
		}
		wanted = testkit.PublicRows(t, db)
	})
	restored := newOperator(t, "")
	restored.now = o.now.Add(time.Hour)
	_, err = restored.Restore(t.Context(), backup, nil)
	testkit.Fails(t, err, "cannot vouch for its own keys")
	_, err = restored.Restore(t.Context(), backup, o.keys)
	testkit.Check(t, err)
	_, err = restored.Restore(t.Context(), backup, o.keys)
	testkit.Fails(t, err, "never overwritten")
	restored.with(func(db *schema.DB) {
		testkit.Check(t, db.Exec(t.Context(), "DELETE FROM store.events WHERE action = 'restore'"))
		found := testkit.PublicRows(t, db)
		for view, rows := range wanted {
			testkit.Equal(t, view, found[view], rows)
		}
	})
	restored.keys = wire.Keys{rotated.Key}
	testkit.Equal(t, "the kept batch loads with its key", restored.daily(days[0]).Ingest.Batches, 1)
}
