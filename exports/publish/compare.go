package publish

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"almanac/exports/folder"
	"almanac/internal/hub"
	"almanac/internal/manifest"
)

// change is a file to send, or one to delete.
type change struct {
	manifest.File
	diskPath   string
	isDeletion bool
}

// compare reads what the Hub holds, refuses to go on unless ours may follow it, and plans what is left to do.
func (p *publication) compare(ctx context.Context) error {
	if err := p.readHub(ctx); err != nil {
		return err
	}
	changes, err := p.changes()
	if err != nil {
		return err
	}
	p.pending, err = p.arrange(ctx, changes)
	return err
}

func (p *publication) has(path string) bool {
	_, found := p.local.Find(path)
	return found
}

func (p *publication) readHub(ctx context.Context) error {
	p.remote, p.listing, p.isUnderWay = &manifest.Manifest{}, map[string]hub.Entry{}, false
	revision, err := p.client.Revision(ctx, p.Repo, hub.Main)
	if errors.Is(err, hub.ErrRepoNotFound) && p.head == "" { // a dataset that we have seen does not vanish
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
	// Only the listing is believed when it says that there is no history here: any proxy can answer 404.
	if _, isThere := p.listing[manifest.Name]; !isThere {
		return p.checkAudience(revision)
	}
	if p.remote, err = manifest.Fetch(ctx, p.client, hub.Address{Repo: p.Repo, Revision: p.head}); err != nil {
		return err
	}
	if p.remote == nil {
		return fmt.Errorf("%s lists a %s, and does not serve it; run the command again later", p.Repo, manifest.Name)
	}
	other := folder.RequireExtends(p.Repo.String(), p.local, p.remote, p.has)
	if other != nil && !p.Supersede {
		return other
	}
	if err := p.checkAudience(revision); err != nil || p.DryRun {
		return err
	}
	return other
}

// isSameHistory reports whether every published run is one of ours.
func (p *publication) isSameHistory() bool { return p.local.SharedRuns(p.remote) == len(p.remote.Runs) }

// checkAudience lets nothing out in public unless the owner says so now, or has done so for this history.
func (p *publication) checkAudience(dataset hub.Revision) error {
	if dataset.Private || p.Visibility == hub.Public || len(p.remote.Runs) > 0 && p.isSameHistory() {
		return nil
	}
	return fmt.Errorf("%s is public, and does not hold this history yet; pass --visibility public, or make it private on the Hub", p.Repo)
}

// changes turn what the Hub holds into our export.
func (p *publication) changes() (changes []change, err error) {
	wanted := p.wantedManifest()
	for _, file := range wanted.Files {
		if p.isVouchedFor(file) {
			continue
		}
		if err := file.Check(p.Dir); err != nil {
			return nil, fmt.Errorf("%w; run `almanac export` to write it again", err)
		}
		if changes, err = p.addUnlessHeld(changes, change{File: file, diskPath: filepath.Join(p.Dir, file.Path)}); err != nil {
			return nil, err
		}
	}
	for _, old := range p.remote.Files {
		if _, isThere := p.listing[old.Path]; isThere && !p.has(old.Path) {
			changes = append(changes, change{File: manifest.File{Path: old.Path}, isDeletion: true})
		}
	}
	self, err := p.spoolManifest(wanted)
	if err != nil {
		return nil, err
	}
	return p.addUnlessHeld(changes, self)
}

// wantedManifest is ours, except that a sound file on the Hub stays if it was
// made from the same inputs: another engine writes other bytes for the same rows.
func (p *publication) wantedManifest() *manifest.Manifest {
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
	return &wanted
}

func (p *publication) spoolManifest(m *manifest.Manifest) (change, error) {
	document, err := m.Bytes()
	if err != nil {
		return change{}, err
	}
	return p.spool(manifest.Name, document)
}

// isVouchedFor spares reading all history every day. The listing has the SHA-256
// of a file in LFS; for any other, the published manifest is trusted.
func (p *publication) isVouchedFor(file manifest.File) bool {
	entry, isThere := p.listing[file.Path]
	if hash := file.SHA256.String(); len(entry.Hash) == len(hash) {
		return entry.Hash == hash
	}
	listed, _ := p.remote.Find(file.Path)
	return isThere && entry.Size == file.Size && listed.SHA256 == file.SHA256 && !folder.IsDerived(file.Path)
}

func (p *publication) addUnlessHeld(changes []change, c change) ([]change, error) {
	if entry, isThere := p.listing[c.Path]; isThere {
		if isHeld, err := entry.Matches(c.diskPath); isHeld || err != nil {
			return changes, err
		}
	}
	return append(changes, c), nil
}
