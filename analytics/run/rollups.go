package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/analytics/derive"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
	"almanac/sql"
)

func storedRollups() []string {
	r := sql.AllRollups()
	return slices.Concat(r.ByRun, r.Totals, r.Revised).Names()
}

// everything is the tables that a span's runs are stored from.
func everything() []string { return slices.Concat(frozen, []string{"commitments"}, storedRollups()) }

// makeRollups makes tables among which there are rollups, and keeps no others.
func makeRollups(ctx context.Context, e *derive.Engine, tables ...string) error {
	r := sql.AllRollups()
	if err := e.Use(ctx, sql.BuiltIn(), slices.Concat(r.ByRun, r.Totals, r.Revised, r.Working)); err != nil {
		return err
	}
	for _, stale := range r.Stale.Named(tables...) {
		tables = append(slices.Clip(tables), stale.Reads...)
	}
	return e.MakeOnly(ctx, tables...)
}

// inWarehouse and inScratch begin the names of the rollups' tables: those that are stored, and those that a replay fills.
const (
	inWarehouse = "almanac.rollup."
	inScratch   = "earlier_"
)

// storing is the statements that bring rollups' tables up to the span's end.
func storing(place string, tables []string) (statements string) {
	for _, table := range sql.AllRollups().Totals.Named(tables...) {
		statements += "DELETE FROM " + place + table.Name + ";"
	}
	for _, stale := range sql.AllRollups().Stale.Named(tables...) {
		statements += "DELETE FROM " + place + stale.Name + " WHERE " + stale.SQL + ";"
	}
	for _, table := range tables {
		statements += fmt.Sprintf("INSERT INTO %s%s BY NAME FROM %[2]s;", place, table)
	}
	return statements
}

// FillRollups derives the rollups, which must be empty, from the frozen rows.
func FillRollups(ctx context.Context, db *schema.DB, display progress.Display) error {
	runs, err := db.Runs(ctx)
	if err != nil {
		return err
	}
	return fill(ctx, db, &Pass{Runs: runs, Progress: display, Doing: "making rollups", isFrozen: true}, storedRollups())
}

// scoreRollups are those that scores and the site read. They need no definition of a run.
var scoreRollups = strings.Fields(`timelines waiting run_tallies control_tallies tallies levels level_totals kind_bins
	verdicts scoreboards subject_briers day_moments skill_moments`)

// FillScoreRollups is FillRollups for a warehouse that has its runs' frozen rows, but not their definitions.
func FillScoreRollups(ctx context.Context, db *schema.DB, runs []manifest.Run) error {
	pass := Frozen(runs)
	pass.lacksDefinitions = true
	return fill(ctx, db, pass, scoreRollups)
}

func fill(ctx context.Context, db *schema.DB, pass *Pass, tables []string) error {
	return pass.Each(ctx, db, func(e *derive.Engine, _ []manifest.Run) error {
		if err := makeRollups(ctx, e, tables...); err != nil {
			return err
		}
		return e.Transact(ctx, func() error { return e.Exec(ctx, storing(inWarehouse, tables)) })
	})
}
