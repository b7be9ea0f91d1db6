package table_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/xuri/excelize/v2"

	"almanac/ingest/table"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// importer loads files into one table again and again.
type importer struct {
	*testing.T
	db *schema.DB
}

func newImporter(t *testing.T) importer {
	t.Parallel()
	return importer{t, schematest.Warehouse(t, schema.Options{})}
}

// load takes names and contents in turn.
func (i importer) load(r table.Request, files ...string) (table.Imported, error) {
	var source table.Source
	for n := 0; n < len(files); n += 2 {
		path := filepath.Join(i.TempDir(), "file")
		testkit.WriteFile(i, path, []byte(files[n+1]))
		source.Files = append(source.Files, table.File{Name: files[n], Path: path})
	}
	r.Table, r.MayReplace = "t", true
	return table.Import(i.Context(), i.db, source, r)
}

// rows gives the table as "a,b: 1,2; 3,4".
func (i importer) rows(imported table.Imported) string {
	var names []string
	for _, column := range imported.Columns {
		names = append(names, column.Name)
	}
	return strings.Join(names, ",") + ": " + schematest.Value[string](i, i.db,
		"SELECT string_agg(concat_ws(',', *COLUMNS(*)), '; ') FROM (SELECT coalesce(COLUMNS(*)::VARCHAR, '?') FROM imports.t)")
}

// expect wants the rows and how the file was read, or else an error that says so much.
func (i importer) expect(o table.Options, content, wanted string) {
	i.Helper()
	imported, err := i.load(table.Request{Options: o}, "f", content)
	if err != nil {
		if !strings.HasPrefix(wanted, "!") || !strings.Contains(err.Error(), wanted[1:]) {
			i.Errorf("%.200q: found %v, wanted %s", content, err, wanted)
		}
	} else if found := fmt.Sprint(i.rows(imported), " ", imported.Readings); found != wanted {
		i.Errorf("%.200q:\n found %s\nwanted %s", content, found, wanted)
	}
}

func TestTheHeaderIsFoundOrAskedFor(t *testing.T) {
	i := newImporter(t)
	for _, c := range [][2]string{
		{"\"a\",\"b\"\n\"r\",1,2\n\"s\",3,4\n", "row_name,a,b: r,1,2; s,3,4 [line 1]"},
		{"\"a\"\n\"1\",5\n\"2\",6\n", "row_name,a: 1,5; 2,6 [line 1]"},
		{"a\tb\tc\td\nr\t1\t2\t3\t4\n", "row_name,a,b,c,d: r,1,2,3,4 [line 1]"},
		{"id,p\na,0,5\nb,0,7\n", "!line 2: found 3 cells"},
		{"id,who,,\na,Ann,1,x\nb,Bo,2,y\n", "id,who,column_3,column_4: a,Ann,1,x; b,Bo,2,y [line 1]"},
		{"id,who,,\na,Ann,v,x\nb,Bo,w,y\n", "!line 1 or line 2"},
		{"# by \"me, \"you\n# m, s\na,b\n1,2\n# end\n", "a,b: 1,2 [line 3; passed over lines 1-2 (comment), line 5 (comment)]"},
		{"# a,b\n1.5,2\n3,4\n", "a,b: 1.5,2; 3.0,4 [line 1]"},
		{"# one, two\nid,who\na,Ann\n", "!line 1 or line 2"},
		{"#,who\n1,Ann\n2,Bo\n", "#,who: 1,Ann; 2,Bo [line 1]"},
		{"tag,n\n#a,1\n#N/A,2\n", "tag,n: #a,1; #N/A,2 [line 1]"},
		{"GDP by land\nland,2025,2026\nx,1,2\ny,3,4\n", "land,2025,2026: x,1,2; y,3,4 [line 2; passed over line 1 (title)]"},
		{",0,1\n0,5,6\n1,7,8\n", "column_1,0,1: 0,5,6; 1,7,8 [line 1]"},
		{"a,5\nb,6\nc,7\n", "!--no-header"},
		{"Made by me,on Monday\nid,n\na,1\nb,2\n", "!line 1 or line 2"},
		{"who,age\nAnn,unknown\nBo,3\nCy,4\n", "who,age: Ann,unknown; Bo,3; Cy,4 [line 1]"},
		{"who\nLee, Ann\nMay, Bo\n", "!line 1 or line 2"},
		{"id,len,v\n,m,km/h\na,1,2\nb,3,4\n", "id,len,v: a,1,2; b,3,4 [line 1; passed over line 2 (units)]"},
		{"```csv\nid,n\n,-\na,1\nb,2\nc,3\n```\n", "id,n: a,1; b,2; c,3 [line 2; passed over line 1 (title), line 3 (units), line 7 (note)]"},
		{"id,n\na,1\nb,2\nTotal,3\n\nSource: our own count\n", "id,n: a,1; b,2 [line 1; passed over line 4 (totals), line 6 (note)]"},
		{"id,n\nShell,1\nBP,2\nTotal,7\n", "!line 4: found \"Total\""},
		{"id,n\nShell,1\nTotal,7\nAll,2\n", "!line 3: found \"Total\""},
		{"id,n\ntotal A,1\ntotal B,3\ntotal C,2\ntotal D,6\nMean,3\n", "id,n: total A,1; total B,3; total C,2; total D,6 [line 1; passed over line 6 (totals)]"},
		{"id,n\nShell,1\nTotal,7\nBP,2\nMean,9\n", "id,n: Shell,1; Total,7; BP,2; Mean,9 [line 1]"},
		{"id,n\na,1\nid,n\nb,2\n", "id,n: a,1; b,2 [line 1; passed over line 3 (header again)]"},
		{"id, who\n a ,\u00a0Ann \n\" b \" , \"Bo, Jr\"\nc,5\" tall", "id,who: a,Ann;  b ,Bo, Jr; c,5\" tall [line 1]"},
	} {
		i.expect(table.Options{}, c[0], c[1])
	}
	i.expect(table.Options{Header: 2}, "Made by me,on Monday\nid,n\na,1\n", "id,n: a,1 [line 2; passed over line 1 (title)]")
	i.expect(table.Options{Header: 1}, "a,b\nr,1,2\n", "row_name,a,b: r,1,2 [line 1]")
	i.expect(table.Options{Header: 9}, "a,b\n1,2\n", "!no row on line 9")
	i.expect(table.Options{HasNoHeader: true}, "a,5\nb,6\n", "column_1,column_2: a,5; b,6 [none]")
	i.expect(table.Options{Skip: []int{2}}, "a,b\nhow long,how far\n1,2\n", "a,b: 1,2 [line 1; passed over line 2 (skipped)]")
	i.expect(table.Options{KeepsAll: true}, "id,n\nBP,2\nTotal,7\n", "id,n: BP,2; Total,7 [line 1]")
}

