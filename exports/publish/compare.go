package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"almanac/exports/folder"
	"almanac/internal/hub"
	"almanac/internal/manifest"
	"almanac/internal/wire"
)

// changes turn what the Hub holds into our export.
type changes struct {
	fresh, replacing []manifest.File
	deleted          []string
}

func (c changes) count() int { return len(c.fresh) + len(c.replacing) + len(c.deleted) }

// compare reads what the Hub holds, refuses to go on unless ours may follow it, and finds what is pending.
func (p *publication) compare(ctx context.Context) error {
	p.remote, p.listing, p.pending = &manifest.Manifest{}, map[string]hub.Entry{}, changes{}
	if err := p.readHub(ctx); err != nil {
		return err
	}
	wanted, err := p.wantedFiles()
	if err != nil {
		return err
	}
	for _, file := range wanted {
		if isPublished, err := p.isPublished(file); err != nil {
			return err
		} else if isPublished {
			continue
		}
		if _, isThere := p.listing[file.Path]; isThere || folder.IsDerived(file.Path) {
			p.pending.replacing = append(p.pending.replacing, file)
		} else {
			p.pending.fresh = append(p.pending.fresh, file)
		}
	}
	for _, old := range p.remote.Files {
		if _, isThere := p.listing[old.Path]; isThere && !p.has(old.Path) {
			p.pending.deleted = append(p.pending.deleted, old.Path)
		}
	}
	return nil
}

func (p *publication) has(path string) bool {
	_, found := p.local.Find(path)
	return found
}

func (p *publication) readHub(ctx context.Context) error {
	revision, err := p.client.Revision(ctx, p.Repo, hub.Main)
	if errors.Is(err, hub.ErrRepoNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	p.head = revision.Commit
	entries, err := p.client.Tree(ctx, p.Repo, p.head, "")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		p.listing[entry.Path] = entry
	}
	remote, err := manifest.Fetch(ctx, p.client, hub.Address{Repo: p.Repo, Revision: p.head})
	if err != nil || remote == nil {
		return err
	}
	if p.remote = remote; p.Supersede && p.DryRun {
		return nil
	}
	return folder.RequireExtends(p.Repo.String(), p.local, remote, p.has)
}

// wantedFiles gives the files that the dataset should hold, their manifest last. Another
// engine writes other bytes for the same rows, so a sound file made from the same inputs stays.
func (p *publication) wantedFiles() ([]manifest.File, error) {
	wanted := *p.local
	wanted.Files = slices.Clone(wanted.Files)
	for i, ours := range wanted.Files {
		theirs, _ := p.remote.Find(ours.Path)
		entry := p.listing[ours.Path]
		isIntact := entry.Hash == theirs.SHA256.String() && entry.Size == theirs.Size
		if ours.Inputs != "" && theirs.Inputs == ours.Inputs && theirs.Rows == ours.Rows && isIntact {
			wanted.Files[i] = theirs
		}
	}
	document, err := wanted.Bytes()
	if err != nil {
		return nil, err
	}
	self := manifest.File{Path: manifest.Name, Size: int64(len(document)), SHA256: wire.Sum(document)}
	return append(wanted.Files, self), os.WriteFile(p.diskPath(self), document, 0o600)
}

func (p *publication) diskPath(file manifest.File) string {
	if file.Path == manifest.Name {
		return filepath.Join(p.scratch, file.Path)
	}
	return filepath.Join(p.Dir, file.Path)
}

// isPublished trusts the published manifest for old data files, which spares reading
// all history every day. A file that is to be sent must be the one that ours lists.
func (p *publication) isPublished(file manifest.File) (bool, error) {
	entry, isThere := p.listing[file.Path]
	listed, _ := p.remote.Find(file.Path)
	isVouchedFor := listed.SHA256 == file.SHA256 && len(entry.Hash) != len(file.SHA256.String()) && !folder.IsDerived(file.Path)
	if isThere && entry.Size == file.Size && (entry.Hash == file.SHA256.String() || isVouchedFor) {
		return true, nil
	}
	if file.Path != manifest.Name {
		if err := file.Check(p.Dir); err != nil {
			return false, fmt.Errorf("%w; run `almanac export` to write it again", err)
		}
	}
	if !isThere {
		return false, nil
	}
	return entry.Matches(p.diskPath(file))
}
