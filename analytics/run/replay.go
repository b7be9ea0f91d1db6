package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"almanac/analytics/controls"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
)

// Replayed compares what runs froze with what their inputs give now.
type Replayed struct {
	Runs   int           `json:"runs"`
	Tables []TableReplay `json:"tables"`
	// WorstDeviation is the largest difference in any probability.
	WorstDeviation float64 `json:"worst_deviation"`
	// SkippedControls were made by an older version of a control, which this release cannot run.
	SkippedControls int `json:"skipped_controls"`
	// Differences are the first few rows that differ, in each table and span.
	Differences []Difference `json:"differences"`
}

// TableReplay counts one table's rows.
type TableReplay struct {
	Table     string `json:"table"`
	Stored    int    `json:"stored"`
	Replayed  int    `json:"replayed"`
	Differing int    `json:"differing"`
}

// Difference is a row that only one side has.
type Difference struct {
	Table     string `json:"table"`
	RunID     int    `json:"run_id,omitzero"`
	CapsuleID string `json:"capsule_id,omitzero"`
	// Side is stored or replayed.
	Side string `json:"side"`
	Row  string `json:"row"`
}

// Replay derives each run again from its own batches, cutoff and recorded
// definitions, and writes nothing. A span reads earlier runs' frozen rows, which
// earlier spans have confirmed. With a day, only that day's runs are compared.
func Replay(ctx context.Context, db *schema.DB, day string, display progress.Display) (result Replayed, err error) {
	runs, err := db.Runs(ctx)
	if err != nil {
		return result, err
	}
	first, end := 0, len(runs)
	if day != "" {
		if first = slices.IndexFunc(runs, func(r manifest.Run) bool { return r.Day() == day }); first < 0 {
			return result, schema.NoRunOn(day)
		}
		for end = first; end < len(runs) && runs[end].Day() == day; end++ {
		}
	}
	d, err := newDeriver(ctx, db, nil, false)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, d.close()) }()
	bar := display.Count("replaying runs", int64(end))
	defer bar.Done()
	r := &replayer{deriver: d, result: Replayed{Runs: end - first}}
	// The runs before are derived only for their running totals.
	for _, span := range slices.Concat(Spans(runs[:first]), Spans(runs[first:end])) {
		r.span = span
		isCompared := span[0].ID >= runs[first].ID
		if err = d.derive(ctx, span, isCompared); err == nil && isCompared {
			err = r.compareSpan(ctx)
		}
		if err != nil {
			return r.result, err
		}
		if err := d.advance(ctx); err != nil {
			return r.result, err
		}
		bar.Add(int64(len(span)))
	}
	if end == len(runs) {
		for _, table := range d.carried {
			if err := r.compare(ctx, "carry."+table, "FROM carry."+table, "FROM carried_"+table); err != nil {
				return r.result, err
			}
		}
	}
	return r.result, nil
}

type replayer struct {
	*deriver
	span   []manifest.Run
	result Replayed
}

func (r *replayer) compareSpan(ctx context.Context) error {
	inSpan := fmt.Sprintf(" WHERE run_id BETWEEN %d AND %d", r.span[0].ID, r.span[len(r.span)-1].ID)
	const commitment = "SELECT run_id, predictors, commitment FROM "
	if err := r.compare(ctx, "runs", commitment+"store.runs"+inSpan, commitment+"span JOIN "+r.table("commitments")+" USING (run_id)"); err != nil {
		return err
	}
	before := len(r.result.Differences)
	for _, step := range r.outputs(r.frozen) {
		if err := r.compare(ctx, step.Family(), "FROM store."+step.Family()+inSpan, "FROM "+step.Identifier()); err != nil {
			return err
		}
	}
	if len(r.result.Differences) > before {
		if err := r.compareProbabilities(ctx, inSpan); err != nil {
			return err
		}
	}
	return r.compareControls(ctx, inSpan)
}

// compareProbabilities follows a difference down to the capsules, whose probabilities are stored only once.
func (r *replayer) compareProbabilities(ctx context.Context, inSpan string) error {
	const columns = "SELECT capsule_key, reaction.run_id, list_append(probabilities, probability) AS probabilities"
	stored := columns + " FROM (FROM store.reactions" + inSpan + ") AS reaction JOIN store.predictions USING (prediction_key)"
	replayed := fmt.Sprintf("%s FROM %s AS reaction JOIN %s USING (prediction_key)", columns, r.table("reactions"), r.table("predictions"))
	before := len(r.result.Differences)
	if err := r.compare(ctx, "probabilities", stored, replayed); err != nil || len(r.result.Differences) == before {
		return err
	}
	worst, err := schema.One[float64](ctx, r.db, fmt.Sprintf(`
		SELECT max(abs(x - y)) FROM (SELECT unnest(a.probabilities) AS x, unnest(b.probabilities) AS y FROM (%s) AS a JOIN (%s) AS b USING (capsule_key))`, stored, replayed))
	r.result.WorstDeviation = max(r.result.WorstDeviation, worst)
	return err
}

