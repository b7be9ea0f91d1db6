package jobs_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"almanac/exports/publish"
	"almanac/ingest"
	"almanac/internal/hub/hubtest"
	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
)

// rewriteTables puts each Parquet file of the export's days through a query, as another release might have written it.
func (o *operator) rewriteTables(columns string, edit func(*manifest.File)) {
	m, err := manifest.Read(o.out)
	testkit.Check(o, err)
	db, err := schema.Scratch(o.Context(), schema.Options{Threads: 1})
	testkit.Check(o, err)
	defer db.Close()
	for i, file := range m.Files {
		if path := filepath.Join(o.out, file.Path); strings.HasPrefix(file.Path, "data/") {
			testkit.Check(o, db.Exec(o.Context(), fmt.Sprintf("COPY (SELECT %s FROM %s) TO %[2]s (COMPRESSION snappy, USE_TMP_FILE true)", columns, schema.Literal(path))))
			data := testkit.ReadFile(o, path)
			m.Files[i].Size, m.Files[i].SHA256 = int64(len(data)), wire.Sum(data)
		}
		edit(&m.Files[i])
	}
	o.writeManifest(m)
}

func (o *operator) writeManifest(m *manifest.Manifest) {
	slices.SortFunc(m.Files, func(a, b manifest.File) int { return strings.Compare(a.Path, b.Path) })
	document, err := m.Bytes()
	testkit.Check(o, err)
	testkit.WriteFile(o, filepath.Join(o.out, manifest.Name), document)
}

func (o *operator) publish() (publish.Report, error) {
	return o.Publish(o.Context(), publish.Options{Dir: o.out, Repo: ours}, false, true)
}

func TestANewEngineAloneReplacesNothingOnTheHub(t *testing.T) {
	t.Parallel()
	w, days := newWorld(t), generate(t, 1, 3)
	old := w.operator(9)
	old.isShown = true
	old.daily(days[:2]...)
	old.rewriteTables("*", func(*manifest.File) {})
	_, err := old.publish()
	testkit.Check(t, err)
	const damaged = "data/predictions/2026/09/2026-09-26.parquet"
	before := w.Files(ours.String())
	w.Seed(ours.String(), hubtest.Files{damaged: bytes.Replace(before[damaged], []byte("PAR1"), []byte("PAR0"), 1)})

	for _, commits := range []int{1, 0} {
		runner := w.operator(9)
		runner.isShown = true
		report, err := runner.dailyTo(ours, days...)
		testkit.Check(t, err)
		testkit.Equal(t, "restored, and commits", fmt.Sprint(report.Restore != nil, report.Publish.Commits), fmt.Sprint(true, commits))
	}
	replaced := slices.DeleteFunc(w.Head(ours.String()).Touched, func(path string) bool { return before[path] == nil || !strings.HasPrefix(path, "data/") })
	testkit.Equal(t, "files replaced", fmt.Sprint(replaced), "["+damaged+"]")
	verified, err := old.Verify(t.Context(), ingest.Options{Sources: []string{"hf://datasets/us/almanac"}})
	testkit.Check(t, err)
	testkit.Equal(t, "commitments and faults", fmt.Sprint(verified.Exports[0].Runs, verified.Faults), "3 []")
}
