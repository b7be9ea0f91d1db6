// Package reproduce checks published figures: claims against a warehouse or an
// export, and an export against itself.
package reproduce

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"almanac/internal/claims"
	"almanac/internal/release"
	"almanac/internal/wire"
	"almanac/schema"
)

// The verdicts on a claim, and on a whole report.
const (
	Reproduced = "REPRODUCED"
	Differs    = "DIFFERS"
)

// Report is the result of checking a claims file.
type Report struct {
	Verdict string   `json:"verdict"`
	Claims  []Result `json:"claims"`
	// Source is the warehouse or export that the queries read.
	Source      string       `json:"source"`
	Program     string       `json:"program_version"`
	Engine      string       `json:"engine_version"`
	Definitions []Definition `json:"definitions"`
	// Faults are those of an export's own files.
	Faults []*wire.Fault `json:"export_faults,omitzero"`
	Derived
}

// Definition is one that the source's runs used.
type Definition struct {
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
}

// Result is one claim, measured.
type Result struct {
	claims.Claim
	// Measured is nil if the query gave NULL or no row.
	Measured  *float64 `json:"measured"`
	Deviation *float64 `json:"deviation"`
	Verdict   string   `json:"verdict"`
}

// queryTime is the most that a stranger's query may take.
const queryTime = 5 * time.Minute

// InWarehouse checks claims against a warehouse that was opened read-only, and leaves it sandboxed.
func InWarehouse(ctx context.Context, db *schema.DB, file string, stated []claims.Claim) (Report, error) {
	if _, err := db.Definitions(ctx); err != nil {
		return Report{}, err
	}
	used, err := schema.Rows[Definition](ctx, db, "SELECT DISTINCT name, fingerprint FROM run_definitions ORDER BY name")
	if err != nil {
		return Report{}, err
	}
	return measure(ctx, db, file, stated, Report{Source: db.Options.Path, Definitions: used})
}

func measure(ctx context.Context, db *schema.DB, file string, stated []claims.Claim, r Report) (_ Report, err error) {
	r.Program, r.Verdict = release.Version, Reproduced
	if r.Engine, err = schema.One[string](ctx, db, "SELECT version()"); err != nil {
		return r, err
	}
	if err := db.Sandbox(ctx); err != nil {
		return r, err
	}
	for _, claim := range stated {
		result := Result{Claim: claim, Verdict: Differs}
		if result.Measured, err = evaluate(ctx, db, claim); err != nil {
			if ctx.Err() != nil {
				return r, ctx.Err()
			}
			cause, _, _ := strings.Cut(err.Error(), "\n")
			return r, &wire.Fault{File: file, Line: claim.Line, Cause: fmt.Sprintf("the query of %q: %s", claim.Name, cause)}
		}
		if result.Measured != nil {
			deviation := 0.0
			if *result.Measured != claim.Stated { // two equal infinities are not NaN apart
				deviation = math.Abs(*result.Measured - claim.Stated)
			}
			if result.Deviation = &deviation; deviation <= claim.Tolerance {
				result.Verdict = Reproduced
			}
		}
		if result.Verdict != Reproduced {
			r.Verdict = Differs
		}
		r.Claims = append(r.Claims, result)
	}
	return r, nil
}

// evaluate binds the query as a value of query(), which takes one SELECT and nothing else.
func evaluate(ctx context.Context, db *schema.DB, claim claims.Claim) (*float64, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	if _, err := db.OneQuery(ctx, claim.Query); err != nil {
		return nil, err
	}
	if err := db.SetAsOf(ctx, claim.AsOf); err != nil {
		return nil, err
	}
	rows, err := schema.Rows[[]*float64](ctx, db, "SELECT list_value(*COLUMNS(*))::DOUBLE[] FROM query(?) LIMIT 2", claim.Query)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("it took longer than the limit of %s", queryTime)
	case err != nil || len(rows) == 0:
		return nil, err
	case len(rows) > 1 || len(rows[0]) > 1:
		return nil, errors.New("it gives several rows or columns, wanted one number")
	}
	return rows[0][0], nil
}
