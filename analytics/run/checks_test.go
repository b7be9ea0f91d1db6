package run_test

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

	"almanac/analytics/audit"
	"almanac/analytics/controls"
	"almanac/analytics/controls/agentcard"
	"almanac/analytics/reports/explain"
	"almanac/analytics/run"
	"almanac/internal/progress"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
	"almanac/sql"
)

func generated(t testing.TB, db *schema.DB, days int) {
	t.Helper()
	dir := t.TempDir()
	testkit.Check(t, synth.Archive{Seed: 3, Start: start, Days: days, PerDay: 40}.Write(t.Context(), dir))
	load(t, db, dir)
}

func TestTheIntegrityControlSeesAVerifierThatAcceptsEverything(t *testing.T) {
	t.Parallel()
	acceptAll := func() controls.Verifier {
		return func(*wire.Capsule, string) bool { return true }
	}
	for wanted, verifier := range map[string]func() controls.Verifier{"rejected": nil, "not_rejected": acceptAll} {
		db := schematest.Warehouse(t, schema.Options{})
		generated(t, db, 1)
		_, err := run.Due(t.Context(), db, run.Options{Verifier: verifier})
		testkit.Check(t, err)
		testkit.Equal(t, "results", schematest.Value[string](t, db, "SELECT string_agg(DISTINCT result) FROM control_tally WHERE control = 'integrity_control'"), wanted)
		testkit.Equal(t, "gaps", schematest.Value[int](t, db, "SELECT count(*) FROM reactions WHERE negative_control = 'mirror_gap'"), 0)
		testkit.Equal(t, "the gate is open", audit.Gate(t.Context(), db, 0) == nil, wanted == "rejected")
	}
}

// edited runs check on a copy of a warehouse in which something was changed behind its back.
func edited(t *testing.T, original []byte, edit string, check func(db *schema.DB)) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "edited.duckdb")
	testkit.WriteFile(t, path, original)
	db := schematest.Warehouse(t, schema.Options{Path: path})
	testkit.Check(t, db.Exec(t.Context(), edit))
	check(db)
}

func finishedWarehouse(t *testing.T) []byte {
	t.Helper()
	db := schematest.Warehouse(t, schema.Options{})
	generated(t, db, 4)
	runDue(t, db)
	testkit.Check(t, db.Close())
	return testkit.ReadFile(t, db.Options.Path)
}

func TestEachAuditFires(t *testing.T) {
	t.Parallel()
	original := finishedWarehouse(t)
	edits := map[string]string{
		"future_outcome":           "UPDATE store.reactions SET all_n = all_n + 1 WHERE capsule_key = 100",
		"negative_duration":        "UPDATE store.reactions SET closes_at = '2020-01-01' WHERE capsule_key = 100",
		"probability_out_of_range": "UPDATE store.predictions SET probability = 'nan' WHERE prediction_key = 1",
		"not_a_number":             "UPDATE rollup.scoreboards SET log_loss = 'nan' WHERE run_id = 3",
		"open_for_ever":            "UPDATE store.reactions SET closes_at = 'infinity' WHERE capsule_key = 100",
		"duplicate_reaction":       "INSERT INTO store.reactions FROM store.reactions WHERE capsule_key = 100",
		"control_cannot_fail":      "UPDATE store.controls SET integrity_control = 'not_rejected' WHERE capsule_key = 100",
		"broken_chain":             "UPDATE store.predictions SET probabilities = [0.51] || probabilities[2:] WHERE prediction_key = 1",
		"parts_do_not_add_up":      "DELETE FROM store.controls WHERE capsule_key = 100",
	}
	for _, query := range sql.Audits() {
		edited(t, original, edits[query.Name], func(db *schema.DB) {
			audited, err := audit.Run(t.Context(), db, 0, false)
			testkit.Check(t, err)
			if !slices.ContainsFunc(audited.Faults, func(f audit.Finding) bool { return f.Audit == query.Name }) {
				t.Errorf("%s did not fire: found %v", query.Name, audited.Faults)
			}
			testkit.Check(t, audit.Gate(t.Context(), db, 4))
			testkit.Check(t, audited.Acknowledge(t.Context(), db, ""))
			testkit.Check(t, audit.Gate(t.Context(), db, 0))
		})
	}
	edited(t, original, `
		UPDATE store.reactions SET observed_at = NULL WHERE capsule_key = 100;
		UPDATE store.indexes SET gap_days = 2;
		UPDATE store.index_checks SET has_passed = false;
		UPDATE store.listings SET batch_root = reverse(batch_root)`, func(db *schema.DB) {
		db.Options.Now = func() time.Time { return start.AddDate(1, 0, 0) }
		audited, err := audit.Run(t.Context(), db, 0, true)
		testkit.Check(t, err)
		testkit.Equal(t, "faults and defects", fmt.Sprint(len(audited.Faults), len(audited.Defects)), fmt.Sprint(0, len(sql.Defects())))
	})
	edited(t, original, "SELECT 1", func(db *schema.DB) {
		db.Options.Now = func() time.Time { return start.AddDate(0, 0, 5) }
		audited, err := audit.Run(t.Context(), db, 0, true)
		testkit.Check(t, err)
		testkit.Equal(t, "findings in a sound warehouse", fmt.Sprint(audited.Faults, audited.Defects), "[] []")
	})
}

