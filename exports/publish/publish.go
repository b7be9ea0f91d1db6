// Package publish sends an export to the Hub.
package publish

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"almanac/exports/folder"
	"almanac/internal/hub"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/internal/text"
	"almanac/internal/wire"
	"almanac/schema"
)

// Options say what to publish, and where.
type Options struct {
	Dir        string
	Repo       hub.Repo
	Visibility hub.Visibility
	DryRun     bool
	// Supersede lets a dry run go on past another history. A real one also needs that recorded in the export.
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
	pending plan
	// isUnderWay is set once a commit has landed on that listing.
	isUnderWay bool
}

// Export sends the files that the manifest lists and the Hub lacks, in as many
// commits as it takes. After each, the published manifest is true and the tables can be read.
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
	for _, c := range p.pending.all() {
		if c.isDeletion {
			report.Deleted = append(report.Deleted, c.Path)
		} else {
			report.Files, report.Bytes = append(report.Files, c.Path), report.Bytes+c.Size
		}
	}
	if o.DryRun {
		return report, nil
	}
	report.Commits, err = p.send(ctx, report.Bytes)
	if report.Head = p.head; err != nil && report.Commits > 0 {
		err = fmt.Errorf("%w (%s landed, and the same command sends the rest)", err, text.Count(report.Commits, "commit"))
	}
	return report, err
}

// spool keeps content in the scratch folder, to be sent under a path.
func (p *publication) spool(path string, content []byte) (change, error) {
	file := manifest.File{Path: path, Size: int64(len(content)), SHA256: wire.Sum(content)}
	c := change{File: file, diskPath: filepath.Join(p.scratch, rand.Text())}
	return c, os.WriteFile(c.diskPath, content, 0o600)
}
