package backup_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"almanac/exports/backup"
	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
)

// owner has a warehouse and a backup of it.
type owner struct {
	*testing.T
	db  *schema.DB
	dir string
}

func newOwner(t *testing.T) *owner {
	return &owner{t, schematest.Warehouse(t, schema.Options{}), filepath.Join(t.TempDir(), "saved")}
}

func (o *owner) exec(statements string) {
	o.Helper()
	testkit.Check(o, o.db.Exec(o.Context(), statements+"; CHECKPOINT"))
}

func (o *owner) backUp(checkBytes int64) backup.Report {
	o.Helper()
	report, err := backup.Write(o.Context(), o.db, backup.Options{Dir: o.dir, CheckBytes: checkBytes})
	testkit.Check(o, err)
	return report
}

func (o *owner) checkout(state string) *backup.Tree {
	o.Helper()
	tree, err := backup.Checkout(o.Context(), schema.Options{}, o.dir, state)
	testkit.Check(o, err)
	o.Cleanup(func() { testkit.Check(o, tree.Close()) })
	return tree
}

// restored is a new warehouse with the tables of a state.
func (o *owner) restored(state string) *schema.DB {
	o.Helper()
	db := schematest.Warehouse(o, schema.Options{})
	_, err := o.checkout(state).LoadTables(o.Context(), db)
	testkit.Check(o, err)
	return db
}

func (o *owner) faults() string {
	o.Helper()
	_, faults, err := backup.Verify(o.Context(), schema.Options{}, o.dir)
	testkit.Check(o, err)
	return fmt.Sprint(faults)
}

