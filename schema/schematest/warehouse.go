// Package schematest holds what the tests of several packages need of a warehouse.
package schematest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"almanac/internal/testkit"
	"almanac/schema"
)

// Warehouse creates a warehouse, in a new folder unless o names a path, and closes it with the test.
func Warehouse(t testing.TB, o schema.Options) *schema.DB {
	t.Helper()
	if o.Path == "" {
		o.Path = filepath.Join(t.TempDir(), "almanac.duckdb")
		testkit.WriteFile(t, o.Path, Empty(t))
	}
	db, err := schema.Create(t.Context(), o)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, db.Close()) })
	return db
}

// Empty is the bytes of a new warehouse. Copying them is much quicker than creating one.
func Empty(t testing.TB) []byte {
	t.Helper()
	data, err := empty()
	testkit.Check(t, err)
	return data
}

var empty = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "almanac-test-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "empty.duckdb")
	return schema.With(context.Background(), schema.Create, schema.Options{Path: path}, func(db *schema.DB) ([]byte, error) {
		if err := db.Close(); err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	})
})

// Value runs a query for one value.
func Value[T any](t testing.TB, db *schema.DB, query string, args ...any) T {
	t.Helper()
	value, err := schema.One[T](t.Context(), db, query, args...)
	testkit.Check(t, err)
	return value
}

// PublicRows gives a digest of the rows of each public view and imported table.
func PublicRows(t testing.TB, db *schema.DB) map[string]string {
	t.Helper()
	names, err := schema.Rows[string](t.Context(), db, `
		SELECT table_schema || '.' || table_name FROM information_schema.tables
		WHERE table_catalog = current_database() AND table_schema IN ('main', 'imports')`)
	testkit.Check(t, err)
	digests := map[string]string{}
	for _, name := range names {
		digests[strings.TrimPrefix(name, "main.")] = Value[string](t, db,
			"SELECT count(*) || ' rows, ' || coalesce(md5(string_agg(r::VARCHAR, '' ORDER BY r::VARCHAR)), '') FROM "+schema.TableName(name)+" AS r")
	}
	return digests
}
