package jobs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"almanac/analytics/controls"
	"almanac/analytics/controls/agentcard"
	"almanac/analytics/run"
	"almanac/exports"
	"almanac/exports/folder"
	"almanac/exports/publish"
	"almanac/ingest"
	"almanac/ingest/observations"
	"almanac/internal/hub"
)

// DailyOptions are the options of the daily job's stages.
type DailyOptions struct {
	// Ingest's sources default to those that `observe` remembers, or else the publisher's.
	Ingest ingest.Options
	Cutoff time.Time
	Probe  bool
	Export exports.Options
	// Publish, if set, takes its folder from Export.
	Publish   *publish.Options
	Supersede bool
}

// DailyReport has the report of each stage that was done.
type DailyReport struct {
	Restore  *Restored              `json:"restore,omitzero"`
	Observed []observations.Report  `json:"observed,omitzero"`
	Ingest   *ingest.Report         `json:"ingest,omitzero"`
	Probes   []controls.ProbeResult `json:"probes,omitzero"`
	Run      *run.Report            `json:"run,omitzero"`
	Export   *folder.Report         `json:"export,omitzero"`
	Publish  *publish.Report        `json:"publish,omitzero"`
}

// Daily ingests, runs, exports and publishes. Neither a refused batch nor a source that fails
// stops it, since a run waits for batches that may yet come; the source's error is returned at the end.
func (e Env) Daily(ctx context.Context, o DailyOptions) (r DailyReport, err error) {
	unlock, err := e.lockJob(ctx)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, unlock()) }()

	if o.Publish != nil && !e.hasWarehouse() && !o.Supersede {
		if r.Restore, err = e.restoreIfPublished(ctx, o.Publish.Repo, o.Ingest); err != nil {
			return r, err
		}
	}
	failed, err := e.load(ctx, o.Ingest, &r)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(failed, err) }()
	if o.Probe {
		if r.Probes, err = e.Probe(ctx, agentcard.NewLive()); err != nil {
			return r, err
		}
	}
	if r.Run, err = done(e.Run(ctx, run.Options{Cutoff: o.Cutoff})); err != nil {
		return r, err
	}
	if r.Export, err = done(e.Export(ctx, o.Export, o.Supersede)); err != nil || o.Publish == nil {
		return r, err
	}
	o.Publish.Dir = o.Export.Dir
	r.Publish, err = done(e.Publish(ctx, *o.Publish, o.Supersede, true))
	return r, err
}

// load reads the sources that were given, or else those that `observe` remembers, or else the publisher's.
// It gives the failures of sources apart from an error that ends the job.
func (e Env) load(ctx context.Context, o ingest.Options, r *DailyReport) (failed, err error) {
	if len(o.Sources) == 0 {
		remembered, isObserved, err := e.rememberedSources(ctx)
		if err != nil {
			return nil, err
		}
		if isObserved {
			r.Observed, failed = e.observeAgain(ctx, remembered, o)
			return failed, ctx.Err()
		}
		o.Sources = e.Remote.DefaultSources()
	}
	loaded, err := e.Ingest(ctx, o)
	if _, isOfSources := errors.AsType[*ingest.SourcesError](err); isOfSources && e.hasWarehouse() {
		failed, err = err, nil
	}
	if err == nil || loaded.HasChanged() {
		r.Ingest = &loaded
	}
	return failed, err
}

// lockJob keeps a second job from coming between the stages of one, which take the warehouse in turn.
func (e Env) lockJob(ctx context.Context) (unlock func() error, err error) {
	if err := os.MkdirAll(filepath.Dir(e.Warehouse.Path), 0o755); err != nil {
		return nil, err
	}
	return e.Warehouse.Lock(ctx, e.Warehouse.Path+".job")
}

// done gives a stage's report only if the stage succeeded.
func done[T any](report T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return &report, nil
}

// restoreIfPublished lets a runner without a disk go on from what it published yesterday.
func (e Env) restoreIfPublished(ctx context.Context, repo hub.Repo, o ingest.Options) (*Restored, error) {
	restored, err := done(e.Restore(ctx, hub.Address{Repo: repo, Revision: hub.Main}.String(), o.Keys))
	if errors.Is(err, hub.ErrRepoNotFound) || errors.Is(err, ErrNoManifest) {
		return nil, nil
	}
	return restored, err
}
