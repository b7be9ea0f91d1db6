package jobs

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"almanac/analytics/run"
	"almanac/ingest"
	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
)

// Restored says what a new warehouse was given.
type Restored struct {
	Source   string `json:"source"`
	Batches  int    `json:"batches"`
	Capsules int    `json:"capsules"`
	Runs     int    `json:"runs"`
	Tables   int    `json:"tables"`
}

// Restore makes the same warehouse again from a backup or an export: it verifies
// the archive under the given keys, makes each recorded run, and requires its commitment.
func (e Env) Restore(ctx context.Context, source string, keys wire.Keys) (restored Restored, err error) {
	if err := e.requireNoWarehouse(); err != nil {
		return restored, err
	}
	isNeeded := func(m *manifest.Manifest, path string) bool {
		return requireWhole(m, source) == nil && isRestored(path)
	}
	err = e.withExport(ctx, source, isNeeded, func(dir string) error {
		restored, err = e.build(ctx, dir, source, keys, (*restorer).repeatRuns)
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

func isRestored(path string) bool {
	folder, _, _ := strings.Cut(path, "/")
	return folder == "archive" || folder == "tables" || folder == "kept"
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
	if len(missing) > 20 {
		missing = append(missing[:20], fmt.Sprintf("and %d more that its manifest lists", len(missing)-20))
	}
	return fmt.Errorf("%s cannot restore a warehouse, since it withholds %s; restore from a folder that `almanac backup` wrote", source, strings.Join(missing, ", "))
}

// restorer fills a new warehouse from a folder.
type restorer struct {
	Env
	db       *schema.DB
	dir      string
	manifest *manifest.Manifest
	keys     wire.Keys
	report   Restored
}

// build makes the warehouse under another name, so that a failure or a kill leaves none.
func (e Env) build(ctx context.Context, dir, source string, keys wire.Keys, makeRuns func(*restorer, context.Context) error) (_ Restored, err error) {
	r := &restorer{Env: e, dir: dir, keys: keys, report: Restored{Source: source}}
	if r.manifest, err = manifest.Read(dir); err != nil {
		return r.report, err
	}
	if err := requireWhole(r.manifest, source); err != nil {
		return r.report, err
	}
	r.manifest.Files = slices.DeleteFunc(r.manifest.Files, func(f manifest.File) bool { return !isRestored(f.Path) })
	for _, file := range r.manifest.Files {
		if err := file.Check(dir); err != nil {
			return r.report, err
		}
	}
	err = schema.Build(ctx, e.Warehouse, func(db *schema.DB) error {
		r.db = db
		for _, step := range []func(*restorer, context.Context) error{(*restorer).loadArchive, (*restorer).addDefinitions, (*restorer).addRecords, (*restorer).addRefusals, makeRuns, (*restorer).loadTables} {
			if err := step(r, ctx); err != nil {
				return err
			}
		}
		return db.Log(ctx, "restore", "from "+source, nil)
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

// loadTables puts back the tables and kept files that no run derives.
func (r *restorer) loadTables(ctx context.Context) error {
	var kept []schema.File
	for _, file := range r.manifest.Under("kept/") {
		kept = append(kept, schema.File{SHA256: file.SHA256, Path: filepath.Join(r.dir, file.Path)})
	}
	return r.db.Transact(ctx, func() error {
		for _, file := range r.manifest.Files {
			if file.Table == "" {
				continue
			}
			r.report.Tables++
			if err := r.loadTable(ctx, file); err != nil {
				return fmt.Errorf("%s: %w", file.Path, err)
			}
		}
		if err := r.db.PutFiles(ctx, kept); err != nil {
			return err
		}
		// A rebuilt history may have fewer runs than the one that a probe was waiting for.
		return r.db.Exec(ctx, "UPDATE store.probes SET run_id = least(run_id, (SELECT count(*) + 1 FROM store.runs))")
	})
}

var plainType = regexp.MustCompile(`^[A-Z][A-Z_ ]*(\[\])*$`)

func (r *restorer) loadTable(ctx context.Context, file manifest.File) error {
	table, path := schema.TableName(file.Table), schema.ExactPath(filepath.Join(r.dir, file.Path))
	const rows = " FROM read_parquet(?, hive_partitioning = false)"
	switch owner, _, _ := strings.Cut(file.Table, "."); {
	case owner == "forecast" || owner == "trust" || slices.Contains(schema.LedgerTables, file.Table):
		return r.db.Exec(ctx, "DELETE FROM "+table+"; INSERT INTO "+table+" BY NAME"+rows, path)
	case owner != "imports":
		return errors.New("a backup may not fill " + file.Table)
	}
	columns, err := schema.Rows[schema.Column](ctx, r.db, "SELECT column_name AS name, column_type AS type FROM (DESCRIBE"+rows+")", path)
	if err != nil {
		return err
	}
	selected := make([]string, len(columns))
	for i, c := range columns {
		if selected[i] = schema.Identifier(c.Name); i < len(file.Types) && plainType.MatchString(file.Types[i]) {
			selected[i] = fmt.Sprintf("CAST(%s AS %s) AS %[1]s", selected[i], file.Types[i])
		}
	}
	return r.db.Exec(ctx, "CREATE TABLE "+table+" AS SELECT "+strings.Join(selected, ", ")+rows, path)
}
