package jobs

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"almanac/analytics/run"
	"almanac/exports/backup"
	"almanac/ingest"
	"almanac/internal/manifest"
	"almanac/internal/text"
	"almanac/internal/wire"
	"almanac/schema"
)

// Restored says what a new warehouse was given.
type Restored struct {
	Source string `json:"source"`
	// State is that of a backup.
	State    string `json:"state,omitzero"`
	Batches  int    `json:"batches"`
	Capsules int    `json:"capsules"`
	Runs     int    `json:"runs"`
	Tables   int    `json:"tables"`
	// Faults are the damaged files that a salvage went past, and LeftOut what that cost.
	Faults  []*wire.Fault `json:"faults,omitzero"`
	LeftOut []string      `json:"left_out,omitzero"`
	// Others are the backup's states that hold what this warehouse lacks.
	Others []backup.Listed `json:"other_states,omitzero"`
}

// RestoreOptions say what to restore.
type RestoreOptions struct {
	Keys wire.Keys
	// State names a state of a backup. Empty means the latest.
	State string
	// Salvage goes on past damaged files.
	Salvage bool
}

// Restore is RestoreState for the latest state, whole.
func (e Env) Restore(ctx context.Context, source string, keys wire.Keys) (Restored, error) {
	return e.RestoreState(ctx, source, RestoreOptions{Keys: keys})
}

// RestoreState makes the same warehouse again from a backup or an export: it verifies
// the archive under the given keys, makes each recorded run, and requires its commitment.
func (e Env) RestoreState(ctx context.Context, source string, o RestoreOptions) (restored Restored, err error) {
	if err := e.requireNoWarehouse(); err != nil {
		return restored, err
	}
	isNeeded := func(m *manifest.Manifest, path string) bool {
		return requireWhole(m, source) == nil && backup.IsRestored(path)
	}
	err = e.withExport(ctx, source, isNeeded, func(dir string) error {
		restored, err = e.build(ctx, dir, source, o, (*restorer).repeatRuns)
		return err
	})
	return restored, err
}

func (e Env) requireNoWarehouse() error {
	if e.hasWarehouse() {
		return fmt.Errorf("%s exists, and is never overwritten; move it away, or name a new file", e.Warehouse.Path)
	}
	return nil
}

func requireWhole(m *manifest.Manifest, source string) error {
	var missing []string
	for _, root := range m.WithheldBatches {
		missing = append(missing, fmt.Sprintf("batch %.12s", root))
	}
	for _, hash := range m.WithheldIndexes {
		missing = append(missing, fmt.Sprintf("index %.12s", hash))
	}
	if len(missing) == 0 {
		return nil
	}
	if len(missing) > 5 {
		missing = append(missing[:5], fmt.Sprintf("and %d more that its manifest lists", len(missing)-5))
	}
	return fmt.Errorf("%s cannot restore a warehouse, since it withholds %s; restore from a folder that `almanac backup` wrote", source, strings.Join(missing, ", "))
}

// restorer fills a new warehouse from a folder.
type restorer struct {
	Env
	db       *schema.DB
	dir      string
	manifest *manifest.Manifest
	// lost are the files that a salvage does without.
	lost   []manifest.File
	keys   wire.Keys
	report Restored
}

