package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"almanac/internal/fetch"
	"almanac/internal/hub"
	"almanac/internal/text"
)

// The Hub advises under 100 files a commit, and gives up on one after a minute.
// Files outside LFS travel inside the commit, and so are held in memory.
const (
	commitFiles = 90
	inlineBytes = 16 << 20
)

// send commits until nothing is pending. A commit that fails may have landed, or
// have lost to another, so the two sides are then compared afresh.
func (p *publication) send(ctx context.Context, bytes int64) (commits int, err error) {
	revision, err := p.client.EnsureRepo(ctx, p.Repo, p.Visibility)
	if err == nil && revision.Commit != p.head {
		p.head = revision.Commit
		err = p.compare(ctx)
	}
	if err != nil || p.pending.count() == 0 {
		return 0, err
	}
	bar := p.Progress.Bytes("publishing", bytes)
	defer bar.Done()
	for limit, retry := commitFiles, 0; p.pending.count() > 0; {
		before, head := p.pending.count(), p.head
		next, rest := p.pending.cut(limit)
		failure := p.commit(ctx, next, rest, bar.Add)
		if failure != nil {
			if err := p.recoverFrom(ctx, failure, retry); err != nil {
				return commits, err
			}
		}
		if retry++; p.pending.count() < before {
			commits, retry = commits+1, 0
		} else if p.head == head && !errors.Is(failure, hub.ErrConflict) {
			limit = max(1, min(limit, len(next))/2) // it may have been too much at once
		}
	}
	return commits, nil
}

func (p *publication) recoverFrom(ctx context.Context, failure error, retry int) error {
	if _, isSetback := errors.AsType[*hub.SetbackError](failure); !isSetback || retry == fetch.MaxRetries {
		return failure
	}
	if err := p.client.Pause(ctx, retry); err != nil {
		return err
	}
	return p.compare(ctx)
}

// commit sends some changes, with whatever must go along, and leaves rest pending.
func (p *publication) commit(ctx context.Context, changes []change, rest plan, progress func(int64)) error {
	commit := hub.Change{Summary: "Publish " + text.Count(len(p.local.Runs), "run"), Parent: p.head, Progress: progress}
	if n := len(p.local.Runs); n > 0 {
		commit.Summary += fmt.Sprintf(" up to %s, commitment %s", p.local.Runs[n-1].Day(), p.local.Commitment())
	}
	along, err := p.attributes(ctx)
	if err != nil {
		return err
	}
	if rest.count() > 0 {
		commit.Summary += " (in part)"
		interim, err := p.interim(ctx, changes)
		if err != nil {
			return err
		}
		along = append(along, interim...)
	}
	for _, c := range along {
		defer os.Remove(c.diskPath) // a long history has many commits, and a large manifest
	}
	for _, c := range slices.Concat(changes, along) {
		if c.isDeletion {
			commit.Deletions = append(commit.Deletions, c.Path)
		} else {
			commit.Files = append(commit.Files, hub.File{Path: c.Path, DiskPath: c.diskPath, IsBulk: isBulk(c.Path)})
		}
	}
	head, err := p.client.Commit(ctx, p.Repo, commit)
	if err == nil {
		p.head, p.pending, p.isUnderWay = head, rest, true
	}
	return err
}
