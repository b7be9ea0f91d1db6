// Package derive makes tables from rules, in memory, and compares them with what
// was stored. Runs, replays, rollups, audits and trust cycles all go through it,
// and differ only in what they give it and what they do with the result.
package derive

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"almanac/schema"
	"almanac/sql"
)

// Engine is a scratch catalogue, and the steps that can fill it.
type Engine struct {
	// DB sees the scratch catalogue alone. The warehouse is there only under its full name, almanac.
	*schema.DB
	steps map[string]Step
	// made lists the tables that steps have made, each after those that it read.
	made []string
	// macros maps each macro here to its fingerprint.
	macros map[string]string
	// idle has the connections on which no step is being made.
	idle chan *schema.DB
}

// Step makes the table of its name, once those that it reads are there. What no step makes, the caller gives.
type Step struct {
	Reads []string
	Make  func(context.Context, *schema.DB) error
}

// With gives work an engine whose catalogue the statements have set up.
func With(ctx context.Context, warehouse *schema.DB, given string, work func(*Engine) error) (err error) {
	db, err := warehouse.WithScratch(ctx, true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.Exec(ctx, given); err != nil {
		return err
	}
	e := &Engine{DB: db, steps: map[string]Step{}, macros: map[string]string{}, idle: make(chan *schema.DB, min(stepsAtOnce, 2*db.Options.Cores()-1))}
	for range cap(e.idle) {
		worker, connecting := db.Connect(ctx)
		if connecting != nil {
			return connecting
		}
		defer func() { err = errors.Join(err, worker.Close()) }()
		e.idle <- worker
	}
	return work(e)
}

// Give replaces the rows of a table that no step makes.
func (e *Engine) Give(ctx context.Context, table string, rows []schema.Row) error {
	if err := e.Exec(ctx, "DELETE FROM "+table); err != nil {
		return err
	}
	return e.Append("scratch."+table, rows)
}

// Add adds a step, in place of any other of that name.
func (e *Engine) Add(name string, step Step) { e.steps[name] = step }

// Reads lists the tables that a step reads.
func (e *Engine) Reads(name string) []string { return e.steps[name].Reads }

// AddQuery adds the step that stores a query's rows. It reads the tables that follow FROM or JOIN.
func (e *Engine) AddQuery(name, query string) {
	create := func(ctx context.Context, db *schema.DB) error { return db.Exec(ctx, "CREATE TABLE "+name+" AS "+query) }
	e.Add(name, Step{sql.TablesRead(query), create})
}

// Use adds a step for each query. The macros that they call are made
// from the catalog's verified text, whatever the warehouse holds under those names.
func (e *Engine) Use(ctx context.Context, catalog, queries sql.Catalog) error {
	var needs []string
	for _, d := range queries {
		needs = append(needs, d.Needs...)
		if d.Role == sql.Rule || d.Role == "" {
			e.AddQuery(d.Family(), d.SQL)
		} else {
			needs = append(needs, d.Name)
		}
	}
	missing := slices.DeleteFunc(catalog.WithNeeds(needs...), func(d sql.Definition) bool { return e.macros[d.Name] == d.Fingerprint })
	for _, d := range missing {
		e.macros[d.Name] = d.Fingerprint
	}
	return e.Define(ctx, missing, false)
}

// Advance drops the tables that were made. The kept stay, and each carried one becomes the earlier_ table of its name.
func (e *Engine) Advance(ctx context.Context, carried []string, kept ...string) error {
	statements, made := "SELECT 1;", e.made
	e.made = nil
	for _, table := range made {
		switch {
		case slices.Contains(kept, table):
			e.made = append(e.made, table)
		case slices.Contains(carried, table):
			statements += fmt.Sprintf("DROP TABLE earlier_%[1]s; ALTER TABLE %[1]s RENAME TO earlier_%[1]s;", table)
		default:
			statements += "DROP TABLE " + table + ";"
		}
	}
	return e.Exec(ctx, statements)
}
