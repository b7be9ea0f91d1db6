package manifest_test

import (
	"strings"
	"testing"

	"almanac/internal/manifest"
	"almanac/internal/testkit"
)

func TestOnlyADaysFilesHaveADate(t *testing.T) {
	for path, wanted := range map[string]string{
		manifest.TablePath("scores", "2026-10-01"): "2026-10-01",
		"api/days/2026-10-01/2020-01-01.json":      "2026-10-01",
		"api/days/2026-10-01":                      "",
		"api/latest.json":                          "",
		"data/notes.parquet":                       "",
		"data/scores/2026-10-01.csv":               "",
		"archive/tables/2026-10-01.parquet":        "",
		"lookup/2026-10-01/0.json":                 "",
	} {
		testkit.Equal(t, path, manifest.DayOf(path), wanted)
	}
}

func TestUnderGivesJustThePathsWithThePrefix(t *testing.T) {
	m := manifest.Manifest{Files: []manifest.File{{Path: "a"}, {Path: "b.c"}, {Path: "b/1"}, {Path: "b/2"}, {Path: "b0"}}}
	for prefix, wanted := range map[string]string{"": "a b.c b/1 b/2 b0", "a": "a", "a/": "", "b/": "b/1 b/2", "b0": "b0", "c": ""} {
		var paths []string
		for _, file := range m.Under(prefix) {
			paths = append(paths, file.Path)
		}
		testkit.Equal(t, prefix, strings.Join(paths, " "), wanted)
	}
}
