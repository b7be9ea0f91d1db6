package folder

import (
	"cmp"
	"context"

	"almanac/internal/manifest"
)

func (w *Writer) writeDefinitions(ctx context.Context) error {
	catalog, err := w.DB.Definitions(ctx)
	for _, d := range catalog {
		err = cmp.Or(err, w.Write(manifest.Definition{Name: d.Name}.Path(), []byte(d.Text)))
	}
	return err
}
