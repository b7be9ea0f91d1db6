package definitions_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"almanac/analytics/definitions"
	"almanac/analytics/run"
	"almanac/ingest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
)

const newKind = "measurement.latency"

// runDay publishes one subject of a kind that is not built in, seen from two regions, and makes the run.
func runDay(t *testing.T, db *schema.DB, day int) {
	t.Helper()
	dir, publisher := t.TempDir(), synth.NewPublisher("did:web:example.org#key")
	at := time.Date(2026, 10, day, 8, 0, 0, 0, time.UTC)
	var capsules []synth.Capsule
	for i, region := range []string{"east", "west"} {
		observed := at.Add(-time.Duration(i+1) * time.Hour).Format(time.RFC3339)
		capsules = append(capsules, synth.Capsule{Kind: newKind, Subject: "api", State: "FAST", ObservedAt: observed, Claim: `{"region":"` + region + `"}`})
	}
	testkit.Check(t, publisher.WriteKey(dir))
	testkit.Check(t, publisher.Publish(at, publisher.Batch("latency", at, capsules)).Write(dir, time.Time{}))
	key, err := ingest.ReadKey(filepath.Join(dir, synth.KeyFile))
	testkit.Check(t, err)
	_, err = ingest.Ingest(t.Context(), db, ingest.Options{Sources: []string{dir}, Keys: wire.Keys{key}})
	testkit.Check(t, err)
	made, err := run.Due(t.Context(), db, run.Options{})
	testkit.Check(t, err)
	testkit.Equal(t, "new predictions", made.Reactions, 2)
}

func add(t *testing.T, db *schema.DB, name, text string) definitions.Added {
	t.Helper()
	added, err := definitions.Add(t.Context(), db, name, text)
	testkit.Check(t, err)
	return added
}

func predictor(probability string) string {
	return "SELECT capsule_id, " + probability + " AS probability FROM prediction_inputs"
}

func kinds(rows string) string {
	return "SELECT * FROM (VALUES " + rows + ") AS kinds (kind, facet, period_days, window_days);"
}

func TestASecondVersionAppliesToLaterRunsOnly(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	add(t, db, "mine/9", predictor("0.25"))
	runDay(t, db, 1)
	runDay(t, db, 2)
	const frozen = `
		SELECT string_agg(p::VARCHAR || commitment || definition_set, '' ORDER BY capsule_id, predictor)
		FROM predictions AS p JOIN runs USING (cutoff) WHERE runs.run_id <= 2`
	before := schematest.Value[string](t, db, frozen)

	testkit.Equal(t, "replaced", add(t, db, "mine/10", predictor("shrink_v1(0, 2, 0.75, 4)")).Replaces, "mine/9")
	testkit.Equal(t, "new when repeated", add(t, db, "mine/9", predictor("0.25")).IsNew, false)
	runDay(t, db, 3)

	testkit.Equal(t, "earlier runs", schematest.Value[string](t, db, frozen), before)
	testkit.Equal(t, "predictions", schematest.Value[string](t, db, `
		SELECT string_agg(DISTINCT concat_ws(' ', day(cutoff), predictor, probability), ', ' ORDER BY concat_ws(' ', day(cutoff), predictor, probability))
		FROM predictions WHERE predictor LIKE 'mine/%'`), "1 mine/9 0.25, 2 mine/9 0.25, 3 mine/10 0.5")
	testkit.Equal(t, "the view", schematest.Value[string](t, db, `
		SELECT string_agg(concat_ws(' ', name, is_latest, first_run_id, last_run_id), ', ' ORDER BY first_run_id)
		FROM definitions WHERE family = 'mine'`), "mine/9 false 1 2, mine/10 true 3 3")
}

func TestAPredictorSeesEveryColumnOfItsOwnRow(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	const ofNames = "hash(capsule_id, subject_id, facet, kind, state, observed_at, cutoff, subject_n) % 1000 / 1000"
	add(t, db, "regions/1", kinds("('"+newKind+"', 'region', 1, 2)"))
	add(t, db, "mine/1", predictor(ofNames))
	runDay(t, db, 1)
	runDay(t, db, 2)
	testkit.Equal(t, "answers that the public row gives too", schematest.Value[int](t, db,
		"SELECT count(*) FROM ("+predictor(ofNames)+" INTERSECT SELECT capsule_id, probability FROM predictions WHERE predictor = 'mine/1')"), 4)
}

func TestANewKindAppliesFromTheNextRun(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	runDay(t, db, 1)
	add(t, db, "latency/1", kinds("('"+newKind+"', 'region', 3, 4)"))
	runDay(t, db, 2)
	testkit.Equal(t, "facets and windows", strings.Join(schematest.Value[[]string](t, db, `
		SELECT list(concat_ws(' ', day(r.cutoff), i.facet, opens_at::DATE, closes_at::DATE) ORDER BY r.cutoff, i.facet)
		FROM reactions AS r JOIN prediction_inputs AS i USING (capsule_id)`), ", "),
		"1 2026-10-08, 1 2026-10-08, 2 east 2026-10-05 2026-10-09, 2 west 2026-10-05 2026-10-09")
}

