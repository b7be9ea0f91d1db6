package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
)

// observed names a user's table of observations, which grows by a day's rows at a time.
type observed string

var observedColumns = []string{"kind", "subject", "observed_at", "state"}

const timeColumn = 2

// write writes the table, and beside it what each later day appends.
func (file observed) write(rows [][]string, later int, laterRows func(day int) [][]string) error {
	err := file.writePart(string(file), append([][]string{observedColumns}, rows...))
	for day := range later {
		err = errors.Join(err, file.writePart(laterDay(day), laterRows(day)))
	}
	return err
}

// writePart gzips if the table is gzipped: such parts, end to end, are one gzip file.
func (file observed) writePart(name string, rows [][]string) error {
	var part bytes.Buffer
	var err error
	if filepath.Ext(string(file)) == ".gz" {
		zipper := gzip.NewWriter(&part)
		err = errors.Join(csv.NewWriter(zipper).WriteAll(rows), zipper.Close())
	} else {
		err = csv.NewWriter(&part).WriteAll(rows)
	}
	return errors.Join(err, os.WriteFile(name, part.Bytes(), 0o644))
}

func (file observed) timeMainJob(ctx context.Context, t *trial) {
	t.remove(warehouseFile + ".key")
	t.time(ctx, "observe", "observe", string(file), "--show-subjects")
	t.timeExport(ctx)
	t.compare("observe", "export")
}

func (file observed) timeTheRest(ctx context.Context, t *trial) {
	const keyFile = "did.json"
	t.timeRead(ctx, "observe, nothing new", "observe", string(file))
	t.writeFile(keyFile, t.time(ctx, "key", "key"))
	t.timeHistory(ctx, history{
		keyFile: keyFile,
		arrive: func(day int) []string {
			t.failed(appendFile(t.path(string(file)), t.path(laterDay(day))))
			return []string{"daily"}
		},
	})
	t.timeLines(ctx, "import "+string(file)+" --table side", "import drop --table side")
}

func appendFile(path, addition string) error {
	added, err := os.ReadFile(addition)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(added)
	return errors.Join(err, file.Close())
}