// build makes the warehouse under another name, so that a failure or a kill leaves none.
func (e Env) build(ctx context.Context, dir, source string, o RestoreOptions, makeRuns func(*restorer, context.Context) error) (Restored, error) {
	tree, err := backup.Checkout(ctx, e.Warehouse, dir, o.State)
	if err != nil {
		return Restored{}, err
	}
	defer tree.Close()
	if err := requireWhole(tree.Manifest, source); err != nil {
		return Restored{}, err
	}
	if n := len(tree.Faults); n > 0 && !o.Salvage {
		return Restored{}, fmt.Errorf("%w; nothing was restored from %s, which has %s; --salvage restores all that is sound", tree.Faults[0], source, text.Count(n, "damaged file"))
	}
	var r restorer
	err = schema.Build(ctx, e.Warehouse, func(db *schema.DB) error {
		r = restorer{Env: e, db: db, dir: tree.Dir, manifest: tree.Manifest, lost: tree.Lost, keys: o.Keys}
		r.report = Restored{Source: source, State: tree.State, Faults: tree.Faults, Others: tree.Others}
		if err := tree.Restrict(ctx, db); err != nil {
			return err
		}
		if err := r.loadArchive(ctx); err != nil {
			return err
		}
		if err := r.leaveOut(ctx); err != nil {
			return err
		}
		for _, step := range []func(*restorer, context.Context) error{(*restorer).addSoundDefinitions, (*restorer).addRecords, (*restorer).addRefusals, makeRuns} {
			if err := step(&r, ctx); err != nil {
				return err
			}
		}
		if r.report.Tables, err = tree.LoadTables(ctx, db); err != nil {
			return err
		}
		return db.Log(ctx, "restore", strings.TrimSpace("from "+source+" "+tree.State), nil)
	})
	return r.report, err
}

func (r *restorer) loadArchive(ctx context.Context) error {
	if !r.manifest.HasSignedFiles() {
		return nil
	}
	own, err := r.ownKeys()
	if err != nil {
		return err
	}
	loaded, err := ingest.Ingest(ctx, r.db, ingest.Options{
		Sources: []string{filepath.Join(r.dir, "archive")}, Keys: slices.Concat(r.keys, own), ShowSubjects: r.manifest.Format == manifest.Export, Progress: r.Progress,
	})
	for _, refusal := range loaded.Refusals {
		// A signed index that fails its root or link was kept by the first warehouse too.
		if !refusal.IsKeptIndex {
			return fmt.Errorf("%w; nothing was restored, and a source cannot vouch for its own keys", &refusal.Fault)
		}
	}
	r.report.Batches, r.report.Capsules = loaded.Batches, loaded.Capsules
	return err
}

func (r *restorer) addRecords(ctx context.Context) error {
	if r.manifest.IsObserved {
		if err := appendRecords(ctx, r.db, "observed.dataset", []manifest.Dataset{r.manifest.Dataset}); err != nil {
			return err
		}
	}
	if err := appendRecords(ctx, r.db, "store.stand_ins", r.manifest.StandIns); err != nil {
		return err
	}
	return appendRecords(ctx, r.db, "store.supersessions", r.manifest.Supersedes)
}

func appendRecords[T interface{ Row() schema.Row }](ctx context.Context, db *schema.DB, table string, records []T) error {
	rows := make([]schema.Row, len(records))
	for i, record := range records {
		rows[i] = record.Row()
	}
	return db.Transact(ctx, func() error { return db.Append(table, rows) })
}

// repeatRuns makes the recorded runs, with their errata.
func (r *restorer) repeatRuns(ctx context.Context) error {
	arrived := map[string]bool{}
	for i, run := range r.manifest.Runs {
		isRepeated := slices.ContainsFunc(run.Batches, func(b manifest.Arrival) bool {
			defer func() { arrived[b.Root] = true }()
			return arrived[b.Root]
		})
		if run.ID != i+1 || run.Commitment == "" || isRepeated || i > 0 && !run.Cutoff.After(r.manifest.Runs[i-1].Cutoff) {
			return fmt.Errorf("%s: run %d is out of order, repeats a batch or has no commitment", manifest.Name, run.ID)
		}
	}
	if err := r.freeze(ctx, r.manifest.Runs); err != nil {
		return err
	}
	return appendRecords(ctx, r.db, "store.errata", r.manifest.Errata)
}

func (r *restorer) freeze(ctx context.Context, runs []manifest.Run) error {
	made, err := run.Freeze(ctx, r.db, runs, run.Options{Progress: r.Progress})
	r.report.Runs = len(made.Runs)
	return err
}
