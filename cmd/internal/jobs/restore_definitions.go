package jobs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"almanac/analytics/definitions"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// addDefinitions runs no SQL on a stranger's word: a built-in definition must be
// this release's own, and any other passes the checks of `definitions add`.
func (r *restorer) addDefinitions(ctx context.Context) error {
	if err := r.addOriginals(ctx); err != nil {
		return err
	}
	for _, d := range slices.SortedStableFunc(slices.Values(r.manifest.Definitions), inOrderOfAdding) {
		if _, isKnown := sql.BuiltIn().Find(d.Name); d.IsBuiltIn && !isKnown && r.manifest.FormatVersion > 1 {
			return fmt.Errorf("this release has no definition %s; a later one may have written this", d.Name)
		}
		if !d.IsBuiltIn {
			text, err := r.readDefinition(d.Name, d.Path())
			if err != nil {
				return err
			}
			if _, err := definitions.Add(ctx, r.db, d.Name, text); err != nil {
				return err
			}
		}
		if err := r.db.Exec(ctx, "UPDATE store.definitions SET added_at = ? WHERE name = ?", d.AddedAt, d.Name); err != nil {
			return err
		}
	}
	for _, listed := range r.manifest.DefinitionSets {
		set, err := r.db.Bind(ctx, listed)
		if err != nil {
			return err
		}
		if err := r.db.RecordDefinitionSet(ctx, set.Recorded); err != nil {
			return err
		}
	}
	return nil
}

// addOriginals keeps the definitions of format 1 as a record. They are never run.
func (r *restorer) addOriginals(ctx context.Context) error {
	listed, path := r.manifest.OriginalDefinitions, manifest.Definition.OriginalPath
	if r.manifest.FormatVersion == 1 {
		listed, path = r.manifest.Definitions, manifest.Definition.Path
	}
	var rows []schema.Row
	for _, d := range listed {
		text, err := r.readDefinition(d.Name, path(d))
		if err != nil {
			return err
		}
		rows = append(rows, schema.Row{d.Name, d.Role, text, d.Fingerprint, d.IsBuiltIn, d.AddedAt})
	}
	return r.db.Transact(ctx, func() error { return r.db.Append("store.original_definitions", rows) })
}

// inOrderOfAdding puts the schedules of publication after the predictors that they name, whatever the clock said.
func inOrderOfAdding(a, b manifest.Definition) int {
	isLast := func(d manifest.Definition) bool { return d.Role == string(sql.Publication) }
	switch {
	case isLast(a) && !isLast(b):
		return 1
	case isLast(b) && !isLast(a):
		return -1
	case isLast(a):
		return sql.CompareVersions(sql.Definition{Name: a.Name}, sql.Definition{Name: b.Name})
	}
	return a.AddedAt.Compare(b.AddedAt)
}

func (r *restorer) readDefinition(name, path string) (string, error) {
	if _, found := r.manifest.Find(path); !found {
		return "", fmt.Errorf("definition %s is missing from the archive", name)
	}
	text, err := os.ReadFile(filepath.Join(r.dir, path))
	return string(text), err
}
