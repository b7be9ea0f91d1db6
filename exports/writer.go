package exports

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
)

// Report says what an export or a backup wrote.
type Report struct {
	Dir string `json:"dir"`
	// Days are those whose files were derived.
	Days            []string `json:"days_written"`
	FilesWritten    int      `json:"files_written"`
	Files           int      `json:"files"`
	Bytes           int64    `json:"bytes"`
	WithheldBatches int      `json:"withheld_batches"`
}

// writer writes one export or backup.
type writer struct {
	*folder
	db                *schema.DB
	manifest          *manifest.Manifest
	tasks, largeTasks []task
	// signed are the paths of the archive's signed files.
	signed map[string]bool
	report Report
}

// task writes some files, through a connection that it has to itself.
type task func(context.Context, *schema.DB) error

// A task past either size needs all of the engine's memory, and so runs alone.
const (
	largeCapsules = 60_000
	largeBytes    = 24 << 20
)

func (w *writer) plan(isLarge bool, t task) {
	if isLarge {
		w.largeTasks = append(w.largeTasks, t)
	} else {
		w.tasks = append(w.tasks, t)
	}
}

// write does what an export and a backup share. plan adds tasks, and finish adds the files that describe the others.
func write(ctx context.Context, db *schema.DB, dir, format string, display progress.Display, plan, finish func(*writer) error) (_ Report, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return Report{}, err
	}
	unlock, err := lockFolder(ctx, db.Options, dir)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	w := &writer{db: db, signed: map[string]bool{}, report: Report{Dir: dir, Days: []string{}}}
	if w.folder, err = openFolder(dir, format); err != nil {
		return Report{}, err
	}
	defer w.abandon()
	if w.manifest, err = describeHistory(ctx, db, format); err != nil {
		return Report{}, err
	}
	for _, step := range []func() error{
		func() error { return plan(w) },
		func() error { return w.planArchive(ctx) },
		func() error {
			return requireExtends(dir, w.manifest, w.previous, func(path string) bool { return w.signed[path] })
		},
		func() error { return w.perform(ctx, display) },
		func() error { return finish(w) },
	} {
		if err := step(); err != nil {
			return Report{}, err
		}
	}
	w.report.FilesWritten, err = w.commit(w.manifest)
	w.report.Files, w.report.WithheldBatches = len(w.manifest.Files)+1, len(w.manifest.WithheldBatches)
	for _, file := range w.manifest.Files {
		w.report.Bytes += file.Size
	}
	return w.report, err
}

// lockFolder keeps two jobs from using one export at once. The folder itself is the lock.
func lockFolder(ctx context.Context, o schema.Options, dir string) (unlock func() error, err error) {
	o.Path = filepath.Clean(dir)
	return o.Lock(ctx, dir)
}

// perform does the tasks on all cores. The engine is held to one thread, the
// caller's own, for each query: that fixes the order of rows and the layout of
// Parquet files, whatever the number of cores.
func (w *writer) perform(ctx context.Context, display progress.Display) error {
	total := len(w.tasks) + len(w.largeTasks)
	if total == 0 {
		return nil
	}
	if err := w.db.Exec(ctx, "SET GLOBAL threads = 1; SET GLOBAL preserve_insertion_order = true"); err != nil {
		return err
	}
	bar := display.Count("writing files", int64(total))
	defer bar.Done()
	if err := w.performAtMost(ctx, w.db.Options.Cores(), w.tasks, bar.Add); err != nil {
		return err
	}
	if err := w.performAtMost(ctx, 1, w.largeTasks, bar.Add); err != nil {
		return err
	}
	return w.db.Exec(ctx, "SET GLOBAL threads = ?", w.db.Options.Cores())
}

func (w *writer) performAtMost(ctx context.Context, atOnce int, tasks []task, done func(int64)) error {
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(atOnce)
	for _, task := range tasks {
		workers.Go(func() error {
			defer done(1)
			db, err := w.db.Connect(working)
			if err != nil {
				return err
			}
			return errors.Join(task(working, db), db.Close())
		})
	}
	return workers.Wait()
}
