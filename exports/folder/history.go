package folder

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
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
		return cmp.Or(
			db.Append("store.supersessions", []schema.Row{{e.Commitment, e.Runs, db.Options.Clock()}}),
			db.Log(ctx, "supersede", e.Where+": "+e.Why, nil))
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

// describeHistory fills in all of a manifest but its files.
func describeHistory(ctx context.Context, db *schema.DB, format string) (*manifest.Manifest, error) {
	m, err := schema.One[manifest.Manifest](ctx, db, `
		SELECT
			(SELECT list(d ORDER BY name) FROM (SELECT name, role, fingerprint, is_built_in, added_at FROM store.definitions) AS d) AS definitions,
			(SELECT list(s ORDER BY fingerprint) FROM (
				SELECT definition_set AS fingerprint, list(name ORDER BY name) AS names
				FROM store.definition_sets SEMI JOIN store.runs USING (definition_set) GROUP BY definition_set) AS s) AS definition_sets,
			(SELECT list(stand_in ORDER BY stand_in_id) FROM store.stand_ins AS stand_in) AS stand_ins,
			(SELECT list(erratum ORDER BY run_id, audit, acknowledged_at) FROM store.errata AS erratum) AS errata,
			(SELECT list(s ORDER BY superseded_at, commitment) FROM store.supersessions AS s) AS supersedes,
			(SELECT list(batch_root ORDER BY batch_root) FROM store.batches ANTI JOIN store.shown ON hash = batch_root WHERE $1) AS withheld_batches,
			(SELECT list(index_sha256 ORDER BY index_sha256) FROM store.indexes ANTI JOIN store.shown ON hash = index_sha256 WHERE $1) AS withheld_indexes`,
		format == manifest.Export)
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
