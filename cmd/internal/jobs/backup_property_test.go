package jobs_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"almanac/cmd/internal/jobs"
	"almanac/exports/backup"
	"almanac/ingest/table"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

var lives = flag.Int("lives", 1, "how many random lives of a warehouse and its backup to try")

// life is a warehouse to which things happen, and a record of what was backed up.
type life struct {
	*operator
	random *rand.Rand
	days   []string
	day    int
	dir    string
	// states has the rows that each state must give.
	states map[string]map[string]string
	// flipped are the backup's files that have a flipped bit now.
	flipped map[string]bool
}

func TestWhateverWasBackedUpCanBeRestored(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	for seed := range uint64(*lives) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			l := &life{
				operator: newOperator(t, ""), random: rand.New(rand.NewPCG(seed, 0)), days: generate(t, seed, 4),
				dir: filepath.Join(t.TempDir(), "saved"), states: map[string]map[string]string{}, flipped: map[string]bool{},
			}
			l.job()
			l.importTable()
			l.backUp()
			// Every event comes once in the shortest life, and more of them with the seed.
			events := []func(){l.job, l.importTable, l.backUp, l.rebuild, l.loseAndRestoreTheExport, l.loseAndRestoreAState, l.flip, l.flip}
			for range 4 * min(seed, 4) {
				events = append(events, events[l.random.IntN(8)], l.backUp)
			}
			for _, i := range l.random.Perm(len(events)) {
				l.now = l.now.Add(time.Hour)
				events[i]()
			}
			l.backUp()
			l.flip()
			for _, state := range slices.Sorted(maps.Keys(l.states)) {
				l.restore(state)
			}
		})
	}
}

// job loads any day, so that some come late and a rebuild gives another history.
func (l *life) job() {
	l.day = (l.day + 1 + l.random.IntN(2)) % len(l.days)
	l.Log("job for day", l.day)
	l.out = l.TempDir()
	l.daily(l.days[l.day])
}

func (l *life) importTable() {
	name, file := fmt.Sprint("t", l.random.IntN(2)), filepath.Join(l.TempDir(), "rows.jsonl")
	l.Log("import", name)
	var rows strings.Builder
	for range 1 + l.random.IntN(200) {
		fmt.Fprintf(&rows, `{"whole_row": 1, "nested": {"n": %d}}`+"\n", l.random.Uint64())
	}
	testkit.WriteFile(l, file, []byte(rows.String()))
	_, err := jobs.LoadTable(l.Context(), l.Env, file, func(db *schema.DB, source table.Source) (table.Imported, error) {
		return table.Import(l.Context(), db, source, table.Request{Table: name, MayReplace: true})
	})
	testkit.Check(l, err)
}

// rows leaves out the log's lines on restores, since each adds one.
func (l *life) rows(db *schema.DB) map[string]string {
	rows := schematest.PublicRows(l, db)
	rows["events"] = schematest.Value[string](l, db, "SELECT list(e ORDER BY e)::VARCHAR FROM store.events AS e WHERE action <> 'restore'")
	return rows
}

func (l *life) backUp() {
	l.with(func(db *schema.DB) {
		report, err := backup.Write(l.Context(), db, backup.Options{Dir: l.dir})
		testkit.Check(l, err)
		l.Log("backup", report.State)
		testkit.Equal(l, "mended and lost", fmt.Sprint(report.Mended, report.Lost), fmt.Sprint(slices.Sorted(maps.Keys(l.flipped)), []string{}))
		l.states[report.State] = l.rows(db)
	})
	clear(l.flipped)
}

// flip spares a file whose twin has a flipped bit: nothing survives the loss of every copy.
func (l *life) flip() {
	files := testkit.Tree(l, l.dir, "objects", "states", "spare")
	names := slices.Sorted(maps.Keys(files))
	for range 1 + len(names)/10 {
		name := names[l.random.IntN(len(names))]
		if original := strings.TrimPrefix(name, "spare/"); !l.flipped[original] && !l.flipped["spare/"+original] {
			files[name][l.random.IntN(len(files[name]))] ^= 1 << l.random.IntN(8)
			testkit.WriteFile(l, filepath.Join(l.dir, name), files[name])
			l.flipped[name] = true
		}
	}
	l.Log(len(l.flipped), "files have a flipped bit")
}

func (l *life) rebuild() {
	l.Log("rebuild")
	rebuilt, err := l.Rebuild(l.Context(), filepath.Join(l.TempDir(), "rebuilt.duckdb"))
	testkit.Check(l, err)
	l.Warehouse.Path = rebuilt.Path
}

func (l *life) loseAndRestoreTheExport() {
	l.Log("restore from the export")
	testkit.Check(l, os.Remove(l.Warehouse.Path))
	_, err := l.Restore(l.Context(), l.out, l.keys)
	testkit.Check(l, err)
}

func (l *life) loseAndRestoreAState() {
	names := slices.Sorted(maps.Keys(l.states))
	l.restore(names[l.random.IntN(len(names))])
}

func (l *life) restore(state string) {
	l.Log("restore", state)
	testkit.Check(l, os.Remove(l.Warehouse.Path))
	restored, err := l.RestoreState(l.Context(), l.dir, jobs.RestoreOptions{Keys: l.keys, State: state, Salvage: len(l.flipped) > 0})
	testkit.Check(l, err)
	testkit.Equal(l, "left out", len(restored.LeftOut), 0)
	l.with(func(db *schema.DB) {
		found := l.rows(db)
		testkit.Equal(l, "tables and views", len(found), len(l.states[state]))
		for name, rows := range l.states[state] {
			testkit.Equal(l, state+": "+name, found[name], rows)
		}
	})
}
