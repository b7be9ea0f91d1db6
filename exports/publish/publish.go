// Package publish sends an export to the Hub.
package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"almanac/exports/folder"
	"almanac/internal/fetch"
	"almanac/internal/hub"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/internal/text"
	"almanac/schema"
)

// Options say what to publish, and where.
type Options struct {
	Dir        string
	Repo       hub.Repo
	Visibility hub.Visibility
	DryRun     bool
	// Supersede lets a dry run go on past another history. A real one needs that recorded in the export.
	Supersede bool
	// Gate is asked before anything is sent, with the number of runs that are published already. It may be nil.
	Gate     func(published int) error
	Progress progress.Display
}

// Report says what was sent, or would be.
type Report struct {
	URL     string   `json:"url"`
	DryRun  bool     `json:"dry_run"`
	Files   []string `json:"files"`
	Deleted []string `json:"deleted"`
	Bytes   int64    `json:"bytes"`
	Commits int      `json:"commits"`
	Head    string   `json:"head,omitzero"`
}

// publication is one export on its way to the Hub.
type publication struct {
	Options
	client *hub.Client
	local  *manifest.Manifest
	// scratch is a folder for the files that are sent and are not the export's own.
	scratch string

	// What the Hub holds, and what it lacks.
	head    string
	remote  *manifest.Manifest
	listing map[string]hub.Entry
	pending changes
}

// Export sends the files that the manifest lists and the Hub lacks. New files
// go first, in as many commits as it takes; whatever changes a published file
// goes in the last, with the manifest. So the dataset is whole after every commit.
func Export(ctx context.Context, client *hub.Client, waiting schema.Options, o Options) (report Report, err error) {
	p := &publication{Options: o, client: client}
	report = Report{URL: client.URL(o.Repo), DryRun: o.DryRun}
	if !manifest.IsIn(o.Dir) {
		return report, folder.ErrNoExport(o.Dir)
	}
	unlock, err := folder.Lock(ctx, waiting, o.Dir)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	if p.local, err = folder.ReadExport(o.Dir); err != nil {
		return report, err
	}
	if p.scratch, err = os.MkdirTemp("", "almanac-publish-"); err != nil {
		return report, err
	}
	defer os.RemoveAll(p.scratch)
	if err := p.compare(ctx); err != nil {
		return report, err
	}
	if o.Gate != nil {
		if err := o.Gate(p.local.SharedRuns(p.remote)); err != nil {
			return report, err
		}
	}
	for _, file := range slices.Concat(p.pending.fresh, p.pending.replacing) {
		report.Files, report.Bytes = append(report.Files, file.Path), report.Bytes+file.Size
	}
	if report.Deleted = p.pending.deleted; o.DryRun {
		return report, nil
	}
	report.Commits, err = p.send(ctx, report.Bytes)
	report.Head = p.head
	return report, err
}

// send commits until nothing is pending. A commit that fails may have landed, or
// have lost to another, so the two sides are then compared afresh.
func (p *publication) send(ctx context.Context, bytes int64) (commits int, err error) {
	revision, err := p.client.EnsureRepo(ctx, p.Repo, p.Visibility)
	if err == nil && revision.Commit != p.head {
		err = p.compare(ctx)
	}
	if err != nil {
		return 0, err
	}
	bar := p.Progress.Bytes("publishing", bytes)
	defer bar.Done()
	for retry := 0; p.pending.count() > 0; {
		before := p.pending.count()
		err := p.commit(ctx, bar.Add)
		if _, isSetback := errors.AsType[*hub.SetbackError](err); isSetback && retry < fetch.MaxRetries {
			if err = p.client.Pause(ctx, retry); err == nil {
				err = p.compare(ctx)
			}
		}
		if err != nil {
			return commits, err
		}
		if retry++; p.pending.count() < before {
			commits, retry = commits+1, 0
		}
	}
	return commits, nil
}

// commitFiles is within the Hub's advice of under 100 files a commit.
const commitFiles = 90

// commit sends the next of the pending changes.
func (p *publication) commit(ctx context.Context, progress func(int64)) error {
	change := hub.Change{Summary: "Publish " + text.Count(len(p.local.Runs), "run"), Parent: p.head, Progress: progress}
	if n := len(p.local.Runs); n > 0 {
		change.Summary += fmt.Sprintf(" up to %s, commitment %s", p.local.Runs[n-1].Day(), p.local.Commitment())
	}
	files, rest := slices.Concat(p.pending.fresh, p.pending.replacing), changes{}
	if len(p.pending.fresh) > commitFiles {
		files, rest = files[:commitFiles], p.pending
		rest.fresh, change.Summary = rest.fresh[commitFiles:], change.Summary+" (in part)"
	} else {
		change.Deletions = p.pending.deleted
	}
	for _, file := range files {
		change.Files = append(change.Files, hub.File{Path: file.Path, DiskPath: p.diskPath(file)})
	}
	head, err := p.client.Commit(ctx, p.Repo, change)
	if err == nil {
		p.head, p.pending = head, rest
	}
	return err
}
