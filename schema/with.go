package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// Opener is Read, Write or Create.
type Opener func(context.Context, Options) (*DB, error)

// Bounded gives the options of a job that works in pieces, and so needs no
// more memory for a year than for a day. A limit that the user set stands.
func (o Options) Bounded() Options {
	if o.Memory == "" && !o.isLifted {
		o.Memory, o.isBound = fmt.Sprint(256+128*max(2, o.Cores()), "MiB"), true
	}
	return o
}

// ErrMemory ends the error of an engine that ran out of memory.
var ErrMemory = errors.New("allow more with --memory, or use fewer --threads")

// With holds the warehouse only for as long as work takes, and leaves no new one behind if work fails.
// The engine cannot spill everything, so work that does not fit Bounded's limit is called again without it.
func With[T any](ctx context.Context, open Opener, o Options, work func(*DB) (T, error)) (result T, err error) {
	db, err := open(ctx, o)
	if err != nil {
		return result, err
	}
	result, err = work(db)
	if err != nil {
		err = errors.Join(err, db.discardIfNew(context.WithoutCancel(ctx)))
	}
	closing := db.Close()
	if err = cmp.Or(err, closing); !errors.Is(err, ErrMemory) || !db.Options.isBound {
		return result, err
	}
	o.notice(db.Options.Memory + " of memory is too little for this input; going on with more")
	o.Memory, o.isBound, o.isLifted = "", false, true
	return With(ctx, open, o, work)
}
