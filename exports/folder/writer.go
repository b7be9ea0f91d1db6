// Package folder writes what an export and a backup share: the archive of signed
// files and the manifest, put in place together with whatever else is planned.
package folder

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
)

// Report says what an export wrote.
type Report struct {
	Dir string `json:"dir"`
	// Days are those whose files were derived.
	Days            []string `json:"days_written"`
	FilesWritten    int      `json:"files_written"`
	Files           int      `json:"files"`
	Bytes           int64    `json:"bytes"`
	WithheldBatches int      `json:"withheld_batches"`
}

// Writer writes the files of one export, or of one state of a backup. Its tasks may add files at the same time.
type Writer struct {
	Store
	DB *schema.DB
	// Manifest starts as DescribeHistory gives it. Previous is the manifest that the store had, or an empty one.
	Manifest, Previous *manifest.Manifest
	Report             Report

	// tasks are sorted by whether they are large.
	tasks map[bool][]task
	mutex sync.Mutex
	files []manifest.File
}

// task writes some files, through a connection that it has to itself.
type task func(context.Context, *schema.DB) error

// A task past either size needs all of the engine's memory, and so runs alone.
const (
	LargeCapsules = 60_000
	LargeBytes    = 24 << 20
)

// Plan adds a task, to be done before anything is put in place.
func (w *Writer) Plan(isLarge bool, t task) { w.tasks[isLarge] = append(w.tasks[isLarge], t) }

// Fill gives the store the archive of the history that Manifest describes, and the files of the tasks that plan adds.
func (w *Writer) Fill(ctx context.Context, display progress.Display, plan func(*Writer) error) error {
	w.tasks, w.files = map[bool][]task{}, make([]manifest.File, 0, len(w.Previous.Files)*9/8)
	// Each of these looks at all history, on one core.
	var rest lacking
	var keeping errgroup.Group
	keeping.Go(func() error {
		return w.DB.Apart(ctx, func(db *schema.DB) (err error) {
			rest, err = w.keepArchive(ctx, db)
			return err
		})
	})
	if err := cmp.Or(plan(w), keeping.Wait()); err != nil {
		return err
	}
	if err := w.planArchive(ctx, rest); err != nil {
		return err
	}
	return w.perform(ctx, display)
}

// Write writes an export. plan adds tasks, and finish adds the files that describe the others.
func Write(ctx context.Context, db *schema.DB, dir string, display progress.Display, plan, finish func(*Writer) error) (_ Report, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return Report{}, err
	}
	unlock, err := Lock(ctx, db.Options, dir)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	w := &Writer{DB: db, Report: Report{Dir: dir, Days: []string{}}}
	var describing errgroup.Group
	describing.Go(func() (err error) {
		w.Manifest, err = DescribeHistory(ctx, db, manifest.Export)
		return err
	})
	f, err := openFolder(dir)
	if err == nil {
		defer f.abandon()
	}
	if err := cmp.Or(err, describing.Wait()); err != nil {
		return Report{}, err
	}
	w.Store, w.Previous = f, f.previous
	if err := w.Fill(ctx, display, plan); err != nil {
		return Report{}, err
	}
	if err := finish(w); err != nil {
		return Report{}, err
	}
	w.Manifest.Files = w.Listed()
	w.Report.FilesWritten, err = f.commit(w.Manifest)
	w.Report.Files, w.Report.WithheldBatches = len(w.Manifest.Files)+1, len(w.Manifest.WithheldBatches)
	for _, file := range w.Manifest.Files {
		w.Report.Bytes += file.Size
	}
	return w.Report, err
}

// Lock keeps two jobs from using one export or backup at once. The folder itself is the lock.
func Lock(ctx context.Context, o schema.Options, dir string) (unlock func() error, err error) {
	o.Path = filepath.Clean(dir)
	return o.Lock(ctx, dir)
}

// perform does the tasks on all cores. The engine is held to one thread, the
// caller's own, for each query: that fixes the order of rows,
// and the layout of the files that it writes, whatever the number of cores.
func (w *Writer) perform(ctx context.Context, display progress.Display) error {
	if err := w.DB.Exec(ctx, "SET GLOBAL threads = 1; SET GLOBAL preserve_insertion_order = true"); err != nil {
		return err
	}
	bar := display.Count("writing files", int64(len(w.tasks[false])+len(w.tasks[true])))
	defer bar.Done()
	for i, atOnce := range []int{w.DB.Options.Cores(), 1} {
		workers, working := errgroup.WithContext(ctx)
		workers.SetLimit(atOnce)
		for _, do := range w.tasks[i > 0] {
			workers.Go(func() error {
				defer bar.Add(1)
				db, err := w.DB.Connect(working)
				if err != nil {
					return err
				}
				return errors.Join(do(working, db), db.Close())
			})
		}
		if err := workers.Wait(); err != nil {
			return err
		}
	}
	return w.DB.Exec(ctx, "SET GLOBAL threads = ?", w.DB.Options.Cores())
}
