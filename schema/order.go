package schema

import (
	"context"
	"errors"
)

// InOrder has the statements of work keep the order of the rows that they read, which a writer otherwise gives up to save memory.
// The setting is the engine's, so it holds for every connection until work ends. Call it outside Transact.
func (db *DB) InOrder(ctx context.Context, work func() error) error {
	wasSet, err := One[bool](ctx, db, "SELECT current_setting('preserve_insertion_order')")
	if err != nil {
		return err
	}
	const set = "SET GLOBAL preserve_insertion_order = ?"
	if err := db.Exec(ctx, set, true); err != nil {
		return err
	}
	return errors.Join(work(), db.Exec(context.WithoutCancel(ctx), set, wasSet))
}
