// Package jobs chains the stages. Each stage holds the warehouse only for as
// long as it needs it, and only in the way that it needs it.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"almanac/analytics/audit"
	"almanac/analytics/controls"
	"almanac/analytics/controls/agentcard"
	"almanac/analytics/run"
	"almanac/exports"
	"almanac/exports/folder"
	"almanac/ingest"
	"almanac/internal/progress"
	"almanac/internal/text"
	"almanac/schema"
)

// Env is what every job needs.
type Env struct {
	Warehouse schema.Options
	Remote    ingest.Remote
	Progress  progress.Display
	// SigningKey is the private key of `observe`, if it is not the file beside the warehouse.
	SigningKey string
}

func (e Env) hasWarehouse() bool {
	_, err := os.Stat(e.Warehouse.Path)
	return err == nil
}

func (e Env) notice(message string) {
	if e.Warehouse.Notice != nil {
		e.Warehouse.Notice(message)
	}
}

// Ingest loads sources, and leaves no warehouse behind if it made one and then failed to load anything.
func (e Env) Ingest(ctx context.Context, o ingest.Options) (ingest.Report, error) {
	o.Remote, o.Progress = e.Remote, e.Progress
	return ingest.Into(ctx, e.Warehouse, o)
}

// Run makes the runs that are due.
func (e Env) Run(ctx context.Context, o run.Options) (run.Report, error) {
	o.Progress = e.Progress
	var earlier run.Report
	return schema.With(ctx, schema.Write, e.Warehouse, func(db *schema.DB) (run.Report, error) {
		report, err := run.Due(ctx, db, o)
		earlier = report.After(earlier)
		return earlier, err
	})
}

// Probe settles the scheduled controls of agent cards. The warehouse is free while it waits for hosts.
func (e Env) Probe(ctx context.Context, source agentcard.Source) ([]controls.ProbeResult, error) {
	cards, err := schema.With(ctx, schema.Read, e.Warehouse, func(db *schema.DB) ([]*controls.Card, error) {
		return controls.ScheduledCards(ctx, db)
	})
	if err != nil || len(cards) == 0 {
		return nil, err
	}
	if err := controls.ProbeCards(ctx, cards, source, e.Progress); err != nil {
		return nil, err
	}
	_, isLive := source.(*agentcard.Live)
	return schema.With(ctx, schema.Write, e.Warehouse, func(db *schema.DB) ([]controls.ProbeResult, error) {
		return controls.RecordProbes(ctx, db, cards, isLive)
	})
}

// Export audits the runs that the export lacks, and then writes it.
func (e Env) Export(ctx context.Context, o exports.Options, supersede bool) (folder.Report, error) {
	o.Progress, o.Gate = e.Progress, audit.Gate
	report, err := superseding(ctx, e, supersede, func() (folder.Report, error) {
		return schema.With(ctx, schema.Read, e.Warehouse.Bounded(), func(db *schema.DB) (folder.Report, error) {
			return exports.Export(ctx, db, o)
		})
	})
	if err != nil || report.FilesWritten > 0 {
		e.log(ctx, "export", fmt.Sprintf("%s to %s", text.Count(report.FilesWritten, "file"), o.Dir), err)
	}
	return report, err
}

// superseding tries once more after recording another history as replaced, if that is allowed.
func superseding[T any](ctx context.Context, e Env, isAllowed bool, attempt func() (T, error)) (T, error) {
	result, err := attempt()
	other, isOther := errors.AsType[*folder.OtherHistoryError](err)
	if !isOther || !isAllowed {
		return result, err
	}
	_, err = schema.With(ctx, schema.Write, e.Warehouse, func(db *schema.DB) (bool, error) { return true, other.Supersede(ctx, db) })
	if err != nil {
		return result, err
	}
	return attempt()
}

// log records the end of a stage that only read the warehouse. Failing to is no reason to fail the stage.
func (e Env) log(ctx context.Context, action, detail string, failure error) {
	if !e.hasWarehouse() || ctx.Err() != nil {
		return
	}
	brief := e.Warehouse
	brief.Wait, brief.Notice, brief.Finish = min(brief.Wait, 2*time.Second), nil, nil
	_, err := schema.With(ctx, schema.Write, brief, func(db *schema.DB) (bool, error) { return true, db.Log(ctx, action, detail, failure) })
	if err != nil && failure == nil {
		e.notice("the " + action + " is not in the events log: " + err.Error())
	}
}
