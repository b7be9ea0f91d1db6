package publish

import (
	"context"
	"slices"
	"strings"

	"almanac/exports/folder"
	"almanac/internal/manifest"
)

// plan is the changes that are left, in an order that keeps the dataset readable.
type plan struct {
	// early can be cut into commits anywhere.
	early []change
	// late would contradict the runs or definitions in the published manifest, and so joins last if it fits.
	late []change
	// last goes in one commit, with our manifest.
	last []change
	// pinned holds the published columns of each table that is gaining some.
	pinned map[string][]string
}

func (p plan) all() []change { return slices.Concat(p.early, p.late, p.last) }
func (p plan) count() int    { return len(p.early) + len(p.late) + len(p.last) }

// arrange puts first the files that the published manifest does not list, and then the days that change.
func (p *publication) arrange(ctx context.Context, changes []change) (plan, error) {
	held, pinned, err := p.holdForReaders(ctx, changes)
	if err != nil {
		return plan{}, err
	}
	var fresh, changing, late, last []change
	for _, c := range changes {
		_, isListed := p.remote.Find(c.Path)
		switch {
		case held[c.Path] || folder.IsDerived(c.Path):
			last = append(last, c)
		case !isListed:
			fresh = append(fresh, c)
		case manifest.DayOf(c.Path) != "" && !p.gainsRuns(c.Path):
			changing = append(changing, c)
		default:
			late = append(late, c)
		}
	}
	return plan{append(fresh, changing...), late, last, pinned}, nil
}

// cut takes the changes of the next commit: at most limit, unless only the last ones are left.
func (p plan) cut(limit int) (next []change, rest plan) {
	all, n := p.all(), 0
	for inline := int64(0); n < min(limit, len(all)); n++ {
		if !isBulk(all[n].Path) {
			inline += all[n].Size
		}
		if n > 0 && inline > inlineBytes {
			break
		}
	}
	switch rest = p; {
	case n == len(all) || len(p.early)+len(p.late) == 0:
		return all, plan{}
	case len(p.early) > 0:
		n = min(n, len(p.early))
		rest.early = p.early[n:]
	default:
		n = min(n, len(p.late))
		rest.late = p.late[n:]
	}
	return all[:n], rest
}

// gainsRuns reports whether a table's file is of the day of the first run that is not published.
func (p *publication) gainsRuns(path string) bool {
	next := len(p.remote.Runs)
	return next < len(p.local.Runs) && strings.HasSuffix(path, p.local.Runs[next].Day()+".parquet")
}
