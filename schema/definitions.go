package schema

import (
	"context"
	"fmt"
	"slices"
	"time"

	"almanac/internal/manifest"
	"almanac/sql"
)

// DefinitionError is a definition that is missing or is not what was recorded.
type DefinitionError struct{ error }

// IsFinding marks it as a fault in the data.
func (DefinitionError) IsFinding() {}

// Definitions gives the stored definitions, after computing each fingerprint again from the text.
func (db *DB) Definitions(ctx context.Context) (sql.Catalog, error) {
	stored, err := Rows[sql.Definition](ctx, db, "SELECT name, role, text, fingerprint FROM store.definitions")
	if err != nil {
		return nil, err
	}
	catalog, err := sql.Link(stored)
	if err != nil {
		return nil, DefinitionError{err}
	}
	for _, d := range catalog {
		if recorded, _ := sql.Catalog(stored).Find(d.Name); recorded.Fingerprint != d.Fingerprint {
			return nil, DefinitionError{fmt.Errorf("definition %s was altered: found fingerprint %s, wanted %s", d.Name, d.Fingerprint, recorded.Fingerprint)}
		}
	}
	return catalog, nil
}

// DefinitionSet is the definitions that a run or a trust cycle used.
type DefinitionSet struct {
	// Recorded is what it recorded, and Bound what derives it again. They differ only if it was made in format 1.
	Recorded, Bound sql.Catalog
}

// DefinitionSet gives the definitions that runs recorded under one fingerprint.
func (db *DB) DefinitionSet(ctx context.Context, fingerprint string) (DefinitionSet, error) {
	names, err := Rows[string](ctx, db, "SELECT name FROM store.definition_sets WHERE definition_set = ?", fingerprint)
	if err != nil {
		return DefinitionSet{}, err
	}
	return db.Bind(ctx, manifest.DefinitionSet{Fingerprint: fingerprint, Names: names})
}

// Bind finds the named definitions, and requires that together they have the fingerprint.
func (db *DB) Bind(ctx context.Context, recorded manifest.DefinitionSet) (DefinitionSet, error) {
	stored, err := db.Definitions(ctx)
	if err != nil {
		return DefinitionSet{}, err
	}
	originals, err := db.OriginalDefinitions(ctx)
	if err != nil {
		return DefinitionSet{}, err
	}
	set := DefinitionSet{Recorded: originals.WithNeeds(recorded.Names...)}
	if len(set.Recorded) > 0 && set.Recorded.Fingerprint() == recorded.Fingerprint {
		set.Bound, err = stored.Rebound(set.Recorded)
	} else {
		set.Bound, err = stored.Bind(recorded.Names)
		set.Recorded = set.Bound
	}
	if found := set.Recorded.Fingerprint(); err == nil && found != recorded.Fingerprint {
		err = fmt.Errorf("found fingerprint %s, wanted %s", found, recorded.Fingerprint)
	}
	if err != nil {
		return set, DefinitionError{fmt.Errorf("a recorded set of definitions does not hold: %w", err)}
	}
	return set, nil
}

// RecordDefinitionSet notes which definitions make up a set, unless that is known.
func (db *DB) RecordDefinitionSet(ctx context.Context, set sql.Catalog) error {
	fingerprint := set.Fingerprint()
	known, err := One[bool](ctx, db, "SELECT count(*) > 0 FROM store.definition_sets WHERE definition_set = ?", fingerprint)
	if err != nil || known {
		return err
	}
	rows := make([]Row, len(set))
	for i, d := range set {
		rows[i] = Row{fingerprint, d.Name, d.Fingerprint}
	}
	return db.Transact(ctx, func() error { return db.Append("store.definition_sets", rows) })
}

type storedDefinition struct {
	sql.Definition
	IsBuiltIn bool
	AddedAt   time.Time
}

// StoreDefinitions adds definitions that the caller has checked. One that is held
// already takes the new comments, and must have the same logic. Call it inside Transact.
func (db *DB) StoreDefinitions(ctx context.Context, definitions sql.Catalog, areBuiltIn bool) error {
	all, err := Rows[storedDefinition](ctx, db, "FROM store.definitions")
	if err != nil {
		return err
	}
	for _, d := range definitions {
		switch i := slices.IndexFunc(all, func(held storedDefinition) bool { return held.Name == d.Name }); {
		case i < 0:
			all = append(all, storedDefinition{d, areBuiltIn, db.Options.Clock()})
		case !all[i].IsBuiltIn: // a user's definition keeps its name, even if a later release has one of that name too
		case sql.Logic(all[i].Text) != sql.Logic(d.Text):
			return DefinitionError{fmt.Errorf("the warehouse holds another text of %s than this release", d.Name)}
		default:
			all[i].Text = d.Text
		}
	}
	catalog := make(sql.Catalog, len(all))
	for i, d := range all {
		catalog[i] = d.Definition
	}
	if catalog, err = sql.Link(catalog); err != nil {
		return DefinitionError{err}
	}
	rows := make([]Row, len(all))
	for i, d := range all {
		linked, _ := catalog.Find(d.Name)
		rows[i] = Row{d.Name, string(d.Role), d.Text, linked.Fingerprint, d.IsBuiltIn, d.AddedAt}
	}
	if err := db.Define(ctx, catalog.WithNeeds(definitions.Names()...), false); err != nil {
		return err
	}
	if err := db.Exec(ctx, "DELETE FROM store.definitions; DELETE FROM store.kinds; INSERT INTO store.kinds "+KindsQuery(catalog.Current())); err != nil {
		return err
	}
	return db.Append("store.definitions", rows)
}

// Define makes a macro of each definition from its verified text, but for rules and the predictors that count.
func (db *DB) Define(ctx context.Context, definitions sql.Catalog, temporary bool) error {
	for _, d := range definitions {
		if d.Role == sql.Rule || d.IsCounting() {
			continue
		}
		if err := db.Exec(ctx, d.Statement(temporary)); err != nil {
			return fmt.Errorf("definition %s: %w", d.Name, err)
		}
	}
	return nil
}

// KindsQuery selects the schedules and facets that a set of definitions gives.
func KindsQuery(set sql.Catalog) string {
	lists := "SELECT NULL AS meet_days WHERE false" // a list may leave that column out
	for _, d := range set.Of(sql.Kinds) {
		lists += " UNION ALL BY NAME FROM " + d.Identifier() + "()"
	}
	return "SELECT kind::VARCHAR AS kind, facet::VARCHAR AS facet, period_days::DOUBLE AS period_days, window_days::DOUBLE AS window_days, meet_days::DOUBLE AS meet_days FROM (" + lists + ")"
}
