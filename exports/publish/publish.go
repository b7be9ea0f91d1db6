// Package publish sends an export to the Hub.
package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"almanac/exports/folder"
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
	client        *hub.Client
	local, remote *manifest.Manifest
	head          string
	listing       map[string]hub.Entry
}

// Export sends the files that the manifest lists and the Hub lacks. New files
// go first, in as many commits as it takes; whatever changes a published file
// goes in the last, with the manifest. So the dataset is whole after every commit.
func Export(ctx context.Context, client *hub.Client, waiting schema.Options, o Options) (result Report, err error) {
	p := &publication{Options: o, client: client}
	result = Report{URL: client.URL(o.Repo), DryRun: o.DryRun}
	if !manifest.IsIn(o.Dir) {
		return result, folder.ErrNoExport(o.Dir)
	}
	unlock, err := folder.Lock(ctx, waiting, o.Dir)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	if err := p.compare(ctx); err != nil {
		return result, err
	}
	fresh, replacing, err := p.changedFiles()
	if err != nil {
		return result, err
	}
	for _, file := range slices.Concat(fresh, replacing) {
		result.Files, result.Bytes = append(result.Files, file.Path), result.Bytes+file.Size
	}
	for _, old := range p.remote.Files {
		if _, stays := p.local.Find(old.Path); !stays {
			result.Deleted = append(result.Deleted, old.Path)
		}
	}
	if o.DryRun {
		return result, nil
	}
	revision, err := client.EnsureRepo(ctx, o.Repo, o.Visibility)
	if err != nil {
		return result, err
	}
	if result.Head = revision.Commit; result.Head != p.head {
		if err := p.guard(ctx, result.Head); err != nil {
			return result, err
		}
	}
	bar := o.Progress.Bytes("publishing", result.Bytes)
	defer bar.Done()
	groups := commitGroups(fresh, replacing)
	for i, group := range groups {
		change := hub.Change{Summary: p.summary(i, len(groups)), Parent: result.Head, Guard: p.guard, Progress: bar.Add}
		for _, file := range group {
			change.Files = append(change.Files, hub.File{Path: file.Path, DiskPath: filepath.Join(o.Dir, file.Path)})
		}
		if i == len(groups)-1 {
			change.Deletions = result.Deleted
		}
		committed, err := client.Commit(ctx, o.Repo, change)
		if err != nil {
			return result, err
		}
		if result.Head = committed.Head; committed.Changed() {
			result.Commits++
		}
	}
	return result, nil
}

// compare reads both sides, and refuses to go on unless ours may follow theirs.
func (p *publication) compare(ctx context.Context) (err error) {
	if p.local, err = folder.ReadExport(p.Dir); err != nil {
		return err
	}
	p.remote, p.listing = &manifest.Manifest{}, map[string]hub.Entry{}
	revision, err := p.client.Revision(ctx, p.Repo, hub.Main)
	switch {
	case errors.Is(err, hub.ErrRepoNotFound):
	case err != nil:
		return err
	default:
		p.head = revision.Commit
		if err := p.guard(ctx, p.head); err != nil {
			return err
		}
		entries, err := p.client.Tree(ctx, p.Repo, p.head, "")
		if err != nil {
			return err
		}
		for _, entry := range entries {
			p.listing[entry.Path] = entry
		}
	}
	if p.Gate == nil {
		return nil
	}
	return p.Gate(p.local.SharedRuns(p.remote))
}

// guard requires that our export extends the history published at a commit.
func (p *publication) guard(ctx context.Context, commit string) error {
	remote, err := manifest.Fetch(ctx, p.client, hub.Address{Repo: p.Repo, Revision: commit})
	if err != nil || remote == nil {
		return err
	}
	if p.remote = remote; p.Supersede && p.DryRun {
		return nil
	}
	return folder.RequireExtends(p.Repo.String(), p.local, remote, func(path string) bool {
		_, found := p.local.Find(path)
		return found
	})
}

// changedFiles gives the files to send, each checked against the manifest.
func (p *publication) changedFiles() (fresh, replacing []manifest.File, err error) {
	self, err := schema.HashFile(filepath.Join(p.Dir, manifest.Name))
	if err != nil {
		return nil, nil, err
	}
	info, err := os.Stat(self.Path)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range append(slices.Clone(p.local.Files), manifest.File{Path: manifest.Name, Size: info.Size(), SHA256: self.SHA256}) {
		entry, isThere := p.listing[file.Path]
		if isSame, err := p.isPublished(file, entry); err != nil {
			return nil, nil, err
		} else if isThere && isSame {
			continue
		}
		if err := file.Check(p.Dir); err != nil {
			return nil, nil, fmt.Errorf("%w; run `almanac export` to write it again", err)
		}
		if isThere || folder.IsDerived(file.Path) {
			replacing = append(replacing, file)
		} else {
			fresh = append(fresh, file)
		}
	}
	return fresh, replacing, nil
}

// isPublished trusts the published manifest for old data files, which spares reading all history every day.
func (p *publication) isPublished(file manifest.File, entry hub.Entry) (bool, error) {
	if entry.Path == "" || entry.Size != file.Size {
		return false, nil
	}
	if len(entry.Hash) == len(file.SHA256.String()) {
		return entry.Hash == file.SHA256.String(), nil
	}
	if listed, found := p.remote.Find(file.Path); found && listed.SHA256 == file.SHA256 && !folder.IsDerived(file.Path) {
		return true, nil
	}
	return entry.Matches(filepath.Join(p.Dir, file.Path))
}

// The Hub advises under 100 files a commit, takes 1 GB inline, and allows only so many commits an hour.
const (
	commitFiles = 90
	commitBytes = 500 << 20
	mostCommits = 50
)

func commitGroups(fresh, replacing []manifest.File) (groups [][]manifest.File) {
	perCommit := max(commitFiles, len(fresh)/mostCommits)
	var group []manifest.File
	var size int64
	for _, file := range fresh {
		if len(group) >= perCommit || len(group) > 0 && size+file.Size > commitBytes {
			groups, group, size = append(groups, group), nil, 0
		}
		group, size = append(group, file), size+file.Size
	}
	if group = append(group, replacing...); len(group) > 0 {
		groups = append(groups, group)
	}
	return groups
}

func (p *publication) summary(part, parts int) string {
	var summary strings.Builder
	summary.WriteString("Publish " + text.Count(len(p.local.Runs), "run"))
	if n := len(p.local.Runs); n > 0 {
		fmt.Fprintf(&summary, " up to %s, commitment %s", p.local.Runs[n-1].Day(), p.local.Commitment())
	}
	if parts > 1 {
		fmt.Fprintf(&summary, " (part %d of %d)", part+1, parts)
	}
	return summary.String()
}