func TestAColumnTakesATypeOnlyIfNothingIsLost(t *testing.T) {
	i := newImporter(t)
	cases := []struct{ first, second, wanted, why string }{
		{"1.1", "1.10", "VARCHAR", "1.1 and 1.10 would become one"},
		{"2.5", "2.50", "VARCHAR", "2.5 and 2.50 would become one"},
		{"1.9", "1.10", "VARCHAR", "1.10 would lose its last zero"},
		{"2.75", "2.50", "DOUBLE", ""},
		{"1.0", "1.25", "DOUBLE", ""},
		{"-0.0", "0.0", "DOUBLE", ""},
		{"12e3", "7", "VARCHAR", "12e3 may be a code"},
		{"1e-05", "2e+10", "DOUBLE", ""},
		{"1e-999", "0.5", "VARCHAR", "1e-999 has too many digits"},
		{"9007199254740993", "1", "BIGINT", ""},
		{"9007199254740993", "1.5", "VARCHAR", "9007199254740993 has too many digits"},
		{"0.12345678901234567891", "1", "VARCHAR", "0.12345678901234567891 has too many digits"},
		{"0.10000000000000001", "0.7956378604423525", "DOUBLE", ""},
		{"007", "8", "VARCHAR", "007 would lose its leading zero"},
		{`"1,234"`, "5", "VARCHAR", "1,234 may be a thousand or more"},
		{`"1,234"`, `"0,5"`, "DOUBLE", ""},
		{"NA", "-3", "BIGINT", ""},
		{"2026-01-01T00:00:00.123456789Z", "2026-01-02", "VARCHAR", "2026-01-01T00:00:00.123456789Z is finer than a microsecond"},
		{"01/02/2026", "03/04/2026", "VARCHAR", "nothing shows which figure is the day"},
		{"01/02/2026", "13/04/2026", "DATE", ""},
	}
	var names, firsts, seconds []string
	for n, c := range cases {
		names, firsts, seconds = append(names, fmt.Sprint("c", n)), append(firsts, c.first), append(seconds, c.second)
	}
	header, first, second := strings.Join(names, ",")+"\n", strings.Join(firsts, ",")+"\n", strings.Join(seconds, ",")+"\n"
	imported, err := i.load(table.Request{}, "f", header+first+second)
	testkit.Check(t, err)
	why := map[string]string{}
	for _, kept := range imported.KeptAsText {
		why[kept.Column] = kept.Why
	}
	for n, c := range cases {
		testkit.Equal(t, c.first+" and "+c.second, imported.Columns[n].Type+" "+why[names[n]], c.wanted+" "+c.why)
	}

	imported, err = i.load(table.Request{}, "a", "v\n1.1\n", "b", "v\n1.10\n")
	testkit.Check(t, err)
	testkit.Equal(t, "values in two files", i.rows(imported), "v: 1.1; 1.10")

	imported, err = i.load(table.Request{}, "a", "v\n9007199254740993\n", "b", `{"v": 0.5}`)
	testkit.Check(t, err)
	testkit.Equal(t, "values in two formats", i.rows(imported), "v: 9007199254740993; 0.5")

	chosen := func(name string) (table.Imported, error) {
		return i.load(table.Request{Types: []table.TypeChoice{{Column: "Price", Type: name}}}, "f", "price\n2.5\n2.50\n")
	}
	imported, err = chosen("DECIMAL(9,2)")
	testkit.Check(t, err)
	testkit.Equal(t, "a chosen type", fmt.Sprint(i.rows(imported), imported.KeptAsText), "price: 2.50; 2.50[]")
	imported, err = chosen("DOUBLE")
	testkit.Check(t, err)
	testkit.Equal(t, "the same file under another type is a change", imported.HasChanged, true)
	_, err = chosen("BIGINT")
	testkit.Fails(t, err, `line 2: found price "2.5"`)
}

