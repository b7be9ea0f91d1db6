package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/sql"
)

// nextRelease builds the program as it would be with some files added or replaced.
func nextRelease(t *testing.T, files map[string]string) (program string) {
	dir, overlay := t.TempDir(), struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range files {
		inTree, err := filepath.Abs("../../" + path)
		testkit.Check(t, err)
		overlay.Replace[inTree] = filepath.Join(dir, path)
		testkit.WriteFile(t, overlay.Replace[inTree], []byte(text))
	}
	described, err := json.Marshal(overlay)
	testkit.Check(t, err)
	testkit.WriteFile(t, filepath.Join(dir, "overlay.json"), described)
	program = filepath.Join(dir, "almanac")
	if said, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-overlay", filepath.Join(dir, "overlay.json"), "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	return program
}

func replaced(t *testing.T, text, old, new string) string {
	testkit.Equal(t, "times that the text has "+old, strings.Count(text, old), 1)
	return strings.Replace(text, old, new, 1)
}

// goOn gives a warehouse three days from this release and three from the next, and requires that the
// first stay as they were, that the others use only the new version of outcomes, and that all replay.
func goOn(t *testing.T, next string) (ask func(query string) string, d *desk) {
	d, daily := newDesk(t), generate(t, 6, 60)
	ask = func(query string) string {
		return strings.Fields(d.must(next, "query", "--format", "csv", "--as-of", "2100-01-01", "SELECT ("+query+") AS v"))[1]
	}
	const earlier = `SELECT md5(string_agg(r::VARCHAR, '' ORDER BY r::VARCHAR)) FROM (
		SELECT capsule_id, probability, outcome, scored_at, commitment FROM scores JOIN runs ON runs.cutoff = scored_at WHERE run_id <= 3) AS r`
	d.must("almanac", daily(3)...)
	before := d.value(earlier)
	d.must(next, daily(6)...)
	testkit.Equal(t, "the earlier runs", ask(earlier), before)
	testkit.Equal(t, "versions by run", ask("SELECT string_agg(name[-2:], '' ORDER BY run_id) FROM run_definitions WHERE name LIKE 'outcomes/%'"), "/2/2/2/9/9/9")
	testkit.Equal(t, "outcomes frozen twice", ask("SELECT count(*) - count(DISTINCT capsule_key) FROM store.outcomes"), "0")
	d.must(next, "replay")
	d.must(next, "verify", "export")
	return ask, d
}

func TestANewVersionOfARuleIsOneNewFile(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	ask, _ := goOn(t, nextRelease(t, map[string]string{
		"sql/rules/outcomes_v9.sql": replaced(t, sql.BuiltIn().Latest("outcomes").Text, "observation.state = prediction.state", "observation.state <> prediction.state"),
	}))
	testkit.Equal(t, "whether an outcome of 1 means that the state stayed, by run", ask(`
		SELECT string_agg(agrees, '' ORDER BY scored_at) FROM (
			SELECT scored_at, string_agg(DISTINCT ((state = next_state) = outcome)::INTEGER) AS agrees FROM history WHERE status = 'scored' GROUP BY scored_at)`), "11000")
}

func TestANewColumnIsARuleAndAMigration(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	file := func(path string) string { return string(testkit.ReadFile(t, "../../"+path)) }
	const tables, statuses, outcomes = "schema/tables/20_runs.sql", "sql/views/16_known_statuses.sql", "sql/views/34_outcomes.sql"
	ask, d := goOn(t, nextRelease(t, map[string]string{
		"sql/rules/outcomes_v9.sql": replaced(t, sql.BuiltIn().Latest("outcomes").Text, "'scored' AS status,", "'scored' AS status, observation.observed_at - prediction.observed_at AS waited,"),
		fmt.Sprintf("schema/migrations/%d/waited.sql", schema.FormatVersion+1): "ALTER TABLE store.outcomes ADD COLUMN waited INTERVAL;",
		tables:   replaced(t, file(tables), "    outcome TINYINT\n);\nCREATE TABLE store.refusals", "    outcome TINYINT,\n    waited INTERVAL\n);\nCREATE TABLE store.refusals"),
		statuses: replaced(t, file(statuses), "next_state,", "next_state, waited,"),
		outcomes: replaced(t, file(outcomes), " outcome,", " outcome, epoch(waited) AS seconds_waited,"),
	}))
	testkit.Equal(t, "runs with the column filled", ask("SELECT string_agg(DISTINCT run_id, '' ORDER BY run_id) FROM store.outcomes WHERE waited IS NOT NULL"), "456")
	// The export's earlier days have gained the column too, so one glob reads them all.
	const glob = "'export/data/outcomes/*/*/*.parquet'"
	answer, release := d.hold("read_only")
	defer release()
	testkit.Equal(t, "days with the column, and with values", answer("SELECT count(*) FROM parquet_schema("+glob+") WHERE name = 'seconds_waited'")+
		" "+answer("SELECT count(DISTINCT day) FROM "+glob+" WHERE seconds_waited > 0"), "6 3")
}
