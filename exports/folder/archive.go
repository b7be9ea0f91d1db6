package folder

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"almanac/internal/group"
	"almanac/internal/manifest"
	"almanac/internal/text"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// archived is a signed document, with the capsules file of the batch that it verified, if any.
type archived struct {
	Dir, Role                         string
	SHA256, SidecarSHA256, FileSHA256 wire.Hash
	FileSize                          int64
}

func (a archived) document() manifest.File {
	return manifest.File{Path: a.Dir + a.Role + ".json", SHA256: a.SHA256}
}

func (a archived) sidecar() manifest.File {
	return manifest.File{Path: a.Dir + a.Role + ".signed.json", SHA256: a.SidecarSHA256}
}

// lacking is what the store does not hold of the archive's signed files.
type lacking struct {
	batches   []manifest.File
	documents []archived
}

// keepArchive lists again the signed files that may be shown and that the store holds, unless that would lose a history.
func (w *Writer) keepArchive(ctx context.Context, db *schema.DB) (lacking, error) {
	documents, err := schema.Rows[archived](ctx, db, sql.Query("folder/archive"), w.Manifest.Format == manifest.Backup)
	if err != nil {
		return lacking{}, err
	}
	var batches []manifest.File
	signed := map[string]bool{}
	for _, a := range documents {
		signed[a.document().Path], signed[a.sidecar().Path] = true, true
		if a.FileSHA256 != (wire.Hash{}) {
			capsules := manifest.File{Path: a.Dir + "capsules.jsonl.gz", SHA256: a.FileSHA256, Size: a.FileSize}
			batches, signed[capsules.Path] = append(batches, capsules), true
		}
	}
	if w.Manifest.Format == manifest.Export { // a backup keeps its previous state beside the new one
		if err := RequireExtends(w.Report.Dir, w.Manifest, w.Previous, func(path string) bool { return signed[path] }); err != nil {
			return lacking{}, err
		}
	}
	return lacking{
		slices.DeleteFunc(batches, func(f manifest.File) bool { return w.keepSame(f) }),
		slices.DeleteFunc(documents, func(a archived) bool { return w.keepSame(a.document(), a.sidecar()) }),
	}, nil
}

// planArchive adds the other signed files, the keys, the refusals and the definitions.
func (w *Writer) planArchive(ctx context.Context, rest lacking) error {
	w.PlanStoredFiles(rest.batches)
	for some := range slices.Chunk(rest.documents, 256) {
		w.Plan(false, func(ctx context.Context, db *schema.DB) error { return w.writeDocuments(ctx, db, some) })
	}
	if err := w.writeKeys(ctx); err != nil {
		return err
	}
	if err := w.writeRefusals(ctx); err != nil {
		return err
	}
	return w.writeDefinitions(ctx)
}

// PlanStoredFiles copies files out of the warehouse, which knows them by their hashes.
// Each task gets a few megabytes, since a query for each small file would cost more than the file.
func (w *Writer) PlanStoredFiles(all []manifest.File) {
	all = slices.DeleteFunc(all, func(f manifest.File) bool { return w.keepSame(f) })
	for _, some := range group.BySize(all, 4<<20, func(f manifest.File) int { return int(f.Size) }) {
		isLarge := slices.ContainsFunc(some, func(f manifest.File) bool { return f.Size > LargeBytes })
		w.Plan(isLarge, func(ctx context.Context, db *schema.DB) error { return w.writeStoredFiles(ctx, db, some) })
	}
}

func (w *Writer) writeStoredFiles(ctx context.Context, db *schema.DB, stored []manifest.File) error {
	files := make([]schema.File, len(stored))
	for i, f := range stored {
		files[i] = schema.File{SHA256: f.SHA256, Path: w.StagingPath(f.Path)}
	}
	faults, err := db.GetFiles(ctx, files)
	for i, fault := range faults {
		if fault != nil {
			return fmt.Errorf("%s: %w", stored[i].Path, fault)
		}
		if err := w.Add(stored[i]); err != nil {
			return err
		}
	}
	return err
}

func (w *Writer) writeDocuments(ctx context.Context, db *schema.DB, documents []archived) error {
	byHash := map[string]archived{}
	for _, a := range documents {
		byHash[a.SHA256.String()] = a
	}
	type stored struct {
		SHA256            string
		Document, Sidecar []byte
	}
	const query = "SELECT sha256, document, sidecar FROM store.documents WHERE sha256 IN (SELECT unnest(?::VARCHAR[]))"
	return schema.Each(ctx, db, query, []any{slices.Collect(maps.Keys(byHash))}, func(s stored) error {
		if err := w.writeUnaltered(byHash[s.SHA256].document(), s.Document); err != nil {
			return err
		}
		return w.writeUnaltered(byHash[s.SHA256].sidecar(), s.Sidecar)
	})
}

func (w *Writer) writeUnaltered(file manifest.File, data []byte) error {
	if found := wire.Sum(data); found != file.SHA256 {
		return wire.At(file.Path, 0, wire.Mismatch("a stored file was altered", found, file.SHA256))
	}
	return w.Write(file.Path, data)
}

// writeKeys names each key by its fragment, and by its hash too if several have one id.
func (w *Writer) writeKeys(ctx context.Context) error {
	type storedKey struct {
		wire.Key
		IsShared bool
	}
	return schema.Each(ctx, w.DB, "SELECT id, x, count(*) OVER (PARTITION BY id) > 1 AS is_shared FROM store.keys", nil, func(key storedKey) error {
		var document bytes.Buffer
		if err := text.JSON(&document, wire.DIDDocumentOf(key.Key)); err != nil {
			return err
		}
		name := FileName(key.ID[len(wire.Publisher(key.ID))+1:])
		if key.IsShared {
			name += "~" + wire.Sum([]byte(key.X)).Short()
		}
		return w.Write("archive/keys/"+name+".json", document.Bytes())
	})
}

var (
	plainName   = regexp.MustCompile(`^[a-z0-9]([a-z0-9_-]|\.[a-z0-9]){0,80}$`)
	notPlainRun = regexp.MustCompile(`[^a-z0-9_]+`)
)

// FileName makes a stranger's text a name that is safe, and distinct, on any file system and in any URL.
func FileName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return fmt.Sprintf("%.40s~%s", notPlainRun.ReplaceAllString(name, "_"), wire.Sum([]byte(name)).Short())
}
