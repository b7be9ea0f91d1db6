package schema

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// Stream has the engine copy a query into a pipe, and read take it from there.
func (db *DB) Stream(ctx context.Context, query, options string, read func(io.Reader) error) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	copying, stop := context.WithCancel(ctx)
	defer stop()
	finished := make(chan error, 1)
	go func() {
		err := read(reader)
		if err != nil {
			stop()
		}
		_, _ = io.Copy(io.Discard, reader) // the engine must never be left waiting on a full pipe
		finished <- errors.Join(err, reader.Close())
	}()
	err = db.Exec(copying, fmt.Sprintf("COPY (%s) TO '/dev/fd/%d' (%s, USE_TMP_FILE false)", query, writer.Fd(), options))
	wasStopped := copying.Err() != nil && ctx.Err() == nil
	_ = writer.Close()
	if readErr := <-finished; err == nil || wasStopped {
		return readErr
	}
	return err
}

// StreamLines is Stream for a query of one column of JSON, with any prefix. A line is valid only during its visit.
func (db *DB) StreamLines(ctx context.Context, query string, visit func(line []byte) error) error {
	// JSON holds no raw control character, so this "CSV" of one column is never quoted.
	const options = "FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER '\x01'"
	return db.Stream(ctx, query, options, func(source io.Reader) error {
		lines := bufio.NewScanner(source)
		lines.Buffer(make([]byte, 256<<10), math.MaxInt)
		for lines.Scan() {
			if err := visit(lines.Bytes()); err != nil {
				return err
			}
		}
		return lines.Err()
	})
}
