package table_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"almanac/ingest/table"
	"almanac/internal/arrowfile"
	"almanac/internal/testkit"
	"almanac/schema"
)

func engine(t *testing.T) *schema.DB {
	db, err := schema.Scratch(t.Context(), schema.Options{})
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, db.Close()) })
	return db
}

// read gives the cells of a column as expression reads them.
func read(t *testing.T, db *schema.DB, content, name string, expression func(*table.Table, table.Column) (string, error)) (string, error) {
	path := filepath.Join(t.TempDir(), "a[1].txt")
	testkit.Check(t, os.WriteFile(path, []byte(content), 0o644))
	file, err := table.Options{}.Open(t.Context(), db, path, "a.txt")
	if err != nil {
		return "", err
	}
	defer file.Close()
	column, err := file.Require(name)
	if err != nil {
		return "", err
	}
	cell, err := expression(file, column)
	if err != nil {
		return "", err
	}
	cells, err := schema.One[string](t.Context(), db, "SELECT string_agg(coalesce(("+cell+")::VARCHAR, '?'), ' ' ORDER BY row_number) FROM "+file.Relation)
	return cells, file.Explain(err)
}

func fraction(_ *table.Table, c table.Column) (string, error) { return c.Fraction(), nil }

func TestEveryWayOfSavingGivesTheSameCells(t *testing.T) {
	db := engine(t)
	const clean = "id,the_value\na,0.7\nb,0.007\n"
	var zipped, arrow bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write([]byte(clean))
	testkit.Check(t, err)
	testkit.Check(t, zipper.Close())
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	testkit.Check(t, err)
	path := filepath.Join(t.TempDir(), "a.parquet")
	testkit.Check(t, db.Exec(t.Context(), "COPY (SELECT unnest([0.7, 0.007])::FLOAT AS the_value) TO "+schema.Literal(path)))
	parquet, err := os.ReadFile(path)
	testkit.Check(t, err)
	testkit.Check(t, arrowfile.FromParquet(t.Context(), bytes.NewReader(parquet), &arrow))

	for name, content := range map[string]string{
		"clean": clean, "gzip": zipped.String(), "UTF-16": wide, "Parquet": string(parquet), "Arrow": arrow.String(),
		"JSON Lines":  "\ufeff{\"the_value\": 0.7}\r\n\r\n{\"the_value\": \"0.7%\"}",
		"semicolons":  "\ufeffID;The Value\r\na;0,7\r\n;\r\nb;0,7 %\r\n",
		"titles":      "sep=,\nMy report,\n\nid,the_value\na, 70% \nb,7e-3",
		"mixed ends":  "id,the_value\r\na,.7\rb,0.007\n \n",
		"quotes":      "\"id\",\"the_value\"\n\"a,\n\"\"a\",\"0,7\"\nb,0.007,\n",
		"row names":   ",the_value\n0,0.7\n1,0.007\n",
		"short lines": "id,the_value,note\na,0.7\nb,0.007,x\n",
	} {
		found, err := read(t, db, content, "the_value", fraction)
		if err != nil || found != "0.7 0.007" {
			t.Errorf("%s: found %q and %v", name, found, err)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	db := engine(t)
	for content, saying := range map[string]string{
		"":                             "found nothing",
		"PK\x03\x04":                   "wanted an .xlsx workbook",
		"a,b\n1,2\n":                   "found the columns a, b, wanted one named p",
		"p,p\n1,2\n":                   "2 columns named p",
		"id,p\na,1\nb,1\n\nc,0,5\n":    "a.txt, line 5: found 3 cells",
		"id,p\na,1\ncaf\xe9,1\n":       "line 3: found bytes that are not UTF-8",
		"id,p\na,1\nb,1\n\"c,1\nd,1\n": "line 4: found a quoted cell",
		"{\"p\": 1}\n{\"p\": oops}\n":  "a.txt",
	} {
		_, err := read(t, db, content, "p", fraction)
		testkit.Fails(t, err, saying)
	}
}

func TestTimesAreNeverGuessed(t *testing.T) {
	db := engine(t)
	times := func(cells ...string) (string, error) {
		return read(t, db, "id;at\n\nx;"+strings.Join(cells, "\nx;"), "at", func(file *table.Table, c table.Column) (string, error) { return file.Time(t.Context(), c) })
	}
	for wanted, cells := range map[string][]string{
		"2026-02-13 00:00:00+00": {"2026-02-13", "2026/2/13", "20260213", "13.02.2026", "13/02/2026", "2/13/2026", "13 Feb 2026", "February 13, 2026", "13-Feb-2026"},
		"2026-02-13 14:05:00+00": {"2026-02-13T14:05:00Z", "2026-02-13 14:05", "2026-02-13T16:05+02:00", "2026-02-13 09:05:00 -0500", "2/13/2026 2:05 PM", "2026-02-13 14:05:00 UTC",
			"2026-02-13 14:5:0", "1770991500", "1770991500.0", "1770991500000", "1770991500000000", "1770991500000000000"},
		"1999-01-01 00:00:00.25+00": {"915148800.25", "915148800250"},
		"?":                         {"", "NA"},
	} {
		for _, cell := range cells {
			if found, err := times(cell); err != nil || found != wanted {
				t.Errorf("%s: found %q and %v, wanted %s", cell, found, err, wanted)
			}
		}
	}
	found, err := times("01/02/2026", "13/02/2026")
	testkit.Check(t, err)
	testkit.Equal(t, "a date that another explains", found, "2026-02-01 00:00:00+00 2026-02-13 00:00:00+00")
	_, err = times("01/01/2026", "01/02/2026")
	testkit.Fails(t, err, `line 4: found at "01/02/2026", wanted the year first`)
	for _, cells := range [][]string{{"13/02/2026", "02/13/2026"}, {"01/02/26"}, {"46066"}, {"2026-02-30"}, {"2026-02-13 14:05 CST"}, {"infinity"}, {"2026021314"}, {"202602131405"}} {
		_, err := times(cells...)
		testkit.Fails(t, err, "wanted a time such as")
	}
}