// flip changes one bit and, as a disk would, not the file's time.
func (o *owner) flip(name string) {
	o.Helper()
	path := filepath.Join(o.dir, name)
	info, err := os.Stat(path)
	testkit.Check(o, err)
	data := testkit.ReadFile(o, path)
	data[len(data)/2] ^= 1
	testkit.WriteFile(o, path, data)
	testkit.Check(o, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func objectOf(file manifest.File) string {
	return fmt.Sprintf("objects/%.2s/%[1]s", file.SHA256)
}

// contents are a table's columns, types and rows, in order.
func contents(t *testing.T, db *schema.DB, table string) string {
	return schematest.Value[string](t, db, "SELECT list(column_name || ' ' || column_type)::VARCHAR FROM (DESCRIBE "+table+")") +
		schematest.Value[string](t, db, "SELECT md5(list(the_row::VARCHAR ORDER BY rowid)::VARCHAR) FROM "+table+" AS the_row")
}

func TestTablesComeBackAsTheyWere(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	tables := map[string]string{
		"every":  "SELECT * EXCLUDE (empty_struct, tuple) FROM test_all_types()",
		"nested": `SELECT {'n': hugeint, 'INTERVAL': [interval], 'a "BIT)': map([1], [time_tz]), 's': 'x, ''y''', 'u': ubigint, 'b': blob} AS s, union_value(h := uhugeint) AS u FROM test_all_types()`,
		"names":  `SELECT 1 AS whole_row, 7 AS rowid, 2 AS copied, 3 AS c0, 4 AS "a "" b", 5 AS filename, '{"a": 1}'::JSON AS j, INTERVAL 1 MONTH AS span`,
		"empty":  "SELECT 1::HUGEINT AS n WHERE false",
		"long":   "SELECT hash(range) AS n FROM range(70001)",
	}
	for name, query := range tables {
		o.exec("CREATE TABLE imports." + name + " AS " + query)
	}
	o.backUp(0)
	for _, edit := range []string{"SELECT 1", "UPDATE imports.names SET c0 = 9", "CREATE OR REPLACE TABLE imports.names AS SELECT * REPLACE (INTERVAL 30 DAY AS span) FROM imports.names"} {
		o.exec(edit)
		testkit.Equal(t, edit+" changes the backup", o.backUp(0).FilesWritten > 0, edit != "SELECT 1")
	}
	restored := o.restored("")
	for name := range tables {
		testkit.Equal(t, name, contents(t, restored, "imports."+name), contents(t, o.db, "imports."+name))
	}
}

func TestAManifestsTypeIsOnlyAType(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	o.exec("CREATE TABLE imports.t AS SELECT 1 AS n")
	o.backUp(0)
	tree := o.checkout("")
	for _, text := range []string{"INTEGER) AS a, CAST(1 AS INTEGER", "INTEGER; SELECT 1", "INTEGER --", "ENUM(E'\\')", "ENUM('a)", ""} {
		tree.Manifest.Under("tables/imports.t/")[0].Types[0] = text
		_, err := tree.LoadTables(t.Context(), o.db)
		testkit.Fails(t, err, "found no type")
	}
}

func TestALargeTableIsReadOnlyWhereItChanged(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	o.exec("CREATE TABLE imports.long AS SELECT hash(range) AS n FROM range(200000)")
	whole := o.backUp(1).BytesWritten
	for _, edit := range []string{
		"INSERT INTO imports.long VALUES (1)",
		"UPDATE imports.long SET n = n + 1 WHERE rowid = 70000",
		"DELETE FROM imports.long WHERE rowid = 5",
	} {
		o.exec(edit)
		written := o.backUp(1).BytesWritten
		testkit.Equal(t, fmt.Sprint(edit, " writes ", written, " of ", whole, " bytes"), written > 0 && written < whole/3, true)
	}
	testkit.Equal(t, "rows", contents(t, o.restored(""), "imports.long"), contents(t, o.db, "imports.long"))

	// What makes an unchanged part free is that its layout stays while the warehouse is written to.
	layouts := func() (all []string) {
		for _, file := range o.checkout("").Manifest.Under("tables/imports.long/")[:3] {
			all = append(all, file.Layout)
		}
		return all
	}
	before := layouts()
	o.exec("INSERT INTO imports.long VALUES (2); INSERT INTO store.events VALUES (now(), 'run', true, '')")
	o.backUp(1)
	testkit.Equal(t, "layouts stay", slices.Equal(layouts(), before) && !slices.Contains(before, ""), true)
}

func TestADayCostsTheSameAfterTenTimesTheHistory(t *testing.T) {
	t.Parallel()
	const days = `
		INSERT INTO store.events SELECT '2027-01-01', 'run', true, sha256(((SELECT count(*) FROM store.events) + range)::VARCHAR) FROM range(3 * %[1]d);
		INSERT INTO store.runs BY NAME
		SELECT run_id, make_timestamptz(run_id) AS cutoff, cutoff AS recorded_at, '' AS definition_set, [] AS predictors, [] AS controls, sha256(run_id::VARCHAR) AS commitment
		FROM (SELECT (SELECT count(*) FROM store.runs) + range + 1 AS run_id FROM range(%[1]d))`
	o := newOwner(t)
	var costs []int64
	for _, history := range []int{300, 2700} {
		o.exec(fmt.Sprintf(days, history))
		o.backUp(1)
		var cost int64
		for range 4 {
			o.exec(fmt.Sprintf(days, 1))
			cost += o.backUp(1).BytesWritten
		}
		costs = append(costs, cost)
	}
	t.Log(costs)
	testkit.Equal(t, fmt.Sprint("bytes for four days: ", costs), costs[1] < 2*costs[0], true)
}

func TestEveryFileHasItsTurnAndIsMended(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	o.exec("CREATE TABLE imports.long AS SELECT hash(range) AS n FROM range(65536)")
	o.backUp(0)
	o.exec("INSERT INTO store.events VALUES (now(), 'run', true, '')")
	o.backUp(0)
	sound := testkit.Tree(t, o.dir, ".")
	var flipped []string
	for name := range sound {
		if !strings.HasPrefix(name, "spare/") {
			o.flip(name)
			flipped = append(flipped, name)
		}
	}
	testkit.Equal(t, "faults", strings.Count(o.faults(), "it is damaged"), len(flipped))

	var mended []string
	for turn := range 6 {
		report := o.backUp(int64(len(sound)) * (32 << 10) / 4)
		mended = append(mended, report.Mended...)
		testkit.Equal(t, "lost", len(report.Lost), 0)
		if turn == 0 {
			testkit.Equal(t, "the first check left some", len(mended) < len(flipped), true)
		}
	}
	testkit.Equal(t, "mended", fmt.Sprint(slices.Sorted(slices.Values(mended))), fmt.Sprint(slices.Sorted(slices.Values(flipped))))
	found := testkit.Tree(t, o.dir, ".")
	delete(found, "next-check")
	testkit.SameFiles(t, "the backup", found, sound)
}

func TestWhatCannotBeMendedIsNamedOnceAndKept(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	o.exec("CREATE TABLE imports.long AS SELECT hash(range) AS n FROM range(65540)")
	first := o.backUp(0).State
	object := objectOf(o.checkout("").Manifest.Under("tables/imports.long/")[0])
	o.exec("DROP TABLE imports.long")
	testkit.Equal(t, "what the first state alone holds", fmt.Sprint(o.backUp(0).Previous.Extra), "[65,540 rows of imports.long]")
	o.flip(object)
	testkit.Equal(t, "lost", fmt.Sprint(o.backUp(0).Lost, o.backUp(0).Lost), "["+object+"] []")
	testkit.Equal(t, "set aside", len(testkit.Tree(t, o.dir, "damaged")), 1)
	testkit.Equal(t, "faults", o.faults(), "["+object+": it is missing]")
	testkit.Equal(t, "rows that are left", schematest.Value[int](t, o.restored(first), "SELECT count(*) FROM imports.long"), 4)

	_, err := backup.Remove(t.Context(), schema.Options{}, o.dir, []string{first})
	testkit.Check(t, err)
	testkit.Equal(t, "faults", o.faults(), "[]")
}

func TestNothingIsRemovedWhileAStateCannotBeRead(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	var names []string
	for n := range 3 {
		o.exec(fmt.Sprint("CREATE OR REPLACE TABLE imports.t AS SELECT ", n))
		names = append(names, o.backUp(0).State)
	}
	o.flip("states/" + names[1] + ".json")
	o.flip("spare/states/" + names[1] + ".json")
	before := testkit.Tree(t, o.dir, ".")
	_, err := backup.Remove(t.Context(), schema.Options{}, o.dir, names[:1])
	testkit.Fails(t, err, "nothing was removed")
	testkit.SameFiles(t, "the backup", testkit.Tree(t, o.dir, "."), before)

	removed, err := backup.Remove(t.Context(), schema.Options{}, o.dir, names[:2])
	testkit.Check(t, err)
	testkit.Equal(t, "objects went too", removed.Files > 4, true)
	testkit.Equal(t, "faults", o.faults(), "[]")
}

func TestAKillBetweenTwinsIsNoFault(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	state := o.backUp(0).State
	testkit.WriteFile(t, filepath.Join(o.dir, objectOf(manifest.File{SHA256: wire.Sum(nil)})), nil)
	testkit.Check(t, os.Remove(filepath.Join(o.dir, "spare/states", state+".json")))
	testkit.Equal(t, "faults", o.faults(), "[]")

	needed := "spare/" + objectOf(o.checkout("").Manifest.Files[0])
	testkit.Check(t, os.Remove(filepath.Join(o.dir, needed)))
	testkit.Equal(t, "faults", o.faults(), "["+needed+": it is missing]")
	testkit.Equal(t, "mended", len(o.backUp(0).Mended), 3)
}

func requirePrivate(t *testing.T, dir string) {
	t.Helper()
	testkit.Check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: found the mode %v, wanted its owner's alone", path, info.Mode())
		}
		return err
	}))
}

