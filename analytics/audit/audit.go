// Package audit looks for bad rows in what runs froze, and keeps them from being sent out.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"almanac/analytics/run"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// Report is what the audits found.
type Report struct {
	Runs   int `json:"runs"`
	Audits int `json:"audits"`
	// Faults are ours, and block export and publish. Errata are those that were acknowledged.
	Faults []Finding `json:"faults"`
	Errata []Finding `json:"errata"`
	// Defects are the publisher's, and are kept as they are.
	Defects []Finding `json:"publisher_defects"`
}

// Finding is the bad rows of one audit, in one run if it is a fault.
type Finding struct {
	Audit   string `json:"audit"`
	RunID   int    `json:"run_id,omitzero"`
	Rows    int    `json:"n_rows"`
	Example string `json:"example"`
}

// Run runs every audit on the runs after the first `done`. Listing the
// publisher's defects as well takes a look at all history.
func Run(ctx context.Context, warehouse *schema.DB, done int, withDefects bool) (result Report, err error) {
	runs, err := warehouse.Runs(ctx)
	if err != nil {
		return result, err
	}
	runs = runs[min(done, len(runs)):]
	result = Report{Runs: len(runs), Audits: len(sql.Audits()) - 1}
	db, err := warehouse.Connect(ctx)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var found []Finding
	for _, span := range run.Spans(runs) {
		more, err := auditSpan(ctx, db, span)
		if err != nil {
			return result, err
		}
		found = append(found, more...)
	}
	errata, err := schema.Rows[Finding](ctx, db, "SELECT audit, run_id, n_rows, example FROM store.errata")
	for _, finding := range found {
		if slices.Contains(errata, finding) {
			result.Errata = append(result.Errata, finding)
		} else {
			result.Faults = append(result.Faults, finding)
		}
	}
	if err == nil && withDefects {
		result.Defects, err = defects(ctx, db)
	}
	return result, err
}

func auditSpan(ctx context.Context, db *schema.DB, span []manifest.Run) (found []Finding, err error) {
	// A run whose definitions were altered cannot be trusted to audit itself.
	if _, err := db.DefinitionSet(ctx, span[0].DefinitionSet); err != nil {
		return nil, err
	}
	setUp, audits := sql.Audits()[0], sql.Audits()[1:]
	err = db.Exec(ctx, fmt.Sprintf("SET VARIABLE first_run = %d; SET VARIABLE last_run = %d; %s", span[0].ID, span[len(span)-1].ID, setUp.Text))
	if err != nil {
		return nil, err
	}
	type row struct {
		RunID, Rows int
		CapsuleKey  *int64
		Detail      string
	}
	for _, audit := range audits {
		rows, err := schema.Rows[row](ctx, db, fmt.Sprintf(`
			SELECT run_id, count(*) AS rows, unnest(min({'detail': detail, 'capsule_key': capsule_key::BIGINT})) FROM (%s) GROUP BY run_id ORDER BY run_id`,
			sql.Statements(audit.Text)[0]))
		if err != nil {
			return nil, fmt.Errorf("audit %s: %w", audit.Name, err)
		}
		for _, r := range rows {
			id, err := schema.One[string](ctx, db, "SELECT 'capsule ' || capsule_id || ': ' FROM store.capsules WHERE capsule_key = ?", r.CapsuleKey)
			if err != nil {
				return nil, err
			}
			found = append(found, Finding{Audit: audit.Name, RunID: r.RunID, Rows: r.Rows, Example: id + r.Detail})
		}
	}
	return found, nil
}

func defects(ctx context.Context, db *schema.DB) (found []Finding, err error) {
	if err := db.Exec(ctx, "SET VARIABLE clock = ?::TIMESTAMPTZ", db.Options.Clock()); err != nil {
		return nil, err
	}
	for _, defect := range sql.Defects() {
		finding, err := schema.One[Finding](ctx, db, fmt.Sprintf("SELECT count(*) AS n_rows, min(detail) AS example FROM (%s)", sql.Statements(defect.Text)[0]))
		if err != nil {
			return nil, fmt.Errorf("audit %s: %w", defect.Name, err)
		}
		if finding.Audit = defect.Name; finding.Rows > 0 {
			found = append(found, finding)
		}
	}
	return found, nil
}

// Acknowledge records the faults as errata, which exports carry. The frozen rows stay as they are.
func (a *Report) Acknowledge(ctx context.Context, db *schema.DB, note string) error {
	if len(a.Faults) == 0 {
		return nil
	}
	rows := make([]schema.Row, len(a.Faults))
	for i, f := range a.Faults {
		rows[i] = schema.Row{f.Audit, f.RunID, f.Rows, f.Example, note, db.Options.Clock()}
	}
	a.Errata, a.Faults = append(a.Errata, a.Faults...), nil
	return db.Transact(ctx, func() error {
		return cmp.Or(db.Append("store.errata", rows), db.Log(ctx, "acknowledge", fmt.Sprintf("%d faults", len(rows)), nil))
	})
}

// GateError stops an export or a publication.
type GateError struct{ Faults []Finding }

func (e *GateError) Error() string {
	first := e.Faults[0]
	return fmt.Sprintf("the audit %s found a fault in run %d (%s), so nothing was sent out; `almanac audit` lists all %d, and `almanac audit --acknowledge` publishes them as errata",
		first.Audit, first.RunID, first.Example, len(e.Faults))
}

// IsFinding marks it as a fault in the data.
func (e *GateError) IsFinding() {}

// Gate audits the runs after the first `done`, which have passed it already.
func Gate(ctx context.Context, db *schema.DB, done int) error {
	audited, err := Run(ctx, db, done, false)
	if err == nil && len(audited.Faults) > 0 {
		return &GateError{audited.Faults}
	}
	return err
}
