package run

import (
	"context"
	"fmt"
	"slices"

	"almanac/analytics/derive"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
	"almanac/sql"
)

func storedRollups() []string {
	return slices.Concat(sql.AllRollups().ByRun, sql.AllRollups().Totals).Names()
}

// everything is the tables that a span's runs are stored from.
func everything() []string { return slices.Concat(frozen, []string{"commitments"}, storedRollups()) }

// makeRollups makes tables among which there are rollups.
func makeRollups(ctx context.Context, e *derive.Engine, tables ...string) error {
	r := sql.AllRollups()
	if err := e.Use(ctx, sql.BuiltIn(), slices.Concat(r.ByRun, r.Totals, r.Working)); err != nil {
		return err
	}
	return e.Make(ctx, tables...)
}

// storingRollups is the statements that store the span's rollups.
func storingRollups() (statements string) {
	for _, table := range sql.AllRollups().Totals.Names() {
		statements += "DELETE FROM almanac.rollup." + table + ";"
	}
	for _, table := range storedRollups() {
		statements += fmt.Sprintf("INSERT INTO almanac.rollup.%[1]s BY NAME FROM %[1]s;", table)
	}
	return statements
}

// FillRollups derives the rollups, which must be empty, from the frozen rows.
func FillRollups(ctx context.Context, db *schema.DB, display progress.Display) error {
	runs, err := db.Runs(ctx)
	if err != nil {
		return err
	}
	pass := &Pass{Runs: runs, Progress: display, Doing: "making rollups", isFrozen: true}
	return pass.Each(ctx, db, func(e *derive.Engine, _ []manifest.Run) error {
		if err := makeRollups(ctx, e, storedRollups()...); err != nil {
			return err
		}
		return e.Transact(ctx, func() error { return e.Exec(ctx, storingRollups()) })
	})
}
