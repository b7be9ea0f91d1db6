package schema

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"almanac/sql"
)

//go:embed tables/*.sql
var tables embed.FS

func (db *DB) createTables(ctx context.Context) error {
	if err := db.execFolder(ctx, tables, "tables"); err != nil {
		return err
	}
	return db.Exec(ctx, "INSERT INTO store.format VALUES (?, NULL, false)", FormatVersion)
}

// execFolder runs a folder's files in the order of their names.
func (db *DB) execFolder(ctx context.Context, files embed.FS, folder string) error {
	names, _ := fs.Glob(files, folder+"/*.sql") // the pattern is valid
	for _, name := range names {
		statements, _ := files.ReadFile(name) // it was just listed
		if err := db.Exec(ctx, string(statements)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// InstallViews stores this release's definitions and makes its views. The rollups are left empty.
func (db *DB) InstallViews(ctx context.Context) error {
	return db.Transact(ctx, func() error {
		if err := db.StoreDefinitions(ctx, sql.BuiltIn(), true); err != nil {
			return err
		}
		statements := sql.RollupTables()
		for _, view := range sql.Views() {
			statements += strings.Replace(view.SQL, "\nCREATE ", "\nCREATE OR REPLACE ", 1)
		}
		return db.Exec(ctx, statements+"UPDATE store.format SET catalog = "+Literal(sql.Digest()))
	})
}

// installCatalog makes all that a release brings besides tables, in a file that nobody else can see.
func (db *DB) installCatalog(ctx context.Context) error {
	if err := db.InstallViews(ctx); err != nil {
		return err
	}
	views, err := db.Dictionary(ctx)
	if err != nil {
		return err
	}
	// The engine copies a view for each comment, which is slow.
	var commenting errgroup.Group
	for some := range slices.Chunk(views, 1+len(views)/db.Options.Cores()) {
		commenting.Go(func() error {
			return db.Apart(ctx, func(db *DB) error { return db.Exec(ctx, "BEGIN;"+comments(some)+"COMMIT") })
		})
	}
	return commenting.Wait()
}

// comments copy each public view's header into the catalogue, where every client can read it.
func comments(views []View) (statements string) {
	shared := sql.Columns()
	for _, view := range views {
		file, isOurs := sql.Views().Find(view.Name)
		if !isOurs {
			continue
		}
		header := sql.ParseHeader(file.Text)
		statements += fmt.Sprintf("COMMENT ON VIEW %s IS %s;", view.Name, Literal(header.Summary))
		for _, column := range view.Columns {
			meaning := cmp.Or(header.Columns[column.Name], shared[column.Name])
			statements += fmt.Sprintf("COMMENT ON COLUMN %s.%s IS %s;", view.Name, Identifier(column.Name), Literal(meaning))
		}
	}
	return statements
}
