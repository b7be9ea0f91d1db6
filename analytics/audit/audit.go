// Package audit looks for bad rows in what runs froze, and keeps them from being sent out.
package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/analytics/derive"
	"almanac/analytics/run"
	"almanac/internal/manifest"
	"almanac/internal/text"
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
func Run(ctx context.Context, db *schema.DB, done int, withDefects bool) (Report, error) {
	runs, err := db.RunsAfter(ctx, done)
	if err != nil {
		return Report{}, err
	}
	errata, err := schema.Rows[Finding](ctx, db, "SELECT audit, run_id, n_rows, example FROM store.errata")
	if err != nil {
		return Report{}, err
	}
	audits := sql.Audits()
	result := Report{Runs: len(runs), Audits: len(audits)}
	err = run.Frozen(runs).Each(ctx, db, func(e *derive.Engine, _ []manifest.Run) error {
		found, err := findFaults(ctx, e, audits)
		for _, finding := range found {
			if slices.Contains(errata, finding) {
				result.Errata = append(result.Errata, finding)
			} else {
				result.Faults = append(result.Faults, finding)
			}
		}
		return err
	})
	if err == nil && withDefects {
		result.Defects, err = defects(ctx, db)
	}
	return result, err
}

func findFaults(ctx context.Context, e *derive.Engine, audits sql.Catalog) ([]Finding, error) {
	if err := e.Use(ctx, sql.BuiltIn(), audits); err != nil {
		return nil, err
	}
	var all []string
	for _, name := range audits.Names() {
		if err := e.Make(ctx, name); err != nil { // one at a time, since an export's files are being written beside them
			return nil, err
		}
		all = append(all, fmt.Sprintf("SELECT '%[1]s' AS audit, run_id, capsule_key::BIGINT AS capsule_key, detail FROM %[1]s", name))
	}
	return schema.Rows[Finding](ctx, e.DB, fmt.Sprintf(sql.Query("audit/findings"), strings.Join(all, " UNION ALL ")))
}

func defects(ctx context.Context, db *schema.DB) (found []Finding, err error) {
	if err := db.Exec(ctx, "SET VARIABLE clock = ?::TIMESTAMPTZ", db.Options.Clock()); err != nil {
		return nil, err
	}
	for _, defect := range sql.Defects() {
		finding, err := schema.One[Finding](ctx, db, fmt.Sprintf("SELECT count(*) AS n_rows, min(detail) AS example FROM (%s)", sql.Body(defect.SQL)))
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
	return db.AppendLogged(ctx, "store.errata", rows, "acknowledge", text.Count(len(rows), "fault"))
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
