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
