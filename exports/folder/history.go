package folder

import (
	"context"
	"fmt"
	"slices"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// OtherHistoryError refuses to overwrite what this warehouse does not extend.
type OtherHistoryError struct {
	Where, Why string
	// Commitment and Runs identify that history.
	Commitment string
	Runs       int
}

func (e *OtherHistoryError) Error() string {
	return fmt.Sprintf("%s holds another history: %s; use another place, restore from it, or replace it with --supersede", e.Where, e.Why)
}

// Supersede records that the history may be replaced. The manifest and the card then say so.
func (e *OtherHistoryError) Supersede(ctx context.Context, db *schema.DB) error {
	return db.Transact(ctx, func() error {
		if err := db.Append("store.supersessions", []schema.Row{{e.Commitment, e.Runs, db.Options.Clock()}}); err != nil {
			return err
		}
		return db.Log(ctx, "supersede", e.Where+": "+e.Why, nil)
	})
}

// RequireExtends requires that next loses nothing of previous: no run, and no
// signed file, of which ours may be the only copy. has tells what next will hold.
func RequireExtends(where string, next, previous *manifest.Manifest, has func(path string) bool) error {
	if previous.Format != next.Format {
		return fmt.Errorf("%s holds an %s, not an %s; use another place", where, previous.Format, next.Format)
	}
	other := &OtherHistoryError{Where: where, Commitment: previous.Commitment(), Runs: len(previous.Runs)}
	lost := slices.IndexFunc(previous.Files, func(f manifest.File) bool { return f.IsSigned() && !has(f.Path) })
	// Leave given once holds only while that place has not recorded it.
	isSuperseded := slices.ContainsFunc(next.Supersedes, func(s manifest.Supersession) bool {
		return s.Commitment == other.Commitment && s.Runs == other.Runs && !slices.Contains(previous.Supersedes, s)
	})
	switch {
	case isSuperseded:
		return nil
	case other.Runs > len(next.Runs):
		other.Why = fmt.Sprintf("it has %d runs, and this warehouse %d", other.Runs, len(next.Runs))
	case other.Runs > 0 && next.Runs[other.Runs-1].Commitment != other.Commitment:
		other.Why = fmt.Sprintf("its run %d has the commitment %.12s, and ours %.12s", other.Runs, other.Commitment, next.Runs[other.Runs-1].Commitment)
	case lost >= 0:
		other.Why = "it has " + previous.Files[lost].Path + ", which this warehouse lacks or withholds"
	default:
		return nil
	}
	return other
}

// DescribeHistory fills in all of a manifest but its files.
func DescribeHistory(ctx context.Context, db *schema.DB, format string) (*manifest.Manifest, error) {
	m, err := schema.One[manifest.Manifest](ctx, db, sql.Query("folder/history"), format == manifest.Export)
	if err != nil {
		return nil, err
	}
	if m.Publisher, err = db.Publisher(ctx); err != nil {
		return nil, err
	}
	m.Format, m.FormatVersion, m.IsSynthetic = format, manifest.FormatVersion, wire.IsSynthetic(m.Publisher)
	m.Runs, err = db.Runs(ctx)
	return &m, err
}