func TestReplaySkipsControlsOfAnOlderMirror(t *testing.T) {
	t.Parallel()
	edited(t, finishedWarehouse(t), `
		UPDATE store.runs SET controls = [replace(v, 'tool_drift/', 'tool_drift/0.') FOR v IN controls] WHERE run_id = 2;
		UPDATE store.controls SET sentence = 'older' WHERE run_id = 2 AND capsule_key IN (SELECT capsule_key FROM store.capsules WHERE kind LIKE '%drift')`,
		func(db *schema.DB) {
			replayed, err := run.Replay(t.Context(), db, "", progress.Display{})
			testkit.Check(t, err)
			testkit.Equal(t, "skipped and differing", fmt.Sprint(replayed.SkippedControls, replayed.Differences), "6 []")
		})
}

// The real capsules are signed again here, as their own batches are not at hand.
func TestRealCapsulesAndTheRealCard(t *testing.T) {
	t.Parallel()
	publisher, dir := synth.NewPublisher(""), t.TempDir()
	files, err := filepath.Glob(testkit.Data(t, "real/capsules") + "/*.jsonl")
	testkit.Check(t, err)
	for _, file := range files {
		for line := range bytes.Lines(testkit.ReadFile(t, file)) {
			capsule, err := new(wire.Parser).Verify(bytes.TrimSpace(line))
			testkit.Check(t, err)
			record := wire.Record{Schema: wire.RecordSchema, AsOf: start.AddDate(0, 1, 5)}
			record.Summary = wire.Summary{Kind: capsule.Kind, Capsules: 1, States: map[string]int{capsule.State: 1}, Root: wire.Root([]wire.Hash{capsule.ID})}
			testkit.Check(t, (&synth.Batch{Signed: publisher.SignRecord(record), Gzip: line}).Write(filepath.Join(dir, capsule.StatedID)))
		}
	}
	testkit.Check(t, publisher.WriteKey(dir))
	db := schematest.Warehouse(t, schema.Options{})
	load(t, db, dir)
	runDue(t, db)
	testkit.Equal(t, "rejected, and no gap", schematest.Value[int](t, db, "SELECT count(*) FROM reactions WHERE integrity_control = 'rejected' AND negative_control <> 'mirror_gap'"), 26)

	probe := func(cards string) {
		source, err := agentcard.OpenFolder(cards)
		testkit.Check(t, err)
		scheduled, err := controls.ScheduledCards(t.Context(), db)
		testkit.Check(t, cmp.Or(err, controls.ProbeCards(t.Context(), scheduled, source, progress.Display{})))
		_, err = controls.RecordProbes(t.Context(), db, scheduled, false)
		testkit.Check(t, err)
	}
	const results = "SELECT string_agg(result || ' ' || len(evidence), ', ' ORDER BY probed_at) FROM probes WHERE starts_with(capsule_id, '894fc83f')"
	real, altered := testkit.Data(t, "real/agent-cards"), t.TempDir()
	testkit.Check(t, os.CopyFS(altered, os.DirFS(real)))
	card := filepath.Join(altered, "philongevity.com/agent-card.json")
	testkit.WriteFile(t, card, []byte(strings.Replace(string(testkit.ReadFile(t, card)), "4.99", "5.99", 1)))
	for _, cards := range []string{altered, altered, real, real} {
		probe(cards)
	}
	testkit.Equal(t, "probes", schematest.Value[string](t, db, results), "scheduled 1, can_fail 2")
	explained, err := explain.Target(t.Context(), db, "894FC83F")
	testkit.Check(t, err)
	testkit.Equal(t, "the frozen control, and the probes beside it", fmt.Sprint(explained.Capsule.Reaction.NegativeControl, len(explained.Capsule.Reaction.Probes)), "scheduled2")
}
