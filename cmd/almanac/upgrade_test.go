package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"almanac/internal/testkit"
)

// format1Views are the views of data that format 1 documented, with their rows in the test's files.
var format1Views = strings.Fields(`batches calibration capsules comparisons control_tally history index_batches indexes outcomes
	prediction_inputs predictions probes reactions refusals run_definitions runs scoreboard scoreboard_by_day scoreboard_by_hindcast
	scoreboard_by_kind scores sources state_changes state_counts trust_cycles trust_evidence trust_index imports.owners`)

// digestQuery gives one word for the rows of some views, in the columns that the old file's have.
// It leaves out skill and the capsules' comparisons, which format 1 took over cold predictions too.
func digestQuery(t *testing.T, views []string) string {
	ask, release := withFormat1(t).hold("read_only")
	defer release()
	var parts []string
	for _, view := range views {
		columns := ask(`SELECT string_agg('"' || column_name || '"', ', ') FROM (DESCRIBE ` + view + ") WHERE column_name <> 'skill'")
		parts = append(parts, fmt.Sprintf(
			"(SELECT '%[1]s=' || count(*) || ':' || left(md5(coalesce(string_agg(r::VARCHAR, '' ORDER BY r::VARCHAR), '')), 8) FROM (SELECT %s FROM %[1]s %[3]s) AS r)",
			view, columns, map[string]string{"comparisons": "WHERE forecast_set <> 'capsules'"}[view]))
	}
	return "SELECT concat_ws(';', " + strings.Join(parts, ", ") + ")"
}

// oldAnswer is what the old file's own views say, to a plain client.
func oldAnswer(t *testing.T, query string) string {
	ask, release := withFormat1(t).hold("read_only")
	defer release()
	return ask("SET TimeZone = 'UTC'; " + query)
}

func (d *desk) warehouse() []byte { return testkit.ReadFile(d, filepath.Join(d.dir, "almanac.duckdb")) }

func (d *desk) edit(statements string) {
	ask, release := d.hold("read_write")
	testkit.Equal(d, statements, ask(statements+"; SELECT 1"), "1")
	release()
}

// fails runs almanac, and requires that it fails and says something.
func (d *desk) fails(saying string, args ...string) {
	d.Helper()
	if said, err := d.command("almanac", args...).CombinedOutput(); err == nil || !strings.Contains(string(said), saying) {
		d.Errorf("almanac %v: found %v and %q, wanted a failure that says %q", args, err, said, saying)
	}
}