func TestJSONKeepsItsValues(t *testing.T) {
	i := newImporter(t)
	imported, err := i.load(table.Request{},
		"a", `{"day": "2026-01-01", "n": 9007199254740993, "x": NaN, "s": "", "in": {"at": "03-12-24", "l": [1]}, "h": {"etag": 1}, "deep": [0.12345678901234567891], "m": 1}`,
		"b", `[{"n": 0.5, "x": 1, "s": "a\r\n\"b", "in": {"k": true}, "h": {"ETag": 2}, "m": "one"}]`)
	testkit.Check(t, err)
	testkit.Equal(t, "types", fmt.Sprint(imported.Columns), `[{day VARCHAR} {n VARCHAR} {x BIGINT} {s VARCHAR} {in STRUCT("at" VARCHAR, l BIGINT[], k BOOLEAN)} {h VARCHAR} {deep VARCHAR} {m VARCHAR}]`)
	testkit.Equal(t, "rows", i.rows(imported), `day,n,x,s,in,h,deep,m: 2026-01-01,9007199254740993,?,,{'at': 03-12-24, 'l': [1], 'k': NULL},{"etag": 1},[0.12345678901234567891],1; `+
		"?,0.5,1,a\r\n\"b,{'at': NULL, 'l': NULL, 'k': true},{\"ETag\": 2},?,one")
	testkit.Equal(t, "kept as text", len(imported.KeptAsText), 2)
	i.expect(table.Options{}, `{"a": 1, "a": 2}`, `!the key "a" twice`)
}

func TestFoldersGiveColumns(t *testing.T) {
	i := newImporter(t)
	imported, err := i.load(table.Request{}, "d/year=2026/town=New%20York/n=9/a.csv", "n\n1\n", "d/year=2027/town=__HIVE_DEFAULT_PARTITION__/b.jsonl", `{"n": 2}`)
	testkit.Check(t, err)
	testkit.Equal(t, "rows", fmt.Sprint(i.rows(imported), imported.Columns), "n,year,town: 1,2026,New York; 2,2027,?[{n BIGINT} {year BIGINT} {town VARCHAR}]")
}

