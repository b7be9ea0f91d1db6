// Package testkit holds what the tests of several packages need.
package testkit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"almanac/schema"
)

// Data gives a path in the outside test data, or skips the test if there is none.
func Data(t testing.TB, path string) string {
	t.Helper()
	root := Env(t, "ALMANAC_TEST_DATA", "the folder of real and scenario test data")
	found := filepath.Join(root, path)
	_, err := os.Stat(found)
	Check(t, err)
	return found
}

// Env gives a variable that names something outside the repository, or skips the test.
func Env(t testing.TB, name, meaning string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("set %s to %s; .ci/run does", name, meaning)
	}
	return value
}

// Check ends the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Warehouse creates a warehouse, in a new folder unless o names a path, and closes it with the test.
func Warehouse(t testing.TB, o schema.Options) *schema.DB {
	t.Helper()
	if o.Path == "" {
		o.Path = filepath.Join(t.TempDir(), "almanac.duckdb")
	}
	db, err := schema.Create(t.Context(), o)
	Check(t, err)
	t.Cleanup(func() { Check(t, db.Close()) })
	return db
}

// Value runs a query for one value.
func Value[T any](t testing.TB, db *schema.DB, query string, args ...any) T {
	t.Helper()
	value, err := schema.One[T](t.Context(), db, query, args...)
	Check(t, err)
	return value
}

// Equal fails the test, and goes on, if found is not what is wanted.
func Equal[T comparable](t testing.TB, what string, found, wanted T) {
	t.Helper()
	if found != wanted {
		t.Errorf("%s: found %v, wanted %v", what, found, wanted)
	}
}

// Fails requires an error that says something.
func Fails(t testing.TB, err error, saying string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), saying) {
		t.Errorf("found the error %v, wanted one that says %q", err, saying)
	}
}
