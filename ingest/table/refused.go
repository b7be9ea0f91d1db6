package table

import (
	"cmp"
	"context"
	"errors"

	"almanac/schema"
)

// RefusedError is a mistake in a file, of which nothing was stored.
type RefusedError struct{ Cause error }

func (e *RefusedError) Error() string { return e.Cause.Error() + "; nothing was imported" }
func (e *RefusedError) Unwrap() error { return e.Cause }

// IsFinding marks it as a fault in the input.
func (e *RefusedError) IsFinding() {}

// Refused blames the file for an error in reading it, unless the reading was interrupted or ran out of memory.
func Refused(ctx context.Context, err error) error {
	if errors.Is(err, schema.ErrMemory) {
		return err
	}
	return cmp.Or(ctx.Err(), error(&RefusedError{err}))
}