func TestArrowKeepsWhatItsSchemaStates(t *testing.T) {
	i := newImporter(t)
	card := arrow.MetadataFrom(map[string]string{"huggingface": `{"info": {"features": {
		"label": {"_type": "ClassLabel", "names": ["yes", "no"]}, "tags": {"_type": "List", "feature": {"_type": "ClassLabel", "names": ["o", "it's"]}}}}}`})
	stated := arrow.NewSchema([]arrow.Field{
		{Name: "views", Type: arrow.ListOf(arrow.BinaryTypes.StringView)},
		{Name: "in", Type: arrow.StructOf(arrow.Field{Name: "wait", Type: arrow.FixedWidthTypes.Duration_ms})},
		{Name: "label", Type: arrow.PrimitiveTypes.Int64},
		{Name: "tags", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64)},
	}, &card)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, stated, strings.NewReader(
		`[{"views": ["longer than twelve bytes"], "in": {"wait": 1500}, "label": 0, "tags": [1, 0]}, {"views": [], "in": {"wait": 0}, "label": -1, "tags": []}]`))
	testkit.Check(t, err)
	var file bytes.Buffer
	writer := ipc.NewWriter(&file, ipc.WithSchema(stated))
	testkit.Check(t, writer.Write(batch))
	testkit.Check(t, writer.Close())
	i.expect(table.Options{}, file.String(), `views,in,label,tags: [longer than twelve bytes],{'wait': '00:00:01.5'},yes,['it\'s', o]; [],{'wait': '00:00:00'},?,[] []`)
}

func TestASheetIsReadByItsValues(t *testing.T) {
	i := newImporter(t)
	book := excelize.NewFile()
	percent, err := book.NewStyle(&excelize.Style{NumFmt: 9})
	testkit.Check(t, err)
	testkit.Check(t, book.SetCellValue("Sheet1", "A1", "Our forecasts"))
	testkit.Check(t, book.SetSheetRow("Sheet1", "A3", &[]string{"id", "p", "at", "won"}))
	testkit.Check(t, book.SetSheetRow("Sheet1", "A4", &[]any{"007", 0.7496, time.Date(2026, 2, 3, 14, 5, 0, 0, time.UTC), true}))
	testkit.Check(t, book.SetCellStyle("Sheet1", "B4", "B4", percent))
	saved := func() string {
		file, err := book.WriteToBuffer()
		testkit.Check(t, err)
		return file.String()
	}
	_, err = book.NewSheet("More")
	testkit.Check(t, err)
	const wanted = "id,p,at,won: 007,0.7496,2026-02-03 14:05:00+00,true [line 3 of the sheet Sheet1; passed over line 1 (title)]"
	i.expect(table.Options{}, saved(), wanted)
	testkit.Check(t, book.SetCellValue("More", "A1", "notes"))
	i.expect(table.Options{}, saved(), "!Sheet1, More: name one of them with --sheet")
	i.expect(table.Options{Sheet: "sheet1"}, saved(), wanted)
	i.expect(table.Options{Sheet: "Less"}, saved(), "!name one of them with --sheet")
}

func TestWideTablesAndLongRows(t *testing.T) {
	i := newImporter(t)
	var names, members []string
	for n := range 2001 {
		names, members = append(names, fmt.Sprint("c", n)), append(members, fmt.Sprintf(`"c%d": 1`, n))
	}
	imported, err := i.load(table.Request{}, "f", strings.Join(names[1:], ",")+"\n"+strings.Repeat("5,", 1999)+"5")
	testkit.Check(t, err)
	testkit.Equal(t, "the last column at the limit", imported.Columns[1999], table.ImportedColumn{Name: "c2000", Type: "BIGINT"})
	i.expect(table.Options{}, strings.Join(names, ",")+"\n", "!limit of 2000")
	i.expect(table.Options{}, "{"+strings.Join(members, ",")+"}", "!limit of 2000")

	_, err = i.load(table.Request{}, "f", "id,text\na,x\nb,"+strings.Repeat("x", 40<<20))
	testkit.Check(t, err)
	testkit.Equal(t, "a last row without a line end", schematest.Value[int](t, i.db, "SELECT strlen(text) FROM imports.t WHERE id = 'b'"), 40<<20)
	i.expect(table.Options{}, "id,text\na,x\nb,"+strings.Repeat("x", 64<<20), "!line 3: found a row past the limit of 64 MiB")
}

func TestALabelLosesTheSpaceAroundItInAnyScript(t *testing.T) {
	i, path := newImporter(t), filepath.Join(t.TempDir(), "labels.csv")
	testkit.WriteFile(t, path, []byte("label,n\n\"a\n\",1\n\"é\n\",2\n\"\nb \",3\n\"c\nd\",4\n"))
	file, err := table.Options{}.Open(t.Context(), i.db, path, "labels.csv")
	testkit.Check(t, err)
	defer file.Close()
	labels := schematest.Value[string](t, i.db, "SELECT string_agg("+file.Columns[0].Text()+", '|' ORDER BY row_number) FROM "+file.Relation)
	testkit.Equal(t, "labels", labels, "a|é|b|c\nd")
}
