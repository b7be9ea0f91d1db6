package schema

import (
	"context"
	"fmt"

	"almanac/internal/manifest"
	"almanac/sql"
)

// Runs gives the runs that were made, in order.
func (db *DB) Runs(ctx context.Context) ([]manifest.Run, error) { return db.RunsAfter(ctx, 0) }

// RunsAfter leaves out the first so many.
func (db *DB) RunsAfter(ctx context.Context, first int) ([]manifest.Run, error) {
	return Rows[manifest.Run](ctx, db, sql.Query("warehouse/runs"), first)
}

// Publisher is the DID that the warehouse follows, or empty if it holds nothing.
func (db *DB) Publisher(ctx context.Context) (string, error) {
	return One[string](ctx, db, "SELECT split_part(min(id), '#', 1) FROM store.keys")
}

// LedgerTables are the tables that neither the signed files nor
// a manifest give again, and that a backup therefore copies.
var LedgerTables = []string{
	"store.events", "store.faults", "store.imports", "store.inherited_faults", "store.kept", "store.probes", "store.shown", "store.sources",
	"observed.files", "observed.sources", "observed.words",
}

// NoRunOn is the error for a day that has no run.
func NoRunOn(day string) error {
	return fmt.Errorf("no run has its cutoff on %s; `almanac query \"FROM runs\"` lists them", day)
}
