package jobs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"almanac/ingest/table"
	"almanac/schema"
)

// LoadTable gives work a source and the warehouse. A new warehouse takes
// its place only once work has succeeded, so that a refused file leaves none.
func LoadTable[T any](ctx context.Context, e Env, name string, work func(*schema.DB, table.Source) (T, error)) (T, error) {
	return table.WithSource(ctx, name, e.Remote.Hub, func(source table.Source) (result T, err error) {
		load := func(path string) (T, error) {
			options := e.Warehouse
			options.Path = path
			return schema.With(ctx, schema.Create, options, func(db *schema.DB) (T, error) { return work(db, source) })
		}
		path := e.Warehouse.Path
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return load(path)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return result, err
		}
		drafts, err := os.MkdirTemp(filepath.Dir(path), ".almanac-draft-")
		if err != nil {
			return result, err
		}
		defer os.RemoveAll(drafts)
		draft := filepath.Join(drafts, filepath.Base(path))
		if result, err = load(draft); err != nil {
			return result, err
		}
		// Unlike a rename, a link fails if someone else has made the warehouse meanwhile. A stale log is Create's to clear.
		if _, err := os.Lstat(path + ".wal"); err == nil || os.Link(draft, path) != nil {
			return load(path)
		}
		return result, nil
	})
}
