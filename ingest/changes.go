package ingest

import (
	"context"
	"database/sql/driver"
	"maps"
	"slices"
	"strings"

	"almanac/internal/wire"
	"almanac/schema"
)

// changes are rows and files that go into the warehouse together.
type changes struct {
	rows  map[string][]schema.Row
	files []schema.File
}

func (c *changes) add(table string, values ...driver.Value) {
	if c.rows == nil {
		c.rows = map[string][]schema.Row{}
	}
	c.rows[table] = append(c.rows[table], values)
}

// apply writes the changes inside the caller's transaction.
func (l *loader) apply(ctx context.Context, c changes) error {
	// Until the ingest ends, a run would see indexes without their batches.
	if !l.isLoading {
		l.isLoading = true
		if err := l.db.Exec(ctx, "UPDATE store.format SET is_loading = true"); err != nil {
			return err
		}
	}
	for _, table := range slices.Sorted(maps.Keys(c.rows)) {
		if err := l.db.Append("store."+table, c.rows[table]); err != nil {
			return err
		}
	}
	if l.checkOnly {
		return nil
	}
	return l.db.PutFiles(ctx, c.files)
}

// commit is apply in a transaction of its own, if there is anything to write.
func (l *loader) commit(ctx context.Context, c changes) error {
	if len(c.rows) == 0 {
		return nil
	}
	return l.db.Transact(ctx, func() error { return l.apply(ctx, c) })
}

// refuse reports a fault, and records it once. evidence identifies the bytes concerned.
func (l *loader) refuse(c *changes, refusal Refusal, evidence wire.Hash, batch wire.Summary) {
	fault := &refusal.Fault
	// File names and damaged text need not be UTF-8, and the warehouse's must be.
	for _, text := range []*string{&fault.File, &fault.Cause, &fault.Found, &fault.Wanted} {
		*text = strings.ToValidUTF8(*text, "\ufffd")
	}
	if slices.ContainsFunc(l.report.Refusals, func(r Refusal) bool { return r.Fault == *fault }) {
		return
	}
	id := wire.Sum([]byte(evidence.String() + fault.Cause)).String()
	refusal.BatchRoot, refusal.IsNew = batch.Root, !l.held.faults[id] && !l.held.inherited[id]
	l.report.Refusals = append(l.report.Refusals, refusal)
	if !l.held.faults[id] {
		l.held.faults[id] = true
		c.add("faults", evidence.String(), schema.Null(batch.Root), schema.Null(batch.Kind), fault.File, schema.Null(fault.Line),
			fault.Cause, schema.Null(fault.Found), schema.Null(fault.Wanted), fault.Error(), l.db.Options.Clock())
	}
}
