package schema

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"almanac/sql"
)

//go:embed tables/*.sql
var tables embed.FS

func (db *DB) createTables(ctx context.Context) error {
	files, err := fs.Glob(tables, "tables/*.sql")
	if err != nil {
		return err
	}
	for _, file := range files {
		statements, _ := tables.ReadFile(file) // it was just listed
		if err := db.Exec(ctx, string(statements)); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return db.Exec(ctx, "INSERT INTO store.format VALUES (?, NULL, false)", FormatVersion)
}

// install brings the definitions and views up to this release. As a rule they are, and it changes nothing.
func (db *DB) install(ctx context.Context) error {
	installed, err := One[string](ctx, db, "SELECT catalog FROM store.format")
	if err != nil || installed == catalogHash() {
		return err
	}
	err = db.Transact(ctx, func() error {
		return cmp.Or(db.installCatalog(ctx), db.Log(ctx, "migration", "installed this release's definitions and views", nil))
	})
	if err != nil {
		return err
	}
	// Replaying schema changes from the log after a crash has gone wrong in the engine before.
	return db.Exec(ctx, "CHECKPOINT")
}

func catalogHash() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, sql.BuiltIn().Fingerprint(), sql.Views(), sql.Columns())))
}

func (db *DB) installCatalog(ctx context.Context) error {
	if err := db.storeDefinitions(ctx, sql.BuiltIn(), true); err != nil {
		return err
	}
	for _, view := range sql.Views() {
		if err := db.Exec(ctx, strings.Replace(view.Text, "\nCREATE ", "\nCREATE OR REPLACE ", 1)); err != nil {
			return fmt.Errorf("view %s: %w", view.Name, err)
		}
	}
	if err := db.comment(ctx); err != nil {
		return err
	}
	return db.Exec(ctx, "UPDATE store.format SET catalog = ?", catalogHash())
}

// comment copies each public view's header into the catalogue, where every client can read it.
func (db *DB) comment(ctx context.Context) error {
	views, err := db.Dictionary(ctx)
	if err != nil {
		return err
	}
	headers, shared := map[string]sql.Header{}, sql.Columns()
	for _, view := range sql.Views() {
		headers[view.Name] = sql.ParseHeader(view.Text)
	}
	var statements strings.Builder
	for _, view := range views {
		header, isOurs := headers[view.Name]
		if !isOurs {
			continue
		}
		fmt.Fprintf(&statements, "COMMENT ON VIEW %s IS %s;", view.Name, Literal(header.Summary))
		for _, column := range view.Columns {
			meaning := cmp.Or(header.Columns[column.Name], shared[column.Name])
			fmt.Fprintf(&statements, "COMMENT ON COLUMN %s.%s IS %s;", view.Name, Identifier(column.Name), Literal(meaning))
		}
	}
	return db.Exec(ctx, statements.String())
}
