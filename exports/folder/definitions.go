package folder

import (
	"context"

	"almanac/internal/manifest"
	"almanac/sql"
)

// writeDefinitions leaves out the text of an added definition while anything is withheld, since it can name a subject.
func (w *Writer) writeDefinitions(ctx context.Context) error {
	withholds := len(w.Manifest.WithheldBatches)+len(w.Manifest.WithheldIndexes) > 0
	for _, kind := range []struct {
		listed []manifest.Definition
		read   func(context.Context) (sql.Catalog, error)
		path   func(manifest.Definition) string
	}{
		{w.Manifest.Definitions, w.DB.Definitions, manifest.Definition.Path},
		{w.Manifest.OriginalDefinitions, w.DB.OriginalDefinitions, manifest.Definition.OriginalPath},
	} {
		catalog, err := kind.read(ctx)
		if err != nil {
			return err
		}
		for _, d := range kind.listed {
			if stored, _ := catalog.Find(d.Name); d.IsBuiltIn || !withholds {
				if err := w.Write(kind.path(d), []byte(stored.Text)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