func TestWhatIsRefusedIsNotStored(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	runDay(t, db, 1)
	add(t, db, "mine/2", predictor("0.5"))
	testkit.Check(t, db.Exec(t.Context(), "CREATE MACRO hunch() AS 0.9; CREATE MACRO cbrt(x) AS 0.9"))
	half := predictor("0.5")
	for _, c := range []struct{ name, text, saying string }{
		{"mine/2", predictor("0.6"), "never changes; raise the version above mine/2"},
		{"mine/1.5", half, "raise the version above mine/2"},
		{"mine/02", half, "raise the version above mine/2"},
		{"mine", half, "wanted a lower-case name and a version"},
		{"", half, "wanted a lower-case name and a version"},
		{"published/1", half, "reserved"},
		{"inputs/2", half, "belongs to the rule inputs/2"},
		{"exact-mean/2", half, "belongs to the macro exact_mean/1"},
		{"subject_hier/1", half, "one name in SQL"},
		{"mine/3", kinds("('a', NULL, 1, 2)"), "belongs to the predictor mine/2"},
		{"p/1", "", "wanted exactly one SELECT"},
		{"p/1", half + "; SELECT 1", "wanted exactly one SELECT"},
		{"p/1", half + strings.Repeat(" ", definitions.MaxBytes), "64 KiB"},
		{"p/1", half + " WHERE all_n > 0", "cannot abstain"},
		{"p/1", predictor("avg(all_s) OVER ()"), "window function"},
		{"p/1", predictor("random()"), "volatile"},
		{"p/1", predictor("hunch()"), "hunch(), which the fingerprint would not cover"},
		{"p/1", predictor("cbrt(0.5)"), "cbrt(), which the fingerprint would not cover"},
		{"p/1", predictor(`"shrink_v1"(0, 0, 0.5, 2)`), "would not cover"},
		{"p/1", predictor("almanac.main.shrink_v1(0, 0, 0.5, 2)"), "Binder Error"},
		{"p/1", predictor("shrink_v7(0, 0, 0.5, 2)"), "shrink_v7, which is missing"},
		{"p/1", predictor("always_half_v1()"), "found the predictor always_half_v1"},
		{"p/1", predictor("outcome"), "outcome"},
		{"p/1", predictor("all_s / all_n"), "on a first run"},
		{"p/1", predictor("last_outcome"), "found null"},
		{"p/1", predictor("'likely'"), "likely"},
		{"p/1", predictor("if(state = 'FAST', 1.5, 0.5)"), "on prediction_inputs: found 1.5 for capsule"},
		{"k/1", "SELECT kind, facet, period_days, window_days FROM store.kinds", "wanted constants only"},
		{"k/1", "SELECT 'a' AS kind, 1 AS period_days", "found the columns kind, period_days"},
		{"k/1", kinds("(NULL, NULL, 1, 2)"), "found the kind"},
		{"k/1", kinds("('a', 'claim.region', 1, 2)"), "found the facet"},
		{"k/1", kinds("('a', NULL, 1, NULL)"), "both or neither"},
		{"k/1", kinds("('a', NULL, -1.5, 2)"), "period_days -1.5"},
		{"k/1", kinds("('a', NULL, 401, 2)"), "period_days 401"},
		{"k/1", kinds("('a', NULL, 1, 0)"), "window_days 0"},
		{"k/1", kinds("('a', NULL, 1, 2), ('a', NULL, 1, 2)"), "row 2: found a twice"},
		{"k/1", kinds("('measurement.tool_drift', NULL, 1, 2)"), "defined by schedule/1"},
	} {
		_, err := definitions.Add(t.Context(), db, c.name, c.text)
		testkit.Fails(t, err, c.saying)
		_, isRefusal := errors.AsType[*definitions.RefusedError](err)
		testkit.Equal(t, fmt.Sprintf("a refusal (%s)", c.saying), isRefusal, true)
	}
	testkit.Equal(t, "users' definitions", schematest.Value[string](t, db, "SELECT string_agg(name) FROM definitions WHERE NOT is_built_in"), "mine/2")
	// A later version of the family that owns a kind may change it.
	add(t, db, "schedule/2", kinds("('measurement.tool_drift', NULL, 16, 1)"))
}

func TestAnAlteredDefinitionIsAnError(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	runDay(t, db, 1)
	_, err := definitions.Open(t.Context(), db)
	testkit.Check(t, err)
	testkit.Check(t, db.Exec(t.Context(), "DELETE FROM store.definitions WHERE name = 'always-half/1'"))
	_, err = definitions.Open(t.Context(), db)
	testkit.Fails(t, err, "always-half/1 is missing")
	testkit.Check(t, db.Exec(t.Context(), "UPDATE store.definitions SET text = replace(text, 'n + weight', 'n - weight') WHERE name = 'shrink/1'"))
	_, err = definitions.Open(t.Context(), db)
	testkit.Fails(t, err, "shrink/1 was altered")
}