func TestAWarehouseOfFormat1IsReadUpgradedAndGoesOn(t *testing.T) {
	t.Parallel()
	d, digest := withFormat1(t), digestQuery(t, format1Views)
	old, wanted := d.warehouse(), oldAnswer(t, digest)
	testkit.Equal(t, "views without rows in "+wanted, strings.Count(wanted, "=0:"), 2) // nothing was refused, or read from the Hub

	testkit.Equal(t, "rows, read from the old file", d.value(digest), wanted)
	testkit.Equal(t, "reading leaves it as it was", bytes.Equal(d.warehouse(), old), true)

	d.must("almanac", "upgrade")
	testkit.Equal(t, "rows once upgraded", d.value(digest), wanted)
	testkit.Equal(t, "the way back", bytes.Equal(testkit.ReadFile(t, filepath.Join(d.dir, "almanac.duckdb.format1")), old), true)
	for _, query := range []string{
		"SELECT md5(string_agg(e::VARCHAR, '' ORDER BY e)) FROM events AS e WHERE action <> 'migration'",
		"SELECT md5(text) FROM definitions WHERE name = 'outcomes/1'",
	} {
		testkit.Equal(t, query, d.value(query), oldAnswer(t, query))
	}
	const asOf = "SET VARIABLE as_of = '2026-09-28 12:00:00+00'; "
	testkit.Equal(t, "rows as of an earlier run", strings.Fields(d.must("almanac", "query", "--format", "csv", asOf+digest+" AS v"))[1], oldAnswer(t, asOf+digest))

	// More days give what a warehouse that began in this release gives, and the old days' files keep every value.
	d.must("cp", "-r", "export", "old-export")
	d.must("almanac", "daily", "archive", "--show-subjects")
	fresh := withFormat1(t)
	for _, command := range []string{
		"stand-in old.json new.json --as-of 2026-09-25", "definitions retire context-mix", "ingest archive/2026-09-26 archive/2026-09-27 --key archive/did.json", "run",
		"definitions add mine_v1.sql", "ingest archive/2026-09-28 archive/2026-09-29", "run", "definitions publish context-mix", "ingest archive", "run",
	} {
		fresh.must("almanac", append(strings.Fields(command), "--db", "new.duckdb")...)
	}
	fresh.env = append(fresh.env, "ALMANAC_DB=new.duckdb")
	for _, query := range []string{
		"SELECT count(*) || arg_max(commitment, run_id) FROM runs",
		"SELECT md5(string_agg(c::VARCHAR, '' ORDER BY c)) FROM (SELECT schema_name, table_name, column_name, column_index, data_type, is_nullable FROM duckdb_columns() WHERE schema_name <> 'imports') AS c",
		"SELECT string_agg(function_name, ';' ORDER BY function_name) FROM duckdb_functions() WHERE database_name = 'almanac' AND function_name <> 'cards_v1' AND function_name NOT LIKE 'publication%'",
	} {
		testkit.Equal(t, query, d.value(query), fresh.value(query))
	}
	ask, release := d.hold("read_only")
	for table := range strings.FieldsSeq("capsules reactions prediction_inputs predictions outcomes scores scoreboard state_counts") {
		was, is := fmt.Sprintf("'%s/old-export/data/%s/*/*/*.parquet'", d.dir, table), fmt.Sprintf("'%s/export/data/%s/*/*/*.parquet'", d.dir, table)
		columns := ask("SELECT string_agg(column_name, ', ') FROM (DESCRIBE FROM " + was + ") WHERE column_name <> 'skill'")
		testkit.Equal(t, "rows lost from "+table, ask(fmt.Sprintf("SELECT count(*) FROM (SELECT %[2]s FROM %[1]s EXCEPT ALL SELECT %[2]s FROM %[3]s)", was, columns, is)), "0")
	}
	release()
	d.must("almanac", "trust-index", "cycle", "--at", "2026-11-01")
	d.must("almanac", "replay")
	d.must("almanac", "verify", "export", "--key", "archive/did.json")

	// What it now writes restores both the old runs and the new.
	d.must("almanac", "backup", "backup")
	d.must("almanac", "restore", "backup", "--key", "archive/did.json", "--db", "again.duckdb")
	d.must("almanac", "restore", "export", "--key", "archive/did.json", "--db", "exported.duckdb")
	wanted = d.value(digest)
	d.env = append(d.env, "ALMANAC_DB=again.duckdb")
	testkit.Equal(t, "rows from the new backup", d.value(digest), wanted)
	d.must("almanac", "replay")
}

func TestAnExportAndABackupOfFormat1AreRestored(t *testing.T) {
	t.Parallel()
	isOnlyInBackups := func(view string) bool {
		return strings.HasPrefix(view, "trust_") || slices.Contains([]string{"imports.owners", "scoreboard", "calibration", "comparisons"}, view)
	}
	for source, views := range map[string][]string{"backup": format1Views, "export": slices.DeleteFunc(slices.Clone(format1Views), isOnlyInBackups)} {
		d, digest := withFormat1(t), digestQuery(t, views)
		d.env = append(d.env, "ALMANAC_DB=restored.duckdb")
		d.must("almanac", "verify", source, "--key", "archive/did.json")
		d.must("almanac", "restore", source, "--key", "archive/did.json")
		testkit.Equal(t, "rows from the "+source, d.value(digest), oldAnswer(t, digest))
		d.must("almanac", "daily", "archive", "--show-subjects")
		d.must("almanac", "replay")
	}
	d := withFormat1(t)
	testkit.Equal(t, "it says what it left", strings.Contains(d.must("almanac", "reproduce", "--export", "export"), "another release made them"), true)
	const changes = "SELECT count(*) || md5(string_agg(c::VARCHAR, '' ORDER BY c)) AS v FROM state_changes AS c"
	testkit.Equal(t, "changes, from the old export", strings.Fields(d.must("almanac", "query", "--format", "csv", "--export", "export", changes))[1], d.value(changes))
}

