package folder

import (
	"os"
	"path/filepath"
	"testing"

	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

// export makes dir an export of the one file.
func export(t *testing.T, dir, path string) error {
	f, err := openFolder(dir)
	testkit.Check(t, err)
	defer f.abandon()
	file := manifest.File{Path: path, SHA256: wire.Sum([]byte(path)), Size: int64(len(path))}
	testkit.WriteFile(t, f.StagingPath(path), []byte(path))
	testkit.Check(t, f.Put(file))
	_, err = f.commit(&manifest.Manifest{Format: manifest.Export, FormatVersion: manifest.FormatVersion, Files: []manifest.File{file}})
	return err
}

// A glob over the export would take such a file's rows for the new history's.
func TestAnExportThatStopsBeforeRemovingAFileRemovesItNextTime(t *testing.T) {
	const old, current = "api/days/2026-10-01.json", "api/days/2026-10-02.json"
	dir := t.TempDir()
	testkit.Check(t, export(t, dir, old))

	// A folder in its place, which cannot be removed, stops the export at that step.
	place := filepath.Join(dir, old)
	testkit.Check(t, os.Remove(place))
	testkit.WriteFile(t, filepath.Join(place, "obstacle"), nil)
	testkit.Fails(t, export(t, dir, current), old)
	testkit.Check(t, os.RemoveAll(place))
	testkit.WriteFile(t, place, []byte(old))

	testkit.Check(t, export(t, dir, current))
	testkit.SameFiles(t, "days", testkit.Tree(t, dir, "api"), map[string][]byte{current: []byte(current)})
}
