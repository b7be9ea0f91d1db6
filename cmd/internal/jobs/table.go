package jobs

import (
	"context"

	"almanac/ingest/table"
	"almanac/schema"
)

// LoadTable gives work a source and the warehouse.
func LoadTable[T any](ctx context.Context, e Env, name string, work func(*schema.DB, table.Source) (T, error)) (T, error) {
	return table.WithSource(ctx, name, e.Remote.Hub, func(source table.Source) (T, error) {
		return schema.With(ctx, schema.Create, e.Warehouse, func(db *schema.DB) (T, error) { return work(db, source) })
	})
}
