package derive

import (
	"context"
	"fmt"
	"slices"

	"almanac/schema"
	"almanac/sql"
)

// Comparison sets what was stored beside what its inputs give now.
type Comparison struct {
	Tables []TableCounts `json:"tables"`
	// WorstDeviation is the largest difference in any probability or trust index.
	WorstDeviation float64 `json:"worst_deviation"`
	// Differences are the first few rows that differ, in each table and span.
	Differences []Difference `json:"differences"`
}

// TableCounts counts one table's rows.
type TableCounts struct {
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

func (d Difference) String() string {
	where := d.Table
	if d.RunID > 0 {
		where += fmt.Sprintf(", run %d", d.RunID)
	}
	if d.CapsuleID != "" {
		where += ", capsule " + d.CapsuleID
	}
	return where + ": " + d.Row
}

// Compare requires the same rows of two queries, as often in each. A column that one lacks counts as null.
func (c *Comparison) Compare(ctx context.Context, e *Engine, table, stored, replayed string) error {
	if err := e.Exec(ctx, fmt.Sprintf(sql.Query("replay/compare"), stored, replayed)); err != nil {
		return fmt.Errorf("comparing %s: %w", table, err)
	}
	counts, err := schema.One[TableCounts](ctx, e.DB, fmt.Sprintf(sql.Query("replay/counts"), stored))
	i := slices.IndexFunc(c.Tables, func(t TableCounts) bool { return t.Table == table })
	if i < 0 {
		i, c.Tables = len(c.Tables), append(c.Tables, TableCounts{Table: table})
	}
	total := &c.Tables[i]
	total.Stored, total.Replayed, total.Differing = total.Stored+counts.Stored, total.Replayed+counts.Replayed, total.Differing+counts.Differing
	if err != nil || counts.Differing == 0 {
		return err
	}
	rows, err := schema.Rows[Difference](ctx, e.DB, sql.Query("replay/differences"), table)
	c.Differences = append(c.Differences, rows...)
	return err
}

// Measure notes how far apart the numbers of two queries are. Each gives a key and a list of numbers.
func (c *Comparison) Measure(ctx context.Context, e *Engine, stored, replayed string) error {
	worst, err := schema.One[float64](ctx, e.DB, fmt.Sprintf(`
		SELECT max(abs(x - y)) FROM (SELECT unnest(a.numbers) AS x, unnest(b.numbers) AS y FROM (%s) AS a (key, numbers) JOIN (%s) AS b (key, numbers) USING (key))`, stored, replayed))
	c.WorstDeviation = max(c.WorstDeviation, worst)
	return err
}
