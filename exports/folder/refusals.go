package folder

import (
	"bytes"
	"context"

	"almanac/internal/manifest"
	"almanac/internal/text"
	"almanac/schema"
	"almanac/sql"
)

// RefusalsPath lists a hash of each refusal that has been reported, and no more of it. A runner
// that restores itself from the export then knows old faults from new. A backup has them in its tables.
const RefusalsPath = "archive/refusals.json"

func (w *Writer) writeRefusals(ctx context.Context) error {
	hashes, err := schema.Rows[string](ctx, w.DB, sql.Query("ingest/reported_faults"))
	if err != nil || len(hashes) == 0 || w.Manifest.Format != manifest.Export {
		return err
	}
	var document bytes.Buffer
	if err := text.JSON(&document, hashes); err != nil {
		return err
	}
	return w.Write(RefusalsPath, document.Bytes())
}
