package table

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math/big"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/testkit"
	"almanac/schema"
)

func scratch(f *testing.F) *schema.DB {
	db, err := schema.Scratch(f.Context(), schema.Options{Threads: 1})
	testkit.Check(f, err)
	f.Cleanup(func() { testkit.Check(f, db.Close()) })
	return db
}

// open gives nil for a file that is refused, which must be by its name.
func open(t *testing.T, db *schema.DB, o Options, content []byte) *Table {
	path := filepath.Join(t.TempDir(), "file")
	testkit.WriteFile(t, path, content)
	file, err := o.Open(t.Context(), db, path, "a.txt")
	if err != nil {
		testkit.Fails(t, err, "a.txt")
		return nil
	}
	t.Cleanup(func() {
		testkit.Check(t, file.Close())
		testkit.Check(t, db.Exec(context.WithoutCancel(t.Context()), "DROP VIEW "+file.Relation))
	})
	return file
}

// cellsByRow is what the engine reads, with NULL as the empty text.
func cellsByRow(t *testing.T, file *Table) map[int][]string {
	var cells []string
	for _, column := range file.Columns {
		cells = append(cells, "coalesce("+column.SQL+", '')")
	}
	rows, err := schema.Rows[struct {
		RowNumber int
		Cells     []string
	}](t.Context(), file.db, fmt.Sprintf("SELECT row_number, [%s] AS cells FROM %s", strings.Join(cells, ", "), file.Relation))
	testkit.Check(t, err)
	found := map[int][]string{}
	for _, r := range rows {
		found[r.RowNumber] = r.Cells
	}
	testkit.Equal(t, "rows with a number of their own", len(found), len(rows))
	return found
}

// requireTypesHold requires that the types which an import chooses take every row.
func requireTypesHold(t *testing.T, file *Table, rows int) {
	query, _, err := typedQuery(t.Context(), file.db, []*Table{file}, nil)
	testkit.Check(t, err)
	testkit.Check(t, file.db.Exec(t.Context(), "CREATE OR REPLACE TEMP TABLE typed AS "+query))
	typed, err := schema.One[int](t.Context(), file.db, "SELECT count(*) FROM typed")
	testkit.Check(t, err)
	testkit.Equal(t, "typed rows", typed, rows)
}

// FuzzSplit holds the splitter to encoding/csv, on all that that takes: the same cells but for space around them, on the same lines.
func FuzzSplit(f *testing.F) {
	f.Add("a,b\n\n 1 ,\"x\n\"\"y\",\r\n,,\n\"\",é", uint8(0))
	f.Add("a\tb\n\t\"1\t2\"\n# no\tquote", uint8(2))
	loneReturn := regexp.MustCompile(`\r([^\n]|$)`)
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		delimiter := rune(",;\t|"[choice%4])
		if text = strings.ToValidUTF8(text, "?"); loneReturn.MatchString(text) {
			t.Skip("only we end a line there")
		}
		describe := func(line int, cells []string) string {
			trimmed := make([]string, len(cells))
			for i, cell := range cells {
				trimmed[i] = strings.TrimSpace(cell)
			}
			return fmt.Sprintf("%d %q\n", line, trimmed)
		}
		var found, wanted strings.Builder
		library := csv.NewReader(strings.NewReader(text))
		library.Comma, library.FieldsPerRecord = delimiter, -1
		for cells, err := library.Read(); err != io.EOF; cells, err = library.Read() {
			if err != nil {
				t.Skip("we may take what the library refuses")
			}
			if line, _ := library.FieldPos(0); slices.ContainsFunc(cells, isFilled) {
				wanted.WriteString(describe(line, cells))
			}
		}
		for r := range split(strings.NewReader(text), string(delimiter)) {
			if r.fault != nil && r.isRemark() {
				t.Skip("a quotation mark in a comment ends with its line")
			}
			testkit.Check(t, r.fault)
			found.WriteString(describe(r.line, r.cells))
		}
		testkit.Equal(t, "rows", found.String(), wanted.String())
	})
}

// FuzzDelimitedText requires that each row is the header, or is reported as passed over, or reaches the engine as it was written.
func FuzzDelimitedText(f *testing.F) {
	f.Add("My report,\n\nid,n,at\n,kg,\n\"a,\n\"\"\",1,2026-10-01\n# a remark\nb,2.5\nTotal,3.5,\n\nSource: made up\n", uint8(0))
	f.Add("id;n;is\r\na;0,7;true\r\nid;n;is\r\nb;NA;false", uint8(1))
	f.Add("1\t13/02/2026 2:05 PM\n007\t\t1e5\n", uint8(2))
	db := scratch(f)
	f.Fuzz(func(t *testing.T, text string, flags uint8) {
		o := Options{KeepsAll: flags&1 != 0, HasNoHeader: flags&2 != 0}
		if !o.HasNoHeader {
			o.Header = int(flags >> 6)
		}
		// A first byte of ASCII that opens no JSON keeps other formats and encodings out.
		if text == "" || text[0] >= 0x80 || text[0] == 0x1f {
			t.Skip("not plain text")
		}
		file := open(t, db, o, []byte(text))
		if file == nil || !file.IsText() {
			return
		}
		found := cellsByRow(t, file)
		requireTypesHold(t, file, len(found))
		delimiter, _ := o.findDelimiter([]byte(text))
		for r := range split(strings.NewReader(text), delimiter) {
			isPassed := slices.ContainsFunc(file.Reading.PassedOver, func(p Passed) bool { return p.From <= r.line && r.line <= p.To })
			cells, isData := found[r.line]
			testkit.Equal(t, fmt.Sprint("line ", r.line, " is data"), isData, !isPassed && r.line != file.Reading.Header)
			if isData {
				wanted := slices.Concat(r.cells, make([]string, len(cells)))
				testkit.Equal(t, "cells", fmt.Sprintf("%q", cells), fmt.Sprintf("%q", wanted[:len(cells)]))
				testkit.Equal(t, "a cell past the last column is lost", slices.ContainsFunc(wanted[len(cells):], isFilled), false)
			}
			delete(found, r.line)
		}
		testkit.Equal(t, "rows that the file lacks", len(found), 0)
	})
}

