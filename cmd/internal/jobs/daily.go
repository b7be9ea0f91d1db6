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
	"almanac/internal/hub"
)

// DailyOptions are the options of the daily job's stages.
type DailyOptions struct {
	// Ingest's sources default to the publisher's.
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
	Restore *Restored              `json:"restore,omitzero"`
	Ingest  *ingest.Report         `json:"ingest,omitzero"`
	Probes  []controls.ProbeResult `json:"probes,omitzero"`
	Run     *run.Report            `json:"run,omitzero"`
	Export  *folder.Report         `json:"export,omitzero"`
	Publish *publish.Report        `json:"publish,omitzero"`
}

// Daily ingests, runs, exports and publishes. Neither a refused batch nor a source that fails
// stops it, since a run waits for batches that may yet come; the source's error is returned at the end.
func (e Env) Daily(ctx context.Context, o DailyOptions) (r DailyReport, err error) {
	// The stages take the warehouse in turn, and a second job must not come between them.
	if err := os.MkdirAll(filepath.Dir(e.Warehouse.Path), 0o755); err != nil {
		return r, err
	}
	unlock, err := e.Warehouse.Lock(ctx, e.Warehouse.Path+".job")
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, unlock()) }()

	if o.Publish != nil && !e.hasWarehouse() && !o.Supersede {
		if r.Restore, err = e.restoreIfPublished(ctx, o.Publish.Repo, o.Ingest); err != nil {
			return r, err
		}
	}
	if len(o.Ingest.Sources) == 0 {
		o.Ingest.Sources = e.Remote.DefaultSources()
	}
	loaded, err := e.Ingest(ctx, o.Ingest)
	if failed, ok := errors.AsType[*ingest.SourcesError](err); ok && e.hasWarehouse() {
		defer func() { err = errors.Join(failed, err) }()
		err = nil
	}
	if err == nil || loaded.HasChanged() {
		r.Ingest = &loaded
	}
	if err != nil {
		return r, err
	}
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
