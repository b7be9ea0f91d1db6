package table

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"almanac/internal/testkit"
)

// FuzzSheet changes the sheet of a workbook. It is refused by name, or its rows all reach the engine below the header.
func FuzzSheet(f *testing.F) {
	book := excelize.NewFile()
	testkit.Check(f, book.SetSheetRow("Sheet1", "A1", &[]any{"id", "n", "at", "is"}))
	testkit.Check(f, book.SetSheetRow("Sheet1", "A2", &[]any{"a", 0.75, time.Date(2026, 10, 1, 8, 0, 0, 0, time.UTC), true}))
	testkit.Check(f, book.SetSheetRow("Sheet1", "A4", &[]any{"b", 2}))
	saved, err := book.WriteToBuffer()
	testkit.Check(f, err)
	parts, err := zip.NewReader(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
	testkit.Check(f, err)
	const sheetPath = "xl/worksheets/sheet1.xml"
	sheet, err := parts.Open(sheetPath)
	testkit.Check(f, err)
	xml, err := io.ReadAll(sheet)
	testkit.Check(f, err)
	above, rest, _ := bytes.Cut(xml, []byte("<sheetData>"))
	rows, below, _ := bytes.Cut(rest, []byte("</sheetData>"))
	f.Add(rows)

	db := scratch(f)
	f.Fuzz(func(t *testing.T, rows []byte) {
		var changed bytes.Buffer
		zipper := zip.NewWriter(&changed)
		for _, part := range parts.File {
			if part.Name != sheetPath {
				testkit.Check(t, zipper.Copy(part))
			}
		}
		sheet, err := zipper.Create(sheetPath)
		testkit.Check(t, err)
		_, err = sheet.Write(slices.Concat(above, []byte("<sheetData>"), rows, []byte("</sheetData>"), below))
		testkit.Check(t, err)
		testkit.Check(t, zipper.Close())

		file := open(t, db, Options{}, changed.Bytes())
		if file == nil {
			return
		}
		found := cellsByRow(t, file)
		for number, cells := range found {
			testkit.Equal(t, "a row is below the header, and not empty", number > file.Reading.Header && slices.ContainsFunc(cells, isFilled), true)
		}
		requireTypesHold(t, file, len(found))
	})
}