// FuzzJSONLines holds the reader to the JSON library: a string is its text, and any other value is as it was written.
func FuzzJSONLines(f *testing.F) {
	f.Add(`{"a":"x,\"\n\r","b":1.50,"c":[1,{"d":null}]}`, `{"b":18446744073709551615,"e":{"f":true},"a":""}`)
	f.Add(`{"a":{"x":1,"y":["p"]},"n":1}`, `{"a":{"x":2.5,"z":{}},"n":-2}`)
	db := scratch(f)
	f.Fuzz(func(t *testing.T, first, second string) {
		var records [2]map[string]jsontext.Value
		var content []byte
		for i, text := range []string{first, second} {
			line := jsontext.Value(text)
			if line.Compact() != nil || json.Unmarshal(line, &records[i]) != nil || len(records[i]) == 0 {
				t.Skip("not an object with members")
			}
			content = append(append(content, line...), '\n')
		}
		file := open(t, db, Options{}, content)
		if file == nil {
			t.Fatal("sound JSON Lines were refused")
		}
		found := cellsByRow(t, file)
		for i, record := range records {
			var wanted []string
			for _, value := range record {
				cell := string(value)
				if kind := value.Kind(); kind == '"' || kind == 'n' {
					testkit.Check(t, json.Unmarshal(value, &cell))
				}
				wanted = append(wanted, cell)
			}
			filled := func(cells []string) string {
				return fmt.Sprintf("%q", slices.DeleteFunc(slices.Sorted(slices.Values(cells)), func(cell string) bool { return !isFilled(cell) }))
			}
			testkit.Equal(t, fmt.Sprint("the cells of row ", i+1), filled(found[i+1]), filled(wanted))
		}
		requireTypesHold(t, file, len(found))
	})
}

// FuzzTimes requires that an instant, however it is written, is read as itself or refused.
func FuzzTimes(f *testing.F) {
	layouts := []string{
		time.RFC3339Nano, time.DateTime, time.DateOnly, "2006-01-02 15:04 -0700", "2006/1/2 15:04:05.999999", "20060102", "02.01.2006 15:04",
		"2/1/2006 15:04:05", "1/2/2006 3:04 PM", "2 Jan 2006 15:04:05 -07:00", "January 2, 2006, 3:04:05pm", "02-Jan-2006",
	}
	f.Add(int64(1770991500_250000), int8(8), uint8(0))
	f.Add(int64(1770991500_000000), int8(0), uint8(8))
	db := scratch(f)
	f.Fuzz(func(t *testing.T, micros int64, quarterHours int8, choice uint8) {
		layout := layouts[int(choice)%len(layouts)]
		const span = 200 * 365 * 24 * int64(time.Hour/time.Microsecond)
		cell := time.UnixMicro(micros % span).In(time.FixedZone("", int(quarterHours%56)*900)).Format(layout)
		wanted, err := time.Parse(layout, cell)
		testkit.Check(t, err)
		file := open(t, db, Options{Header: 1}, []byte("id;at\nx;"+cell))
		expression, err := file.Time(t.Context(), file.Columns[1])
		if err != nil {
			testkit.Fails(t, err, "nothing shows which figure is the day")
			testkit.Equal(t, cell+" could mean two days", wanted.Day() <= 12 && wanted.Day() != int(wanted.Month()), true)
			return
		}
		found, err := schema.One[int64](t.Context(), db, "SELECT epoch_us("+expression+") FROM "+file.Relation)
		testkit.Check(t, err)
		testkit.Equal(t, cell, found, wanted.UnixMicro())
	})
}

// FuzzFitsDouble requires, in exact arithmetic, that a number which is said to fit comes back from its DOUBLE.
func FuzzFitsDouble(f *testing.F) {
	for _, number := range []string{"0.1", "9007199254740993", "-1.2345678901234567890e-7", "1e-400", "0.30000000000000004"} {
		f.Add(number)
	}
	isNumber := regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?([eE][-+]?\d{1,3})?$`)
	f.Fuzz(func(t *testing.T, number string) {
		if !isNumber.MatchString(number) || !fitsDouble(number) {
			return
		}
		value, err := strconv.ParseFloat(number, 64)
		testkit.Check(t, err)
		exact, _ := new(big.Rat).SetString(number) // the pattern takes nothing else
		for decimals := -1; decimals <= 80; decimals++ {
			if back, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'e', decimals, 64)); back.Cmp(exact) == 0 {
				return
			}
		}
		t.Errorf("%s comes back as %v", number, value)
	})
}
