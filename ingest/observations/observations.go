// Package observations turns the rows of a user's own table into signed capsules, and has the ordinary ingest load them.
//
// read.go stages the rows. The SQL in sql/queries/observations finds those that are new, and the run that each belongs to.
// sign.go signs them, and outbox.go keeps them until they are loaded.
package observations

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"almanac/ingest/table"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
	"almanac/sql"
)

// Options say what to read.
type Options struct {
	// Source is completed with what is remembered of it.
	Source Source
	Files  []table.File
	// Every, if set, is the period of runs from now on.
	Every time.Duration
	Key   Key
	// Now is when the job began. Later rows wait.
	Now time.Time
	// Prepare is called once the files have been found sound, before anything of them is stored.
	Prepare  func() error
	Progress progress.Display
}

// Report counts what a source's rows came to.
type Report struct {
	Source Source `json:"source"`
	// Understood is nil if no file had changed.
	Understood *Understood `json:"understood,omitzero"`
	Files      int         `json:"files"`
	// Readings has one for each file of delimited text or workbook that had changed.
	Readings []table.Reading `json:"readings,omitempty"`
	Counts
	// Period is that of runs, in seconds; it is zero while no subject has been read twice.
	Period        float64 `json:"period_seconds"`
	IsPeriodFound bool    `json:"is_period_newly_found"`
}

// Counts divide a source's rows. New, Corrections, Unchanged, Waiting and WithoutState add up to Rows.
type Counts struct {
	Rows         int `json:"rows"`
	New          int `json:"new"`
	Corrections  int `json:"corrections"`
	Unchanged    int `json:"already_held"`
	Waiting      int `json:"waiting"`
	WithoutState int `json:"without_state"`
	// Late counts the new rows that missed their own run, and Ambiguous those that give their moment a second state.
	Late      int `json:"late"`
	Ambiguous int `json:"ambiguous"`
	// Disappeared counts the rows that the source had last time and has no longer.
	Disappeared int `json:"disappeared"`
	// Capsules counts those that the warehouse held before.
	Capsules int `json:"capsules_before"`
}

// HasManyLate reports whether a rebuild would be worth it.
func (c Counts) HasManyLate() bool { return c.Late >= 100 || c.Late >= 10 && 10*c.Late >= c.Capsules }

// Load reads a source, and loads those of its rows that say something new. A mistake in any file stores nothing.
func Load(ctx context.Context, warehouse *schema.DB, o Options) (report Report, err error) {
	if err := RequireNoPublisher(ctx, warehouse); err != nil {
		return report, err
	}
	box := outbox{warehouse, o.Progress}
	if err := box.deliver(ctx); err != nil {
		return report, err
	}
	if report.Source, err = o.Source.recall(ctx, warehouse); err != nil {
		return report, err
	}
	report.Files = len(o.Files)
	err = warehouse.Apart(ctx, func(db *schema.DB) error {
		r := &reader{db: db, source: report.Source, now: o.Now, report: &report}
		if err := r.read(ctx, o.Files); err != nil {
			return table.Refused(ctx, err)
		}
		if err := r.checkStates(ctx); err != nil {
			return table.Refused(ctx, err)
		}
		return r.load(ctx, o, box)
	})
	return report, err
}

func (r *reader) load(ctx context.Context, o Options, box outbox) (err error) {
	if err := r.db.Exec(ctx, fmt.Sprintf("SET VARIABLE now = make_timestamptz(%d); SET VARIABLE adapter = %s; %s",
		r.now.UnixMicro(), schema.Literal(r.source.Adapter), sql.Query("observations/compare"))); err != nil {
		return err
	}
	if r.report.Counts, err = schema.One[Counts](ctx, r.db, sql.Query("observations/counts")); err != nil {
		return err
	}
	if r.isSnapshot {
		r.report.Disappeared = 0 // each snapshot replaces the last
	}
	if err := r.checkLayout(ctx); err != nil {
		return table.Refused(ctx, err)
	}
	if err := o.Prepare(); err != nil {
		return err
	}
	dataset, err := r.findPeriod(ctx, o.Every)
	if err != nil {
		return err
	}
	err = r.db.Transact(ctx, func() error {
		if err := SaveDataset(ctx, r.db, dataset); err != nil {
			return err
		}
		return r.source.remember(ctx, r.db)
	})
	if err == nil && r.report.New+r.report.Corrections > 0 {
		err = r.signAndDeliver(ctx, o.Key, dataset, box)
	}
	if err != nil {
		return err
	}
	// Only now is it safe to note what the files said.
	return r.db.Transact(ctx, func() error {
		if r.source.Address != StandardInput {
			if err := r.db.Exec(ctx, sql.Query("observations/remember")); err != nil {
				return err
			}
		}
		return r.db.Exec(ctx, sql.Query("observations/show"), r.source.Adapter, r.source.IsShown)
	})
}

// findPeriod gives the dataset with the period that was asked for, or else the one that it has, or else the one that the rows show.
func (r *reader) findPeriod(ctx context.Context, every time.Duration) (manifest.Dataset, error) {
	dataset, _, err := Dataset(ctx, r.db)
	asked := manifest.Microseconds(every.Microseconds())
	if err == nil && (dataset.Period == 0 || asked != 0 && asked != dataset.Period) {
		var found manifest.Dataset
		found, err = schema.One[manifest.Dataset](ctx, r.db, sql.Query("observations/period"), schema.Null(int64(asked)))
		dataset.Period, dataset.Phase, r.report.IsPeriodFound = found.Period, found.Phase, asked == 0 && found.Period != 0
	}
	r.report.Period = dataset.Period.Duration().Seconds()
	return dataset, err
}

func (r *reader) signAndDeliver(ctx context.Context, key Key, dataset manifest.Dataset, box outbox) error {
	period := cmp.Or(dataset.Period.Duration(), 24*time.Hour)
	if err := r.db.Exec(ctx, sql.Query("observations/place"), period.Microseconds(), int64(dataset.Phase)); err != nil {
		return err
	}
	signer, err := key.Signer(ctx, r.db)
	if err != nil {
		return err
	}
	bar := box.progress.Count("signing rows", int64(r.report.New+r.report.Corrections))
	err = box.fill(signer.Key, func(dir string) error { return sign(ctx, r.db, signer, r.source.Adapter, dir, bar) })
	if bar.Done(); err != nil {
		return err
	}
	return box.deliver(ctx)
}