func (r *replayer) compareControls(ctx context.Context, inSpan string) error {
	current := controls.Versions()
	if !slices.ContainsFunc(r.span, func(run manifest.Run) bool { return !slices.Equal(run.Controls, current) }) {
		return r.compare(ctx, "controls", "FROM store.controls"+inSpan, "FROM span_controls")
	}
	// A kind is comparable if its run had this release's integrity control, and the same mirror or none.
	err := r.db.Exec(ctx, `
		CREATE OR REPLACE TEMP TABLE outdated AS
		SELECT capsule_key FROM `+r.table("arrivals")+` JOIN store.runs USING (run_id)
		WHERE is_new AND [v FOR v IN controls IF starts_with(v, kind || '/') OR starts_with(v, 'integrity/')]
			<> [v FOR v IN $1::VARCHAR[] IF starts_with(v, kind || '/') OR starts_with(v, 'integrity/')]`, current)
	if err != nil {
		return err
	}
	skipped, err := schema.One[int](ctx, r.db, "SELECT count(*) FROM outdated")
	if err != nil {
		return err
	}
	r.result.SkippedControls += skipped
	const comparable = "FROM (%s) ANTI JOIN outdated USING (capsule_key)"
	return r.compare(ctx, "controls", fmt.Sprintf(comparable, "FROM store.controls"+inSpan), fmt.Sprintf(comparable, "FROM span_controls"))
}

// shownDifferences is the most rows that are listed for one table and span.
const shownDifferences = 10

// compare requires the same rows on both sides, column for column, as often on each.
func (r *replayer) compare(ctx context.Context, table, stored, replayed string) error {
	err := r.db.Exec(ctx, fmt.Sprintf(`
		CREATE OR REPLACE TEMP TABLE compared AS
		WITH sides AS (SELECT *, 1 AS in_stored FROM (%s) UNION ALL BY NAME SELECT *, 0 AS in_stored FROM (%s))
		SELECT * EXCLUDE (in_stored), sum(in_stored) AS n_stored, count(*) - n_stored AS n_replayed
		FROM sides GROUP BY ALL HAVING n_stored <> n_replayed`, stored, replayed))
	if err != nil {
		return fmt.Errorf("comparing %s: %w", table, err)
	}
	counts, err := schema.One[TableReplay](ctx, r.db, fmt.Sprintf(`
		SELECT
			stored, stored + coalesce(sum(n_replayed - n_stored), 0)::BIGINT AS replayed,
			greatest(count(*) FILTER (n_stored > n_replayed), count(*) FILTER (n_stored < n_replayed)) AS differing
		FROM (SELECT count(*) AS stored FROM (%s)) LEFT JOIN compared ON true GROUP BY stored`, stored))
	if err != nil {
		return err
	}
	r.count(table, counts)
	if counts.Differing == 0 {
		return nil
	}
	rows, err := schema.Rows[Difference](ctx, r.db, `
		WITH shown AS (SELECT to_json(compared) AS fields, n_stored > n_replayed AS is_stored FROM compared ORDER BY compared LIMIT ?)
		SELECT
			? AS "table", (fields ->> 'run_id')::INTEGER AS run_id, capsule_id,
			CASE WHEN is_stored THEN 'stored' ELSE 'replayed' END AS side,
			json_merge_patch(fields, '{"n_stored": null, "n_replayed": null, "run_id": null, "capsule_key": null}')::VARCHAR AS "row"
		FROM shown LEFT JOIN store.capsules ON capsule_key = (fields ->> 'capsule_key')::BIGINT
		ORDER BY run_id, capsule_id, side DESC`, shownDifferences, table)
	r.result.Differences = append(r.result.Differences, rows...)
	return err
}

func (r *replayer) count(table string, counts TableReplay) {
	i := slices.IndexFunc(r.result.Tables, func(t TableReplay) bool { return t.Table == table })
	if i < 0 {
		i, r.result.Tables = len(r.result.Tables), append(r.result.Tables, TableReplay{Table: table})
	}
	total := &r.result.Tables[i]
	total.Stored, total.Replayed, total.Differing = total.Stored+counts.Stored, total.Replayed+counts.Replayed, total.Differing+counts.Differing
}
