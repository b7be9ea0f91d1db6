package folder

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"almanac/internal/group"
	"almanac/internal/manifest"
	"almanac/internal/text"
	"almanac/internal/wire"
	"almanac/schema"
)

// archived is a signed document, with the capsules file of the batch that it verified, if any.
type archived struct {
	SHA256, SidecarSHA256, FileSHA256 wire.Hash
	Role                              string
	AsOf                              time.Time
	FileSize                          int64
}

// paths are the document's, its sidecar's and its capsules file's. Folders by month stay under the Hub's limit on entries.
func (a archived) paths() (document, sidecar, capsules string) {
	folder := map[string]string{"index": "indexes", "record": "batches"}[a.Role]
	dir := fmt.Sprintf("archive/%s/%s-%.16s/", folder, a.AsOf.UTC().Format("2006/01/2006-01-02"), a.SHA256)
	return dir + a.Role + ".json", dir + a.Role + ".signed.json", dir + "capsules.jsonl.gz"
}

// planArchive lists the signed files that may be shown, the keys and the definitions.
func (w *Writer) planArchive(ctx context.Context) error {
	documents, err := schema.Rows[archived](ctx, w.DB, `
		SELECT
			sha256, sidecar_sha256, role, coalesce(indexes.as_of, records.as_of) AS as_of,
			CASE WHEN $1 OR batches.batch_root IN (FROM store.shown) THEN file_sha256 END AS file_sha256,
			(SELECT size FROM store.files WHERE files.sha256 = batches.file_sha256) AS file_size
		FROM store.documents
		LEFT JOIN store.indexes ON index_sha256 = sha256
		LEFT JOIN store.records ON records.record_sha256 = sha256
		LEFT JOIN store.batches ON batches.record_sha256 = sha256
		WHERE $1 OR sha256 IN (FROM store.shown) OR batches.batch_root IN (FROM store.shown)
		ORDER BY as_of, sha256`, w.Manifest.Format == manifest.Backup)
	if err != nil {
		return err
	}
	wanted := map[string]string{}
	var batches []StoredFile
	for _, a := range documents {
		document, sidecar, capsules := a.paths()
		w.signed[document], w.signed[sidecar] = true, true
		if !w.keepIf(document, a.SHA256) {
			wanted["document"+a.SHA256.String()] = document
		}
		if !w.keepIf(sidecar, a.SidecarSHA256) {
			wanted["sidecar"+a.SHA256.String()] = sidecar
		}
		if a.FileSHA256 != (wire.Hash{}) {
			w.signed[capsules] = true
			batches = append(batches, StoredFile{capsules, a.FileSHA256, a.FileSize})
		}
	}
	w.PlanStoredFiles(batches)
	documents = slices.DeleteFunc(documents, func(a archived) bool {
		return wanted["document"+a.SHA256.String()]+wanted["sidecar"+a.SHA256.String()] == ""
	})
	for some := range slices.Chunk(documents, 256) {
		w.tasks = append(w.tasks, func(ctx context.Context, db *schema.DB) error { return w.writeDocuments(ctx, db, some, wanted) })
	}
	return cmp.Or(w.writeKeys(ctx), w.writeDefinitions(ctx))
}

// StoredFile is a file in the warehouse, and its path in the folder.
type StoredFile struct {
	Path   string
	SHA256 wire.Hash
	Size   int64
}

// PlanStoredFiles gives each task a few megabytes, since a query for each small file would cost more than the file.
func (w *Writer) PlanStoredFiles(all []StoredFile) {
	all = slices.DeleteFunc(all, func(f StoredFile) bool { return w.keepIf(f.Path, f.SHA256) })
	for _, some := range group.BySize(all, 4<<20, func(f StoredFile) int { return int(f.Size) }) {
		var size int64
		for _, f := range some {
			size += f.Size
		}
		w.Plan(size > LargeBytes, func(ctx context.Context, db *schema.DB) error { return w.writeStoredFiles(ctx, db, some) })
	}
}

func (w *Writer) writeStoredFiles(ctx context.Context, db *schema.DB, stored []StoredFile) error {
	files := make([]schema.File, len(stored))
	for i, f := range stored {
		files[i] = schema.File{SHA256: f.SHA256, Path: w.StagingPath(f.Path)}
	}
	faults, err := db.GetFiles(ctx, files)
	for i, fault := range faults {
		if fault != nil {
			return fmt.Errorf("%s: %w", stored[i].Path, fault)
		}
		err = cmp.Or(err, w.Add(manifest.File{Path: stored[i].Path, SHA256: stored[i].SHA256}))
	}
	return err
}

func (w *Writer) writeDocuments(ctx context.Context, db *schema.DB, documents []archived, wanted map[string]string) error {
	hashes := make([]string, len(documents))
	for i, a := range documents {
		hashes[i] = a.SHA256.String()
	}
	type stored struct {
		SHA256            string
		Document, Sidecar []byte
	}
	return schema.Each(ctx, db, "SELECT sha256, document, sidecar FROM store.documents WHERE sha256 IN (SELECT unnest(?::VARCHAR[]))", []any{hashes},
		func(s stored) (err error) {
			for part, data := range map[string][]byte{"document": s.Document, "sidecar": s.Sidecar} {
				if path := wanted[part+s.SHA256]; path != "" {
					err = cmp.Or(err, w.Write(path, data))
				}
			}
			return err
		})
}

func (w *Writer) writeKeys(ctx context.Context) error {
	return schema.Each(ctx, w.DB, "SELECT id, x FROM store.keys", nil, func(key wire.Key) error {
		var document bytes.Buffer
		if err := text.JSON(&document, wire.DIDDocumentOf(key)); err != nil {
			return err
		}
		return w.Write("archive/keys/"+FileName(key.ID[len(wire.Publisher(key.ID))+1:])+".json", document.Bytes())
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
