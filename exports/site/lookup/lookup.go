// Package lookup writes the files from which the site's subject page reads one subject's history.
//
// History is cut into volumes of whole days, each a folder named for its first. A volume has a list of
// its subjects' names, and shards among which its subjects are dealt by timeline_id. Only the last volume changes.
package lookup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// Dir holds the volumes.
const Dir = "lookup/"

// A volume has as many shards, in powers of two, as keep each to about shardCapsules.
const (
	shardCapsules = 2000
	mostShards    = 32
)

// volume is a row of the query site/volumes.
type volume struct {
	FirstDay          string
	FirstRun, LastRun int
	Capsules          int64
	Inputs            string
}

// files are the volume's shards, and then its names.
func (v volume) files() (files []manifest.File) {
	shards := 1
	for shards < mostShards && int64(shards)*shardCapsules < v.Capsules {
		shards *= 2
	}
	for shard := range shards {
		files = append(files, manifest.File{Path: fmt.Sprintf("%s%s/%d.json", Dir, v.FirstDay, shard), Inputs: v.Inputs})
	}
	return append(files, manifest.File{Path: Dir + v.FirstDay + "/names.json", Inputs: v.Inputs})
}

// Plan adds a task for each volume that is missing or changed.
func Plan(ctx context.Context, w *folder.Writer) error {
	volumes, err := schema.Rows[volume](ctx, w.DB, sql.Query("site/volumes"), sql.Query("site/volume"))
	if err != nil {
		return err
	}
	for _, v := range volumes {
		written, isCurrent := v.files(), true
		for i, file := range written {
			written[i], _ = w.Previous.Find(file.Path)
			isCurrent = isCurrent && written[i].Inputs == v.Inputs
		}
		if !isCurrent || !w.Keep(written...) {
			w.Plan(v.Capsules >= folder.LargeCapsules, func(ctx context.Context, db *schema.DB) error { return v.write(ctx, db, w) })
		}
	}
	return nil
}

func (v volume) write(ctx context.Context, db *schema.DB, w *folder.Writer) error {
	files := v.files()
	lists := make([]*list, len(files))
	for i, file := range files {
		staged, err := os.Create(w.StagingPath(file.Path))
		if err != nil {
			return err
		}
		defer staged.Close()
		lists[i] = &list{file: staged, out: bufio.NewWriter(staged)}
	}
	if err := db.Exec(ctx, fmt.Sprintf("SET VARIABLE first_run = %d; SET VARIABLE last_run = %d", v.FirstRun, v.LastRun)); err != nil {
		return err
	}
	shards, names := lists[:len(lists)-1], lists[len(lists)-1]
	err := db.EachChunk(ctx, sql.Query("site/volume"), func(chunk schema.Chunk) error {
		for row := range chunk.Rows {
			key, item := schema.Number[int32](&chunk.Columns[0], row), chunk.Columns[1].Text(row)
			shards[int(key)%len(shards)].add(item)
			if item[0] == '{' {
				names.add(item)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s%s: %w", Dir, v.FirstDay, err)
	}
	for i, file := range files {
		if err := lists[i].close(); err != nil {
			return err
		}
		if err := w.Add(file); err != nil {
			return err
		}
	}
	return nil
}

// list is a JSON array while it is written, one item a line. close reports any write that failed.
type list struct {
	file    *os.File
	out     *bufio.Writer
	hasItem bool
}

func (l *list) add(item []byte) {
	before := "[\n"
	if l.hasItem {
		before = ",\n"
	}
	l.hasItem = true
	_, _ = l.out.WriteString(before)
	_, _ = l.out.Write(item)
}

func (l *list) close() error {
	if !l.hasItem {
		l.add(nil)
	}
	_, _ = l.out.WriteString("\n]\n")
	return errors.Join(l.out.Flush(), l.file.Close())
}

// Volume is a volume as the subject page needs to know it.
type Volume struct {
	FirstDay string `json:"first_day"`
	Shards   int    `json:"shards"`
}

// Volumes lists those of an export, the latest first.
func Volumes(m *manifest.Manifest) (volumes []Volume) {
	shards := 0
	for _, file := range m.Under(Dir) {
		// The names sort after the shards.
		if path.Base(file.Path) != "names.json" {
			shards++
			continue
		}
		volumes, shards = append(volumes, Volume{path.Base(path.Dir(file.Path)), shards}), 0
	}
	slices.Reverse(volumes)
	return volumes
}
