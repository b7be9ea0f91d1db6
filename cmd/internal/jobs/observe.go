package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"almanac/analytics/definitions"
	"almanac/analytics/run"
	"almanac/analytics/scoring"
	"almanac/ingest"
	"almanac/ingest/observations"
	"almanac/ingest/table"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// MaxWithin is how long a prediction waits for its subject's next observation, unless told less.
const MaxWithin = 400 * 24 * time.Hour

// ObserveOptions say what to read. What is zero stays as it is remembered.
type ObserveOptions struct {
	// Source has no address if only the settings change.
	Source        observations.Source
	Every, Within time.Duration
	// Timeout is how long a source on the Hub may take to download.
	Timeout time.Duration
	// Describe changes what the export says of itself.
	Describe func(*manifest.Dataset)
}

// Observed says what was read, and where the scores now stand.
type Observed struct {
	Warehouse string               `json:"warehouse"`
	Read      *observations.Report `json:"read,omitzero"`
	Run       run.Report           `json:"run"`
	Board     scoring.Board        `json:"scores"`
}

// Observe loads a user's table, and makes the runs that are due.
func (e Env) Observe(ctx context.Context, o ObserveOptions) (r Observed, err error) {
	unlock, err := e.lockJob(ctx)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	r.Warehouse = e.Warehouse.Path
	finish := func(db *schema.DB) (err error) {
		if r.Run, err = run.Due(ctx, db, run.Options{Progress: e.Progress}); err != nil {
			return err
		}
		r.Board, err = scoring.Score(ctx, db, scoring.Capsules, "")
		return err
	}
	if o.Source.Address != "" {
		r.Read, err = done(e.readSource(ctx, o, time.Time{}, finish))
		return r, err
	}
	return schema.With(ctx, schema.Write, e.Warehouse, func(db *schema.DB) (Observed, error) {
		if err := observations.RequireNoPublisher(ctx, db); err != nil {
			return r, err
		}
		if err := o.apply(ctx, db); err != nil {
			return r, err
		}
		err := finish(db)
		return r, err
	})
}

// readSource holds the warehouse only once the files are on disk. Sources of one job share a time, so that their rows share a run.
func (e Env) readSource(ctx context.Context, o ObserveOptions, now time.Time, then func(*schema.DB) error) (observations.Report, error) {
	var first observations.Report
	fetching, cancel := context.WithTimeout(ctx, cmp.Or(o.Timeout, ingest.DefaultSourceTimeout))
	defer cancel()
	return table.WithSource(fetching, o.Source.Address, e.Remote.Hub, func(source table.Source) (observations.Report, error) {
		if now.IsZero() {
			now = e.Warehouse.Clock()
		}
		return schema.With(ctx, schema.Create, e.Warehouse, func(db *schema.DB) (observations.Report, error) {
			report, err := observations.Load(ctx, db, observations.Options{
				Source: o.Source, Files: source.Files, Every: o.Every, Key: e.Key(), Now: now, Progress: e.Progress,
				Prepare: func() error { return o.apply(ctx, db) },
			})
			if first.Rows == 0 { // a second attempt, with more memory, would find it all held
				first = report
			}
			if err != nil {
				return first, err
			}
			return first, then(db)
		})
	})
}

// Key is where the warehouse's own signing key is.
func (e Env) Key() observations.Key {
	return observations.Key{PEM: e.SigningKey, Warehouse: e.Warehouse.Path}
}

// apply records the settings, and gives a new warehouse those that it needs.
func (o ObserveOptions) apply(ctx context.Context, db *schema.DB) error {
	if err := o.schedule(ctx, db); err != nil {
		return err
	}
	dataset, _, err := observations.Dataset(ctx, db)
	if err != nil {
		return err
	}
	if o.Describe != nil {
		o.Describe(&dataset)
	}
	// With rows to look at, their reader sets the period, and finds its phase.
	if period := manifest.Microseconds(o.Every.Microseconds()); o.Source.Address == "" && period != 0 && period != dataset.Period {
		dataset.Period, dataset.Phase = period, 0
	}
	return db.Transact(ctx, func() error { return observations.SaveDataset(ctx, db, dataset) })
}

// schedule adds a version of the list of kinds called observed, if there is none or it says another time.
func (o ObserveOptions) schedule(ctx context.Context, db *schema.DB) error {
	catalog, err := db.Definitions(ctx)
	latest := catalog.Latest("observed")
	if err != nil || latest.Name != "" && o.Within == 0 {
		return err
	}
	// A new warehouse publishes the predictor that does best on real histories, unless its owner has chosen one.
	if latest.Name == "" && len(catalog.Of(sql.Publication)) == 1 {
		if _, err := definitions.Publish(ctx, db, "context-mix"); err != nil {
			return err
		}
	}
	text := strings.ReplaceAll(sql.Query("observations/kinds"), "DAYS", strconv.FormatFloat(cmp.Or(o.Within, MaxWithin).Hours()/24, 'f', -1, 64))
	if sql.Logic(text) == sql.Logic(latest.Text) {
		return nil
	}
	version, _ := strconv.Atoi(strings.Split(strings.TrimPrefix(latest.Name, "observed/"), ".")[0]) // none is 0
	_, err = definitions.Add(ctx, db, fmt.Sprint("observed/", version+1), text)
	return err
}

// rememberedSources gives the sources that a bare daily job reads, if the warehouse is one that `observe` made.
func (e Env) rememberedSources(ctx context.Context) (sources []observations.Source, isObserved bool, err error) {
	if !e.hasWarehouse() {
		return nil, false, nil
	}
	sources, err = schema.With(ctx, schema.Write, e.Warehouse, func(db *schema.DB) (_ []observations.Source, err error) {
		if _, isObserved, err = observations.Dataset(ctx, db); err != nil {
			return nil, err
		}
		return observations.Sources(ctx, db)
	})
	return sources, isObserved, err
}

// observeAgain reads every source, whichever of them fail.
func (e Env) observeAgain(ctx context.Context, sources []observations.Source, o ingest.Options) (reports []observations.Report, failures error) {
	reports = []observations.Report{}
	if len(sources) == 0 {
		e.notice("No source is remembered; `almanac observe FILE` adds one")
	}
	now := e.Warehouse.Clock()
	for _, source := range sources {
		source.IsShown = source.IsShown || o.ShowSubjects
		report, err := e.readSource(ctx, ObserveOptions{Source: source, Timeout: o.SourceTimeout}, now, func(*schema.DB) error { return nil })
		if err == nil {
			reports = append(reports, report)
		}
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("%s did not come in time; allow longer with --source-timeout", source.Address)
		}
		failures = errors.Join(failures, err)
	}
	return reports, failures
}
