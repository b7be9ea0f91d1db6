package schema

import (
	"bufio"
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"almanac/internal/wire"
)

// partSize is just under the size at which the engine moves a value out of line.
const partSize = 4000

// File is a file on disk with its hash.
type File struct {
	SHA256 wire.Hash
	Path   string
}

// HashFile reads a file to its end.
func HashFile(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return File{SHA256: wire.Hash(hash.Sum(nil)), Path: path}, err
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
	reader := bufio.NewReaderSize(io.TeeReader(source, hash), 64*partSize)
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
	type part struct {
		Place, Part int
		Bytes       []byte
	}
	var target *os.File
	hash := sha256.New()
	// A row without bytes opens each file and another closes it, so that even an empty or lost one is written.
	err = Each(ctx, db, `
		WITH wanted AS (
			SELECT place, file_key FROM unnest(?::VARCHAR[]) WITH ORDINALITY AS asked (sha256, place) LEFT JOIN store.files USING (sha256)
		)
		SELECT place, part.part, part.bytes FROM (
			SELECT place, part, bytes FROM store.file_parts JOIN wanted USING (file_key)
			UNION ALL SELECT place, unnest([-1, 2147483647]), NULL FROM wanted
		) AS part
		ORDER BY place, part.part`, []any{hashes}, func(p part) (err error) {
		switch file := files[p.Place-1]; {
		case p.Part < 0:
			faults = append(faults, nil)
			hash.Reset()
			target, err = os.Create(file.Path)
		case p.Part < math.MaxInt32:
			_, err = io.MultiWriter(target, hash).Write(p.Bytes)
		default:
			if found := wire.Hash(hash.Sum(nil)); found != file.SHA256 {
				faults[p.Place-1] = wire.Mismatch("a stored file was altered", found, file.SHA256)
			}
			err = target.Close()
		}
		return err
	})
	if err != nil {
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
