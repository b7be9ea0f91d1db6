package trust

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"almanac/internal/text"
	"almanac/schema"
)

// Scale is stated in every report.
const Scale = "0 to 100: how fresh, strong and broad the evidence on a subject is"

var errNoCycle = errors.New("there is no cycle yet: make one with `almanac trust-index cycle`")

// Selection chooses the subjects of a report.
type Selection struct {
	// Subject, if set, is the only one.
	Subject string
	// Limit keeps those with the highest index; 0 keeps all.
	Limit int
}

// Report is one cycle.
type Report struct {
	Scale  string  `json:"scale"`
	Cycle  Cycle   `json:"cycle"`
	Scores []Score `json:"scores"`
	// Families and History are given for a single subject. History ends with this cycle.
	Families []FamilyScore `json:"families,omitzero"`
	History  []Score       `json:"history,omitzero"`
}

// FamilyScore is what one family of the set adds to a subject's raw index.
type FamilyScore struct {
	Family string  `json:"family"`
	Weight float64 `json:"weight"`
	Score  float64 `json:"score"`
	Items  int     `json:"n_items"`
	Bursts int     `json:"n_bursts"`
}

// Show reports on a stored cycle; 0 means the latest.
func Show(ctx context.Context, db *schema.DB, cycleID int, of Selection) (Report, error) {
	last, err := lastCycle(ctx, db)
	if err != nil || last.ID == 0 {
		return Report{}, cmp.Or(err, errNoCycle)
	}
	r := Report{Scale: Scale}
	if r.Cycle, err = schema.One[Cycle](ctx, db, "FROM trust.cycles WHERE cycle_id = ?", cmp.Or(cycleID, last.ID)); err != nil || r.Cycle.ID == 0 {
		return r, cmp.Or(err, fmt.Errorf("found cycle %d, wanted one from 1 to %d", cycleID, last.ID))
	}
	const scores = "SELECT * EXCLUDE (cycle_id) FROM trust_index "
	if of.Subject == "" {
		r.Scores, err = schema.Rows[Score](ctx, db, scores+"WHERE cycle_id = ? ORDER BY index_value DESC, subject LIMIT ?", r.Cycle.ID, schema.Null(int64(of.Limit)))
		return r, err
	}
	if r.History, err = schema.Rows[Score](ctx, db, scores+"WHERE cycle_id <= ? AND subject = ? ORDER BY cycle_id", r.Cycle.ID, of.Subject); err != nil {
		return r, err
	}
	if len(r.History) == 0 {
		return r, cmp.Or(requireSubject(ctx, db, of.Subject), fmt.Errorf("none of the evidence on %s counted in cycle %d: it is later, or was imported later", of.Subject, r.Cycle.ID))
	}
	r.Scores = r.History[len(r.History)-1:]
	err = withDeriver(ctx, db, 0, func(d *deriver) error {
		if err := d.useRecorded(ctx, r.Cycle, of.Subject); err != nil {
			return err
		}
		return d.cycle(ctx, r.Cycle.ReferenceTime, func(Market) (err error) {
			r.Families, err = schema.Rows[FamilyScore](ctx, d.DB, `
				SELECT family, families.weight, score, n_items, n_bursts FROM families LEFT JOIN trust_families USING (family) ORDER BY families.weight DESC, family`)
			return err
		})
	})
	return r, err
}

// requireSubject refuses a subject with no evidence, and suggests another.
func requireSubject(ctx context.Context, db *schema.DB, subject string) error {
	nearest, err := schema.One[string](ctx, db, `
		SELECT subject FROM (SELECT DISTINCT subject FROM trust.evidence)
		ORDER BY subject <> $1, jaro_similarity(lower(subject), lower($1)) DESC, subject LIMIT 1`, subject)
	switch {
	case err != nil || nearest == subject:
		return err
	case text.Nearest(subject, []string{nearest}) != "":
		return fmt.Errorf("there is no evidence on %s; did you mean %s?", subject, nearest)
	}
	return fmt.Errorf("there is no evidence on %s", subject)
}
