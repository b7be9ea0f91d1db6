package jobs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"almanac/analytics/definitions"
	"almanac/internal/manifest"
	"almanac/schema"
)

// addDefinitions runs no SQL on a stranger's word: a built-in definition must be
// this release's own, and any other passes the checks of `definitions add`.
func (r *restorer) addDefinitions(ctx context.Context) error {
	listed := slices.SortedStableFunc(slices.Values(r.manifest.Definitions), func(a, b manifest.Definition) int { return a.AddedAt.Compare(b.AddedAt) })
	for _, d := range listed {
		if !d.IsBuiltIn {
			if _, found := r.manifest.Find(d.Path()); !found {
				return fmt.Errorf("definition %s is missing from the archive", d.Name)
			}
			text, err := os.ReadFile(filepath.Join(r.dir, d.Path()))
			if err != nil {
				return err
			}
			if _, err := definitions.Add(ctx, r.db, d.Name, string(text)); err != nil {
				return err
			}
		}
	}
	catalog, err := r.db.Definitions(ctx)
	if err != nil {
		return err
	}
	rows := make([]schema.Row, len(listed))
	for i, d := range listed {
		if ours, _ := catalog.Find(d.Name); ours.Fingerprint != d.Fingerprint {
			return fmt.Errorf("definition %s: found fingerprint %s, wanted %s; a later release may have written this", d.Name, d.Fingerprint, cmp.Or(ours.Fingerprint, "one that this release knows"))
		}
		rows[i] = schema.Row{d.Name, d.AddedAt}
	}
	for _, set := range r.manifest.DefinitionSets {
		if err := r.db.RecordDefinitionSet(ctx, catalog.WithNeeds(set.Names...)); err != nil {
			return err
		}
	}
	return cmp.Or(
		r.db.Exec(ctx, "CREATE TEMP TABLE added (name VARCHAR, added_at TIMESTAMPTZ)"),
		r.db.Append("temp.added", rows),
		r.db.Exec(ctx, "UPDATE store.definitions SET added_at = added.added_at FROM added WHERE added.name = definitions.name"))
}
