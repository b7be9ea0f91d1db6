package schema

import (
	"context"
	"strings"
)

// Log appends to the events log: what was done, or the failure if there was one.
func (db *DB) Log(ctx context.Context, action, detail string, failure error) error {
	if failure != nil {
		detail = failure.Error()
	}
	// An interrupt is worth a line too.
	return db.Exec(context.WithoutCancel(ctx), "INSERT INTO store.events VALUES (?, ?, ?, ?)",
		db.Options.Clock(), action, failure == nil, strings.ToValidUTF8(detail, "\ufffd"))
}

// Logged is Log for the end of a job. It gives the failure, or else any error in logging.
func (db *DB) Logged(ctx context.Context, action, detail string, failure error) error {
	if err := db.Log(ctx, action, detail, failure); failure == nil {
		return err
	}
	return failure
}

// AppendLogged adds rows to a table, and a line about them to the log, or neither.
func (db *DB) AppendLogged(ctx context.Context, table string, rows []Row, action, detail string) error {
	return db.Transact(ctx, func() error {
		if err := db.Append(table, rows); err != nil {
			return err
		}
		return db.Log(ctx, action, detail, nil)
	})
}
