package jobs

import (
	"context"
	"path/filepath"

	"almanac/exports/folder"
	"almanac/schema"
)

// addRefusals remembers the refusals that an export had reported, so that they are not news again.
func (r *restorer) addRefusals(ctx context.Context) error {
	if _, isListed := r.manifest.Find(folder.RefusalsPath); !isListed {
		return nil
	}
	return r.db.Exec(ctx, "INSERT INTO store.inherited_faults SELECT unnest(content::JSON::VARCHAR[]) FROM read_text(?)",
		schema.ExactPath(filepath.Join(r.dir, folder.RefusalsPath)))
}
