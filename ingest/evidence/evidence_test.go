package evidence_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"almanac/ingest/evidence"
	"almanac/ingest/table"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

func TestAnImportIsWholeOrNothing(t *testing.T) {
	t.Parallel()
	db, path := schematest.Warehouse(t, schema.Options{}), filepath.Join(t.TempDir(), "evidence.csv")
	known := evidence.Vocabulary{Set: "test", Families: []string{"security"}, Sources: []string{"audit"}, Tiers: []string{"1"}}
	load := func(text string) (evidence.Report, error) {
		testkit.Check(t, os.WriteFile(path, []byte(text), 0o644))
		return evidence.Import(t.Context(), db, path, table.Options{}, known)
	}
	const good = "subject,family,source,tier,observed_at\n007,security,audit,1,2026-10-01T08:00:00Z\n"
	for row, saying := range map[string]string{
		",security,audit,1,2026-10-01":  `line 3: found subject ""`,
		"a,security,blog,1,2026-10-01":  `line 3: found source "blog"`,
		"a,security,audit,2,2026-10-01": `line 3: found tier "2"`,
		"a,security,audit,1,":           `line 3: found observed_at ""`,
		"a,security,audit,1,01/02/2026": `line 3: found observed_at "01/02/2026"`,
	} {
		_, err := load(good + row + "\n")
		testkit.Fails(t, err, saying)
	}
	testkit.Equal(t, "items after refusals", schematest.Value[int](t, db, "SELECT count(*) FROM trust_evidence"), 0)

	// One item, however often and however it is spelled.
	for i, text := range []string{
		good + "007,security,audit,1,2026-10-01T10:00:00+02:00\n",
		"\ufeffObserved At;Tier;Source;Family;Subject\r\n2026-10-01 08:00;1;audit;security; 007 \r\n",
	} {
		report, err := load(text)
		testkit.Check(t, err)
		testkit.Equal(t, "new items", report.New, 1-i)
		testkit.Equal(t, "repeats", report.Repeats, 1)
	}
	testkit.Equal(t, "subjects", schematest.Value[string](t, db, "SELECT string_agg(subject) FROM trust_evidence"), "007")
	testkit.Equal(t, "imports", schematest.Value[int](t, db, "SELECT count(*) FROM trust.imports"), 1)

	report, err := load(good + "caf\u00e9,security,audit,1,2026-10-01\ncafe\u0301,security,audit,1,2026-10-01\nCAF\u00c9,security,audit,1,2026-10-01\n")
	testkit.Check(t, err)
	testkit.Equal(t, "subjects that look alike", fmt.Sprint(report.Alike), "[[CAF\u00c9 caf\u00e9]]")
}
