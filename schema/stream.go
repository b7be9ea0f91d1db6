package schema

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// Stream has the engine copy a query into a pipe, and read take it from there.
func (db *DB) Stream(ctx context.Context, query, options string, read func(io.Reader) error, args ...any) error {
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
	err = db.Exec(copying, fmt.Sprintf("COPY (%s) TO '/dev/fd/%d' (%s, USE_TMP_FILE false)", query, writer.Fd(), options), args...)
	wasStopped := copying.Err() != nil && ctx.Err() == nil
	_ = writer.Close()
	if readErr := <-finished; err == nil || wasStopped {
		return readErr
	}
	return err
}