func TestAnUpgradeThatDoesNotVerifyLeavesTheFileAsItWas(t *testing.T) {
	t.Parallel()
	const flip = "UPDATE store.reactions SET all_n = all_n + 1 WHERE capsule_key = 100"
	for edit, saying := range map[string]string{
		flip: "in reactions, run 5",
		"UPDATE trust.scores SET index_value = 1":                                   "in trust.scores",
		"UPDATE store.definitions SET text = text || '--' WHERE name = 'windows/1'": "windows/1 was altered",
	} {
		d := withFormat1(t)
		d.edit(edit)
		before := d.warehouse()
		d.fails(saying, "run")
		left, err := filepath.Glob(filepath.Join(d.dir, "almanac.duckdb.[df]*"))
		testkit.Check(t, err)
		testkit.Equal(t, "unchanged, and with no copy beside it", fmt.Sprint(bytes.Equal(d.warehouse(), before), left), "true []")
	}
	d := withFormat1(t)
	d.edit(flip + "; INSERT INTO store.errata VALUES ('future_outcome', 5, 1, '', '', now())")
	d.must("almanac", "upgrade")
}

func TestAnUpgradeKeepsWhatAKilledJobLeftInTheLog(t *testing.T) {
	t.Parallel()
	d := withFormat1(t)
	d.edit("PRAGMA disable_checkpoint_on_shutdown; INSERT INTO imports.owners VALUES ('c', 'Cy', NULL)")
	testkit.Equal(t, "there is a log", exists(filepath.Join(d.dir, "almanac.duckdb.wal")), true)
	const count = "SELECT count(*) FROM imports.owners"
	testkit.Equal(t, "read", d.value(count), "3")
	d.must("almanac", "upgrade")
	testkit.Equal(t, "upgraded", d.value(count), "3")
	testkit.Equal(t, "kept", d.must("almanac", "query", count, "--db", "almanac.duckdb.format1"), d.must("almanac", "query", count))
}

func TestAKilledUpgradeLosesNothing(t *testing.T) {
	t.Parallel()
	digest := digestQuery(t, format1Views)
	k, wanted, d := withFormat1(t).newKiller(2, "upgrade"), oldAnswer(t, digest), withFormat1(t)
	old := d.warehouse()
	for k.hasMore() {
		k.stop(d, syscall.SIGKILL, "upgrade")
		if !bytes.Equal(d.warehouse(), old) {
			testkit.Equal(t, "if not the old file, the whole new one", d.value("SELECT version FROM store.format")+d.value(digest), "2"+wanted)
			testkit.Equal(t, "the way back", bytes.Equal(testkit.ReadFile(t, filepath.Join(d.dir, "almanac.duckdb.format1")), old), true)
			d = withFormat1(t)
		}
	}
	d.must("almanac", "upgrade")
	testkit.Equal(t, "rows after the kills", d.value(digest), wanted)
	testkit.Equal(t, "a draft is left", exists(filepath.Join(d.dir, "almanac.duckdb.draft")), false)
}

func TestDroppedRollupsAreMadeAgain(t *testing.T) {
	t.Parallel()
	d, daily, digest := newDesk(t), generate(t, 4, 30), digestQuery(t, []string{"scoreboard", "calibration", "comparisons", "control_tally"})
	d.must("almanac", daily(3)...)
	wanted := d.value(digest)
	d.edit("DROP SCHEMA rollup CASCADE")
	testkit.Equal(t, "read without them", d.value(digest), wanted)
	d.must("almanac", daily(4)...)
	d.edit("DELETE FROM rollup.levels")
	d.fails("rollup.levels", "replay")
	d.must("almanac", "upgrade")
	d.must("almanac", "replay")
}

func TestACopyThatTakesTheFilesPlaceKeepsItsOwnerAndMode(t *testing.T) {
	t.Parallel()
	if os.Getuid() != 0 {
		t.Skip("only root can give a file away")
	}
	d := withFormat1(t)
	path := filepath.Join(d.dir, "almanac.duckdb")
	testkit.Check(t, os.Chown(path, 1234, 4321))
	testkit.Check(t, os.Chmod(path, 0o640))
	d.must("almanac", "upgrade")
	_, release := d.hold("read_only")
	defer release()
	d.must("almanac", "daily", "archive", "--show-subjects")
	testkit.Equal(t, "after an upgrade, and a job beside a reader", strings.Join(strings.Fields(d.must("ls", "-n", path))[:4], " "), "-rw-r----- 1 1234 4321")
}
