// Package testkit holds what the tests of several packages need.
package testkit

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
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

// IsLong says whether the slowest tests and cases are wanted too. With them the suite does not fit in a quarter of an hour.
func IsLong() bool { return os.Getenv("ALMANAC_TEST_LONG") != "" }

// Long skips the test unless IsLong.
func Long(t testing.TB) {
	t.Helper()
	if !IsLong() {
		t.Skip("slow: set ALMANAC_TEST_LONG=1")
	}
}

// Seeds gives how many seeds a property test tries: all of them if IsLong, and otherwise one.
func Seeds(all uint64) uint64 {
	if IsLong() {
		return all
	}
	return 1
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

// WriteFile writes a file, and makes its folder.
func WriteFile(t testing.TB, path string, data []byte) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, data, 0o644))
}

// ReadFile reads a file.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	Check(t, err)
	return data
}

// Gzip compresses text.
func Gzip(text []byte) []byte {
	var file bytes.Buffer
	zipper := gzip.NewWriter(&file)
	_, _ = zipper.Write(text) // writes to memory do not fail
	_ = zipper.Close()
	return file.Bytes()
}

// Tree reads every file under the given folders of dir, by its path from dir.
func Tree(t testing.TB, dir string, folders ...string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	for _, folder := range folders {
		Check(t, fs.WalkDir(os.DirFS(dir), folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path] = ReadFile(t, filepath.Join(dir, path))
			}
			return err
		}))
	}
	return files
}

// SameFiles requires the same paths with the same bytes, and at least one.
func SameFiles(t testing.TB, what string, found, wanted map[string][]byte) {
	t.Helper()
	if len(wanted) == 0 || len(found) != len(wanted) {
		t.Errorf("%s: found %d files, wanted %d", what, len(found), len(wanted))
	}
	for path, data := range wanted {
		if other, ok := found[path]; !ok || !bytes.Equal(other, data) {
			t.Errorf("%s: %s is missing or has other bytes", what, path)
			return
		}
	}
}
