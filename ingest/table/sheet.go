package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes bounds a workbook once unzipped, since its sheet is held in memory at many times that size.
const maxWorkbookBytes = 128 << 20

// workbook reads cells by what they hold, not by how they are shown: 0.7496 is not the 75% on the screen.
type workbook struct {
	*excelize.File
	sheet  string
	is1904 bool
	// formats holds the number format of each style seen so far.
	formats map[int]string
}

func (t *Table) copySheet(source io.Reader, to *textCopy) error {
	file, err := excelize.OpenReader(source, excelize.Options{RawCellValue: true, UnzipSizeLimit: maxWorkbookBytes, TmpDir: t.folder})
	if err != nil {
		return fmt.Errorf("found a zip archive, wanted an .xlsx workbook of up to %d MiB unzipped: %w", maxWorkbookBytes>>20, err)
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return err
	}
	book := workbook{File: file, is1904: properties.Date1904 != nil && *properties.Date1904, formats: map[int]string{}}
	if book.sheet, err = book.choose(t.options.Sheet); err != nil {
		return err
	}
	rows, err := book.rows()
	if err != nil {
		return err
	}
	t.Reading.File, t.Reading.Sheet = t.Name, book.sheet
	return t.copyBody(slices.Values(rows), t.options.findHeader(t.options.sample(slices.Values(rows)), false), to)
}

// choose takes the named sheet, or else the only one that is shown and holds anything.
func (w workbook) choose(name string) (string, error) {
	sheets := w.GetSheetList()
	if len(sheets) == 0 {
		return "", errors.New("found a zip archive, wanted an .xlsx workbook: unpack it first")
	}
	chosen := slices.DeleteFunc(slices.Clone(sheets), func(sheet string) bool {
		if name != "" {
			return !strings.EqualFold(sheet, name)
		}
		isShown, _ := w.GetSheetVisible(sheet) // the name is the workbook's own
		return len(sheets) > 1 && (!isShown || w.isEmpty(sheet))
	})
	if len(chosen) != 1 {
		return "", fmt.Errorf("found the sheets %.300s: name one of them with --sheet", strings.Join(sheets, ", "))
	}
	return chosen[0], nil
}

func (w workbook) isEmpty(sheet string) bool {
	rows, err := w.Rows(sheet)
	if err != nil {
		return true // a chart
	}
	defer rows.Close()
	return !rows.Next()
}

// rows gives those that are not empty, all equally wide.
func (w workbook) rows() (rows []row, err error) {
	raw, err := w.GetRows(w.sheet, excelize.Options{RawCellValue: true})
	if err != nil {
		return nil, err
	}
	width := 0
	for y, cells := range raw {
		width = max(width, len(cells))
		if err := checkWidth(width); err != nil {
			return nil, err
		}
		for x := range cells {
			address, _ := excelize.CoordinatesToCellName(x+1, y+1) // the sheet has that cell
			if cells[x], err = w.cell(address, cells[x]); err != nil {
				return nil, fmt.Errorf("cell %s: %w", address, err)
			}
		}
		if r := (row{line: y + 1, cells: cells}); !r.isEmpty() {
			rows = append(rows, r)
		}
	}
	for i := range rows[:min(len(rows), 100*sampleRows)] {
		rows[i].cells = append(rows[i].cells, make([]string, width-len(rows[i].cells))...)
	}
	return rows, nil
}

var zeroPadded = regexp.MustCompile(`^00+$`)

// cell gives a value as delimited text would have it.
func (w workbook) cell(address, raw string) (string, error) {
	number, err := strconv.ParseFloat(raw, 64)
	if err != nil && raw != "" {
		return strings.TrimSpace(raw), nil
	}
	kind, err := w.GetCellType(w.sheet, address)
	switch {
	case err != nil:
		return "", err
	case kind == excelize.CellTypeBool:
		return strconv.FormatBool(number != 0), nil
	case kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset:
		return raw, nil
	case raw == "":
		formula, err := w.GetCellFormula(w.sheet, address)
		if formula != "" {
			err = errors.New("found a formula that has never been calculated: open the workbook in a spreadsheet and save it")
		}
		return "", err
	}
	format, err := w.format(address)
	switch {
	case strings.ContainsAny(format, "ydhs") || strings.Contains(format, "mmm"):
		return w.time(number, format)
	case zeroPadded.MatchString(format) && !strings.Contains(raw, "."):
		return fmt.Sprintf("%0*s", len(format), raw), err // a code, such as a postcode
	case strings.ContainsAny(raw, ".eE"):
		return strconv.FormatFloat(number, 'f', -1, 64), err
	}
	return raw, err
}

func (w workbook) time(days float64, format string) (string, error) {
	if !strings.ContainsAny(format, "yd") && !strings.Contains(format, "mmm") {
		clock := time.Duration(days * 24 * float64(time.Hour)).Round(time.Second)
		return fmt.Sprintf("%02d:%02d:%02d", int(clock.Hours()), int(clock.Minutes())%60, int(clock.Seconds())%60), nil
	}
	at, err := excelize.ExcelDateToTime(days, w.is1904)
	if days == float64(int(days)) && !strings.Contains(format, "h") {
		return at.Format(time.DateOnly), err
	}
	return at.Round(time.Millisecond).Format("2006-01-02 15:04:05.999"), err
}

// ornament matches the parts of a number format that say nothing of the number: text, colours, locales and the word General.
var ornament = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^hms\]][^\]]*\]|\[magenta\]|general`)

// format gives a cell's number format, in lower case. Those built in are numbered by ECMA-376, part 1, 18.8.30.
func (w workbook) format(address string) (string, error) {
	id, err := w.GetCellStyle(w.sheet, address)
	if format, isKnown := w.formats[id]; isKnown || err != nil || id == 0 {
		return format, err
	}
	style, err := w.GetStyle(id)
	if err != nil {
		return "", err
	}
	switch n := style.NumFmt; {
	case style.CustomNumFmt != nil:
		w.formats[id] = ornament.ReplaceAllString(strings.ToLower(*style.CustomNumFmt), "")
	case n == 22:
		w.formats[id] = "ymd hm"
	case n >= 18 && n <= 21, n >= 45 && n <= 47, n == 32, n == 33:
		w.formats[id] = "hms"
	case n >= 14 && n <= 17, n >= 27 && n <= 36, n >= 50 && n <= 58:
		w.formats[id] = "ymd"
	default:
		w.formats[id] = ""
	}
	return w.formats[id], nil
}
