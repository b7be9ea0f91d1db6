package schema

import (
	"context"
	"fmt"
	"strings"

	"almanac/sql"
)

// Definitions gives the stored definitions, after computing each fingerprint again from the text.
func (db *DB) Definitions(ctx context.Context) (sql.Catalog, error) {
	stored, err := Rows[sql.Definition](ctx, db, "SELECT name, role, text, fingerprint FROM store.definitions")
	if err != nil {
		return nil, err
	}
	catalog, err := sql.Link(stored)
	if err != nil {
		return nil, &DefinitionError{err.Error()}
	}
	for _, d := range catalog {
		if recorded, _ := sql.Catalog(stored).Find(d.Name); recorded.Fingerprint != d.Fingerprint {
			return nil, &DefinitionError{fmt.Sprintf("definition %s was altered: found fingerprint %s, wanted %s", d.Name, d.Fingerprint, recorded.Fingerprint)}
		}
	}
	return catalog, nil
}

// DefinitionSet gives the definitions that runs recorded under one fingerprint.
func (db *DB) DefinitionSet(ctx context.Context, fingerprint string) (sql.Catalog, error) {
	stored, err := db.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	recorded, err := Rows[sql.Definition](ctx, db, "SELECT name, fingerprint FROM store.definition_sets WHERE definition_set = ? ORDER BY name", fingerprint)
	if err != nil {
		return nil, err
	}
	for _, used := range recorded {
		switch d, found := stored.Find(used.Name); {
		case !found:
			return nil, &DefinitionError{fmt.Sprintf("definition %s is missing, and runs used it", used.Name)}
		case d.Fingerprint != used.Fingerprint:
			return nil, &DefinitionError{fmt.Sprintf("definition %s is not the one that runs used: found fingerprint %s, wanted %s", d.Name, d.Fingerprint, used.Fingerprint)}
		}
	}
	set := stored.WithNeeds(sql.Catalog(recorded).Names()...)
	if set.Fingerprint() != fingerprint {
		return nil, &DefinitionError{fmt.Sprintf("a run's set of definitions was altered: found fingerprint %s, wanted %s", set.Fingerprint(), fingerprint)}
	}
	return set, nil
}

// DefinitionError is a definition that is missing or is not what was recorded.
type DefinitionError struct{ message string }

func (e *DefinitionError) Error() string { return e.message }

// IsFinding marks it as a fault in the data.
func (e *DefinitionError) IsFinding() {}

// AddDefinition stores a user's definition, which the caller has checked. Call it inside Transact.
func (db *DB) AddDefinition(ctx context.Context, d sql.Definition) error {
	return db.storeDefinitions(ctx, sql.Catalog{d}, false)
}

func (db *DB) storeDefinitions(ctx context.Context, definitions sql.Catalog, builtIn bool) error {
	catalog, err := db.Definitions(ctx)
	if err != nil {
		return err
	}
	usersOwn, err := Set(ctx, db, "SELECT name FROM store.definitions WHERE NOT is_built_in")
	if err != nil {
		return err
	}
	var rows []Row
	for _, d := range definitions {
		if stored, held := catalog.Find(d.Name); held {
			// A user's predictor or schedule keeps its name, even if a later release has one of that name too.
			if stored.Fingerprint != d.Fingerprint && (!builtIn || !usersOwn[d.Name]) {
				return &DefinitionError{fmt.Sprintf("the warehouse holds another text of %s: found fingerprint %s, wanted %s", d.Name, stored.Fingerprint, d.Fingerprint)}
			}
			continue
		}
		catalog = append(catalog, d)
		rows = append(rows, Row{d.Name, string(d.Role), d.Text, d.Fingerprint, builtIn, db.Options.Clock()})
		if err := db.Exec(ctx, catalog.Statement(d, false)); err != nil {
			return fmt.Errorf("definition %s: %w", d.Name, err)
		}
	}
	if err := db.Append("store.definitions", rows); err != nil {
		return err
	}
	return db.Exec(ctx, "DELETE FROM store.kinds; INSERT INTO store.kinds "+KindsQuery(catalog.Current()))
}

// KindsQuery selects the schedules and facets that a set of definitions gives.
func KindsQuery(set sql.Catalog) string {
	var parts []string
	for _, d := range set.Of(sql.Kinds) {
		parts = append(parts, "SELECT kind::VARCHAR AS kind, facet::VARCHAR AS facet, period_days::INTEGER AS period_days, window_days::INTEGER AS window_days FROM "+d.Identifier()+"()")
	}
	return strings.Join(parts, " UNION ALL ")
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
