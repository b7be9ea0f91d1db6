package publish

import (
	"context"
	"slices"
	"strings"

	"almanac/exports/days"
	"almanac/exports/folder"
)

// plan is the changes that are left, in an order that keeps the dataset readable.
type plan struct {
	// early may be cut into commits anywhere. last goes in one, with our manifest.
	early, last []change
	// pinned holds the published columns of each table that is gaining some.
	pinned map[string][]string
}

func (p plan) all() []change { return slices.Concat(p.early, p.last) }
func (p plan) count() int    { return len(p.early) + len(p.last) }

// arrange puts first the files that the published manifest does not list, then
// the days that are replaced, and then the deletions.
func (p *publication) arrange(ctx context.Context, changes []change) (plan, error) {
	held, pinned, err := p.holdForReaders(ctx, changes)
	if err != nil {
		return plan{}, err
	}
	var fresh, replacing, deleting, last []change
	for _, c := range changes {
		_, isListed := p.remote.Find(c.Path)
		switch {
		case held[c.Path] || folder.IsDerived(c.Path):
			last = append(last, c)
		case c.isDeletion:
			deleting = append(deleting, c)
		case !isListed:
			fresh = append(fresh, c)
		case days.Path.MatchString(c.Path) && !p.gainsRuns(c.Path):
			replacing = append(replacing, c)
		default: // it would contradict the runs or the definitions in the published manifest
			last = append(last, c)
		}
	}
	return plan{slices.Concat(fresh, replacing, deleting), last, pinned}, nil
}

// gainsRuns reports whether a table's file is of the day of the first run that is not published.
func (p *publication) gainsRuns(path string) bool {
	next := len(p.remote.Runs)
	return next < len(p.local.Runs) && strings.HasSuffix(path, p.local.Runs[next].Day()+".parquet")
}
