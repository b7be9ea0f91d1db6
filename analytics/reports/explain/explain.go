// Package explain follows one capsule from its proof to its score, or one subject through time.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

var idPrefix = regexp.MustCompile(`^[0-9a-f]{4,64}$`)

// Target takes a capsule's id, the start of one, a subject's id or a timeline's. It honours as_of.
func Target(ctx context.Context, db *schema.DB, target string) (e Explanation, err error) {
	if prefix := strings.ToLower(target); idPrefix.MatchString(prefix) {
		keys, err := keysByPrefix(ctx, db, target)
		switch {
		case err != nil:
			return e, err
		case len(keys) == 1:
			e.Capsule, err = explainCapsule(ctx, db, keys[0])
			return e, err
		case len(keys) > 1:
			return e, fmt.Errorf("%d capsule ids start with %s; give more of it", len(keys), prefix)
		}
	}
	e.Timeline, err = schema.Rows[Moment](ctx, db, sql.Query("explain/timeline"), target, idPrefix.MatchString(target))
	if err != nil || len(e.Timeline) > 0 {
		return e, err
	}
	similar, err := schema.Rows[string](ctx, db, `
		SELECT DISTINCT subject_id FROM store.subjects SEMI JOIN store.known_runs USING (run_id)
		WHERE contains(lower(subject_id), lower($1)) ORDER BY len(subject_id), 1 LIMIT 3`, target)
	if len(similar) > 0 {
		return e, fmt.Errorf("no capsule id starts with %q, and no subject is called so; did you mean %s?", target, strings.Join(similar, " or "))
	}
	return e, cmp.Or(err, fmt.Errorf("no capsule id starts with %q, and no subject is called so", target))
}

// keysByPrefix gives one stored row for each id, the one with the reaction. It gives none if the target is
// a subject such as 1001, since more can be typed of a capsule's id, and not of a subject's.
func keysByPrefix(ctx context.Context, db *schema.DB, target string) ([]int64, error) {
	prefix := strings.ToLower(target)
	if len(prefix) < 2*len(wire.Hash{}) {
		isSubject, err := schema.One[bool](ctx, db, "SELECT count(*) > 0 FROM store.subjects SEMI JOIN store.known_runs USING (run_id) WHERE subject_id = ?", target)
		if err != nil || isSubject {
			return nil, err
		}
	}
	low, high := (prefix + "0000")[:8], (prefix + "ffff")[:8]
	return schema.Rows[int64](ctx, db, sql.Query("explain/keys"), "0x"+low, "0x"+high, prefix)
}
