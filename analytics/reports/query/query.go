// Package query runs an analyst's read-only SQL and streams the result in a format.
//
// The SQL is bound as a value and run through the engine's query() function,
// which takes one SELECT and nothing else. The engine writes the rows into a
// pipe, so a result of any size needs little memory.
package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"almanac/internal/text"
	"almanac/schema"
	"almanac/sql"
)

// Formats lists the formats that Options.Format may name.
var Formats = []string{"table", "csv", "json", "jsonl", "markdown", "parquet", "arrow"}

// Options say how to write a result.
type Options struct {
	Format string
	// Raw leaves CSV text as it is, even where a spreadsheet would run it as a formula.
	Raw bool
	// Width and MaxRows bound a table, unless they are 0.
	Width, MaxRows int
}

// result is the rows of the analyst's query, as yet unread.
type result struct {
	db      *schema.DB
	columns []column
}

type column struct{ Name, Type string }

const source = "query(getvariable('almanac_query'))"

// Run runs a script of one query, which SET statements may precede.
func Run(ctx context.Context, db *schema.DB, script string, w io.Writer, o Options) error {
	statements := sql.Statements(script)
	if len(statements) == 0 {
		return errors.New("found no SQL, wanted a query such as \"FROM scoreboard\"")
	}
	query := statements[len(statements)-1]
	for _, setting := range statements[:len(statements)-1] {
		if firstWord(setting) != "set" {
			return errOnlyQueries
		}
		if err := execOne(ctx, db, setting); err != nil {
			return err
		}
	}
	if firstWord(query) == "explain" {
		return explain(ctx, db, query, w)
	}
	r, err := prepare(ctx, db, query)
	if err != nil {
		return suggest(ctx, db, err)
	}
	return r.write(ctx, w, o)
}

var errOnlyQueries = errors.New("query is read-only: it runs one SELECT (or FROM, WITH, PIVOT, DESCRIBE, SUMMARIZE, EXPLAIN), which only SET statements may precede")

func firstWord(statement string) string { return append(sql.Keywords(statement), "")[0] }

// execOne relies on the driver, which refuses to prepare more than one statement.
func execOne(ctx context.Context, db *schema.DB, statement string) error {
	prepared, err := db.Conn.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	_, err = prepared.ExecContext(ctx)
	return errors.Join(err, prepared.Close())
}

func prepare(ctx context.Context, db *schema.DB, query string) (*result, error) {
	if err := db.Exec(ctx, "SET VARIABLE almanac_query = ?", query); err != nil {
		return nil, err
	}
	columns, err := schema.Rows[column](ctx, db, "SELECT column_name AS name, column_type AS type FROM (DESCRIBE FROM "+source+")")
	switch message := fmt.Sprint(err); {
	case strings.Contains(message, "PIVOT statements without explicit IN"):
		// Such a PIVOT must read its data to know its columns, which query() will not do.
		if err := db.Exec(ctx, "CREATE TEMP TABLE pivoted AS "+query); err != nil {
			return nil, err
		}
		return prepare(ctx, db, "FROM temp.pivoted")
	case strings.Contains(message, "Expected a single SELECT statement"):
		return nil, errOnlyQueries
	}
	return &result{db: db, columns: columns}, err
}

func explain(ctx context.Context, db *schema.DB, statement string, w io.Writer) error {
	// EXPLAIN ANALYZE runs what follows it, so that must be a query too.
	explained := slices.DeleteFunc(sql.Keywords(statement), func(word string) bool { return word == "explain" || word == "analyze" })
	if len(explained) == 0 || !slices.Contains([]string{"select", "from", "with"}, explained[0]) {
		return errOnlyQueries
	}
	type plan struct{ ExplainKey, ExplainValue string }
	return schema.Each(ctx, db, statement, nil, func(p plan) error {
		_, err := io.WriteString(w, text.CleanLines(p.ExplainValue))
		return err
	})
}

// project selects an expression of each column, under the column's name.
func (r *result) project(expression func(reference string, c column) string) string {
	list := make([]string, len(r.columns))
	for i, c := range r.columns {
		list[i] = expression(fmt.Sprintf("#%d", i+1), c) + " AS " + schema.Identifier(c.Name)
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + source
}
