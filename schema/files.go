package schema

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	database "database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/sql"
)

// partSize is small enough that a backlog's files fill a row group, which the
// engine writes once. Fewer rows would go through its log as well.
const partSize = 1500

// File is a file on disk with its hash.
type File struct {
	SHA256 wire.Hash
	Path   string
}

// HashFile reads a file to its end.
func HashFile(path string) (File, error) {
	hash, err := manifest.HashFile(path)
	return File{hash, path}, err
}

// PutFiles stores those of files that are not held yet. Call it inside Transact.
func (db *DB) PutFiles(ctx context.Context, files []File) error {
	if len(files) == 0 {
		return nil
	}
	held, err := Set(ctx, db, "SELECT sha256 FROM store.files")
	if err != nil {
		return err
	}
	var rows []Row
	err = db.AppendEach("store.file_parts", func(add func(...driver.Value) error) error {
		for _, file := range files {
			if held[file.SHA256.String()] {
				continue
			}
			held[file.SHA256.String()] = true
			size, err := putFile(file, int32(len(held)), add)
			if err != nil {
				return err
			}
			rows = append(rows, Row{len(held), file.SHA256.String(), size})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return db.Append("store.files", rows)
}

func putFile(file File, key int32, add func(...driver.Value) error) (size int64, err error) {
	source, err := os.Open(file.Path)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	hash, buffer := sha256.New(), make([]byte, partSize)
	reader := bufio.NewReaderSize(io.TeeReader(source, hash), 256<<10)
	for part := int32(0); ; part++ {
		n, err := io.ReadFull(reader, buffer)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return 0, err
		}
		size += int64(n)
		if err := add(key, part, buffer[:n]); err != nil {
			return 0, err
		}
	}
	if wire.Hash(hash.Sum(nil)) != file.SHA256 {
		return 0, fmt.Errorf("%s changed while it was being loaded; run this again", file.Path)
	}
	return size, nil
}

// GetFiles writes stored files to their paths, in one query that holds them all in
// memory. For each it gives a fault if it no longer has its hash, or else nil.
func (db *DB) GetFiles(ctx context.Context, files []File) (faults []error, err error) {
	hashes := make([]string, len(files))
	for i, file := range files {
		hashes[i] = file.SHA256.String()
	}
	rows, err := db.Conn.QueryContext(ctx, sql.Query("warehouse/file_parts"), hashes)
	if err != nil {
		return nil, Explain(ctx, err)
	}
	defer rows.Close()
	var target *os.File
	hash, out := sha256.New(), bufio.NewWriterSize(nil, 256<<10)
	faults = make([]error, len(files))
	for err == nil && rows.Next() {
		var place, part int
		var bytes database.RawBytes
		switch err = rows.Scan(&place, &part, &bytes); {
		case err != nil:
		case part < 0:
			target, err = os.Create(files[place].Path)
			hash.Reset()
			out.Reset(io.MultiWriter(target, hash))
		case part < math.MaxInt32:
			_, err = out.Write(bytes)
		default:
			err = errors.Join(out.Flush(), target.Close())
			if found := wire.Hash(hash.Sum(nil)); found != files[place].SHA256 {
				faults[place] = wire.Mismatch("a stored file was altered", found, files[place].SHA256)
			}
		}
	}
	if err = cmp.Or(err, Explain(ctx, rows.Err())); err != nil {
		_ = target.Close() // it may be closed or nil
		return nil, err
	}
	return faults, nil
}

// Leaves gives the ids of a verified batch in ascending order.
func (db *DB) Leaves(ctx context.Context, root wire.Hash) ([]wire.Hash, error) {
	joined, err := One[[]byte](ctx, db, `
		SELECT unhex(string_agg(capsule_id, '')) FROM store.capsules
		WHERE batch_key = (SELECT batch_key FROM store.batches WHERE batch_root = ?)`, root.String())
	var ids []wire.Hash
	for id := range slices.Chunk(joined, len(wire.Hash{})) {
		ids = append(ids, wire.Hash(id))
	}
	slices.SortFunc(ids, wire.Hash.Compare)
	return ids, err
}
