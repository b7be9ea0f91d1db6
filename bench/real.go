package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"

	"almanac/internal/text"
)

// realHistory names a folder of histories/ in the outside test data.
type realHistory string

const realFile observed = "observations.csv.gz"

const modelsScript = "the logistic script"

// write keeps the history's first days. Each later day is synthetic: the last of those, read again.
func (h realHistory) write(_ context.Context, _ uint64, scale float64, later int) (string, error) {
	if scale > 1 {
		return "", fmt.Errorf("found -scale %g, wanted at most 1 for a real history", scale)
	}
	rows, err := h.read()
	if err != nil {
		return "", err
	}
	dateOf := func(row []string) string { return row[timeColumn][:len(time.DateOnly)] }
	var dates []string
	for _, row := range rows {
		dates = append(dates, dateOf(row))
	}
	slices.Sort(dates)
	dates = slices.Compact(dates)
	days := scaled(len(dates), scale)
	last, err := time.Parse(time.DateOnly, dates[days-1])
	if err != nil {
		return "", err
	}
	rows = slices.DeleteFunc(rows, func(row []string) bool { return dateOf(row) > dates[days-1] })
	description := fmt.Sprintf("%s on %s", text.Count(len(rows), "real observation"), text.Count(days, "day"))
	if later > 0 {
		description += "; the later days are synthetic copies of the last"
	}
	return description, realFile.write(rows, later, func(day int) (again [][]string) {
		for _, row := range rows {
			if dateOf(row) == dates[days-1] {
				row = slices.Clone(row)
				row[timeColumn] = last.AddDate(0, 0, day+1).Format(time.DateOnly) + row[timeColumn][len(time.DateOnly):]
				again = append(again, row)
			}
		}
		return again
	})
}

func (h realHistory) read() ([][]string, error) {
	data := os.Getenv("ALMANAC_TEST_DATA")
	if !filepath.IsAbs(data) {
		return nil, errors.New("set ALMANAC_TEST_DATA to the absolute path of the folder that holds histories/")
	}
	file, err := os.Open(filepath.Join(data, "histories", string(h), string(realFile)))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(unzipped).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) < 2 || !slices.Equal(rows[0], observedColumns) {
		return nil, fmt.Errorf("%s: wanted rows under the columns %v", file.Name(), observedColumns)
	}
	return rows[1:], nil
}

func (realHistory) timeMainJob(ctx context.Context, t *trial) {
	realFile.timeMainJob(ctx, t)
	if t.models != "" {
		t.timeProgram(ctx, modelsScript, t.python, t.models, string(realFile), "predicted.csv.gz", "logistic")
		t.compare(modelsScript, "observe", "export")
		t.compare("observe", modelsScript)
	}
}

func (realHistory) timeTheRest(ctx context.Context, t *trial) { realFile.timeTheRest(ctx, t) }
