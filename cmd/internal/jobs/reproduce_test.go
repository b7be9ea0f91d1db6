package jobs_test

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"almanac/analytics/definitions"
	"almanac/analytics/reports/reproduce"
	"almanac/exports"
	"almanac/exports/backup"
	"almanac/ingest"
	"almanac/ingest/registry"
	"almanac/internal/manifest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
)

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
	o.with(func(db *schema.DB) { schematest.RequireScenario(t, db) })

	_, err = o.Export(t.Context(), exports.Options{Dir: o.out}, false)
	testkit.Fails(t, err, "holds another history")
	_, err = o.Export(t.Context(), exports.Options{Dir: o.out}, true)
	testkit.Check(t, err)
	testkit.Equal(t, "the card records it", bytes.Contains(testkit.ReadFile(t, o.out+"/README.md"), []byte("superseded one of 19 runs")), true)
	verified, err := o.Verify(t.Context(), ingest.Options{Sources: []string{o.out}})
	testkit.Check(t, err)
	testkit.Equal(t, "faults", fmt.Sprint(verified.Faults), "[]")
}

func TestEveryEditIsCaughtAndNamed(t *testing.T) {
	t.Parallel()
	o := newOperator(t, "")
	o.daily(generate(t, 1, 3)...)
	original := testkit.ReadFile(t, o.Warehouse.Path)
	const scoredKey = "(SELECT min(capsule_key) FROM store.outcomes WHERE run_id = 2 AND status = 'scored')"
	var id, scoredID string
	o.with(func(db *schema.DB) {
		id = schematest.Value[string](t, db, "SELECT capsule_id FROM store.capsules WHERE capsule_key = 70")
		scoredID = schematest.Value[string](t, db, "SELECT capsule_id FROM store.capsules WHERE capsule_key = "+scoredKey)
	})
	for edit, named := range map[string]string{
		"UPDATE store.reactions SET prediction_key = 1 WHERE capsule_key = 70":                                  "probabilities, run 3, capsule " + id,
		"UPDATE store.predictions SET probability = 0.75 WHERE prediction_key = 1":                              "DIFFERS0.25",
		"UPDATE store.outcomes SET outcome = 1 - outcome WHERE capsule_key = " + scoredKey:                      "outcomes, run 2, capsule " + scoredID,
		"UPDATE store.capsules SET body = replace(body, 'SYNTHETIC', 'SYNTHETIK') WHERE capsule_key = 70":       "capsule " + id + " is not as its signed file",
		"UPDATE store.capsules SET state = 'X' WHERE capsule_key = 70":                                          "capsule " + id + " is not as its signed file",
		"UPDATE store.file_parts SET bytes = bytes || 'x' WHERE file_key = 2":                                   "a stored file was altered",
		"UPDATE store.documents SET document = document || ' ' WHERE role = 'index'":                            "not the file that was signed",
		"UPDATE store.listed_states SET n = n + 1":                                                              "store.listed_states: the rows of document",
		"UPDATE store.runs SET commitment = reverse(commitment) WHERE run_id = 3":                               "[runs, run 3",
		"UPDATE rollup.subject_totals SET n = 9":                                                                "[rollup.subject_totals",
		"UPDATE store.definitions SET text = replace(text, 'n + weight', 'n - weight') WHERE name = 'shrink/1'": "definition shrink/1 was altered",
		"DELETE FROM store.definitions WHERE name = 'always-half/1'":                                            "definition always-half/1 is missing",
	} {
		testkit.WriteFile(t, o.Warehouse.Path, original)
		o.with(func(db *schema.DB) {
			testkit.Equal(t, edit+" changes a row", schematest.Value[int](t, db, edit) > 0, true)
		})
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
		m, err := manifest.Read(o.out)
		testkit.Check(t, err)
		m.Files[slices.IndexFunc(m.Files, func(f manifest.File) bool { return f.Path == relative })].SHA256 = wire.Sum(testkit.ReadFile(t, path))
		edited, err := m.Bytes()
		testkit.Check(t, err)
		testkit.WriteFile(t, o.out+"/manifest.json", edited)
		testkit.Equal(t, c.named, strings.Contains(faults(), c.named), true)
		testkit.WriteFile(t, o.out+"/manifest.json", whole["manifest.json"])
		o.daily(days...)
		testkit.SameFiles(t, "mended", testkit.Tree(t, o.out, "."), whole)
	}
}

func TestClaimsHoldAfterMoreDaysAndFailOnceAltered(t *testing.T) {
	testkit.Long(t)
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
			"COPY (SELECT 1) TO '" + secret + "'":         "one SELECT",
			"SELECT 1; SET enable_external_access = true": "one SELECT",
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
	o, days, saved := newOperator(t, ""), generate(t, 1, 4), filepath.Join(t.TempDir(), "saved")
	o.daily(days[0])
	o.isShown = false
	o.with(func(db *schema.DB) {
		_, err := definitions.Add(t.Context(), db, "climatology-hier/0.10", "SELECT capsule_id, shrink_v1(all_s, all_n, 0.9, 5) AS probability FROM prediction_inputs")
		testkit.Check(t, err)
		_, err = registry.AddStandIn(t.Context(), db, registry.Comparison{InBoth: 9, Stayed: 8, OldFiles: []registry.File{{SHA256: "a"}}}, start)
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
			report, err := backup.Write(t.Context(), db, backup.Options{Dir: saved})
			testkit.Check(t, err)
			testkit.Equal(t, "files were written", report.FilesWritten > 0, isFirst)
		}
		wanted = schematest.PublicRows(t, db)
	})
	restored := newOperator(t, "")
	restored.now = o.now.Add(time.Hour)
	_, err = restored.Restore(t.Context(), saved, nil)
	testkit.Fails(t, err, "cannot vouch for its own keys")
	_, err = restored.Restore(t.Context(), saved, o.keys)
	testkit.Check(t, err)
	_, err = restored.Restore(t.Context(), saved, o.keys)
	testkit.Fails(t, err, "never overwritten")
	restored.with(func(db *schema.DB) {
		testkit.Check(t, db.Exec(t.Context(), "DELETE FROM store.events WHERE action = 'restore'"))
		found := schematest.PublicRows(t, db)
		for view, rows := range wanted {
			testkit.Equal(t, view, found[view], rows)
		}
	})
	restored.keys = wire.Keys{rotated.Key}
	testkit.Equal(t, "the kept batch loads with its key", restored.daily(days[0]).Ingest.Batches, 1)
}