func TestABackupIsItsOwnersAlone(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	o.exec("CREATE TABLE imports.long AS SELECT hash(range) AS n FROM range(20000)")
	testkit.Check(t, os.Chmod(o.db.Options.Path, 0o640))
	testkit.Check(t, os.Mkdir(o.dir, 0o755))
	o.backUp(1)
	requirePrivate(t, o.dir)
}

// stopsAfter is a context that is cancelled once it has been asked so many times.
type stopsAfter struct {
	context.Context
	calls *int
}

func (c stopsAfter) Err() error {
	if *c.calls--; *c.calls < 0 {
		return context.Canceled
	}
	return nil
}

// testdata/format1.tar.gz is a backup that the release of format 1 made of a demo of two days, with a table and forecasts.
func TestAFormatOneBackupBecomesTheFirstState(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	unpack := func(more ...string) {
		testkit.Check(t, os.MkdirAll(o.dir, 0o755))
		testkit.Check(t, exec.Command("tar", append([]string{"-xzf", "testdata/format1.tar.gz", "-C", o.dir}, more...)...).Run())
	}
	unpack()
	original := testkit.Tree(t, o.dir, ".")
	delete(original, manifest.Name)
	requireOriginal := func(when, state string) {
		tree := o.checkout(state)
		testkit.SameFiles(t, when, testkit.Tree(t, tree.Dir, "."), original)
		testkit.Equal(t, when+": runs and faults", fmt.Sprint(len(tree.Manifest.Runs), tree.Faults), "2 []")
	}
	testkit.Equal(t, "a nested number", schematest.Value[string](t, o.restored(""), "SELECT typeof(nested.n) || nested.n FROM imports.nested"), "HUGEINT18446744073709551615")

	calls := len(original) / 2
	_, err := backup.Write(stopsAfter{t.Context(), &calls}, o.db, backup.Options{Dir: o.dir})
	testkit.Fails(t, err, "canceled")
	requireOriginal("stopped among the objects", "")

	report := o.backUp(0)
	first := report.Previous.Name
	testkit.Equal(t, "the first state", fmt.Sprint(first[:6], report.Previous.Extra[:2]), "000001[2 runs 34 signed files]")
	requirePrivate(t, o.dir)
	upgraded := testkit.Tree(t, o.dir, ".")
	testkit.Equal(t, "old files", slices.ContainsFunc(slices.Collect(maps.Keys(upgraded)), backup.IsRestored), false)

	// What a kill leaves once the first state is written: the old manifest, and all, some or none of its files.
	for _, left := range [][]string{nil, {"./manifest.json", "./tables"}, {"./manifest.json"}} {
		for _, dir := range []string{"states/", "spare/states/"} {
			testkit.Check(t, os.Remove(filepath.Join(o.dir, dir+report.State+".json")))
		}
		unpack(left...)
		requireOriginal(fmt.Sprint("killed with ", left), "")
		testkit.Equal(t, "state", o.backUp(0).State, report.State)
		testkit.Equal(t, "files", len(testkit.Tree(t, o.dir, ".")), len(upgraded))
	}
	requireOriginal("at last", first)
	testkit.Equal(t, "faults", o.faults(), "[]")
}
