// Package query runs an analyst's read-only SQL and streams the result in a format.
//
// The SQL is bound as a value and run through the engine's query() function,
// which takes one SELECT and nothing else, with all but harmless settings locked.
// The engine writes the rows into a pipe, so a result of any size needs little memory.
package query

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"almanac/internal/text"
	"almanac/schema"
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
	query   sql.NamedArg
	columns []column
}

type column struct{ Name, Type string }

// source reads the analyst's query. Were that a variable, the engine would bind it twice for each statement: to prepare it, and to run it.
const source = "query($almanac_query)"

// settings are those that a script may change. None names a file to write, or loads an extension.
var settings = []string{
	"TimeZone", "Calendar", "threads", "memory_limit", "max_temp_directory_size", "max_execution_time",
	"default_order", "default_null_order", "default_collation", "preserve_insertion_order", "preserve_identifier_case",
	"integer_division", "ieee_floating_point_ops", "scalar_subquery_error_on_multiple_rows", "order_by_non_integer_literal",
	"pivot_limit", "max_expression_depth", "binary_as_string", "file_search_path", "explain_output", "disabled_optimizers",
}

var (
	setWord      = regexp.MustCompile(`(?i)^SET\b`)
	explainWords = regexp.MustCompile(`(?i)^EXPLAIN(\s+ANALY[SZ]E)?\b`)
	openPivot    = regexp.MustCompile(`^\w+ Error: PIVOT statements without explicit IN`)

	errOnlyQueries = errors.New("query is read-only: it runs one SELECT (or FROM, WITH, PIVOT, DESCRIBE, SUMMARIZE, EXPLAIN), which only SET statements may precede")
)

// Run runs a script of one query, which SET statements may precede. It leaves the engine's settings locked.
func Run(ctx context.Context, db *schema.DB, script string, w io.Writer, o Options) error {
	statements, err := db.Statements(ctx, script)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		return errors.New("found no SQL, wanted a query such as \"FROM scoreboard\"")
	}
	if err := db.LockSettings(ctx, settings...); err != nil {
		return err
	}
	last := statements[len(statements)-1]
	for _, setting := range statements[:len(statements)-1] {
		if err := set(ctx, db, setting); err != nil {
			return err
		}
	}
	explain := explainWords.FindString(last)
	if err := db.RequireReading(ctx, last[len(explain):]); err != nil {
		return err
	}
	r, err := prepare(ctx, db, last[len(explain):])
	if err != nil {
		return suggest(ctx, db, err)
	}
	if explain != "" {
		return r.writePlan(ctx, explain, w)
	}
	return r.write(ctx, w, o)
}

func set(ctx context.Context, db *schema.DB, statement string) error {
	if !setWord.MatchString(statement) {
		return errOnlyQueries
	}
	if err := db.RequireReading(ctx, statement); err != nil {
		return err
	}
	err := db.ExecOne(ctx, statement)
	if err != nil && strings.Contains(err.Error(), "the configuration has been locked") {
		return fmt.Errorf("query is read-only: found %q, wanted SET VARIABLE, or a change to one of %s", statement, strings.Join(settings, ", "))
	}
	return err
}

func prepare(ctx context.Context, db *schema.DB, query string) (*result, error) {
	named := sql.Named("almanac_query", query)
	columns, err := schema.Rows[column](ctx, db, "SELECT column_name AS name, column_type AS type FROM (DESCRIBE FROM "+source+")", named)
	switch message := fmt.Sprint(err); {
	case openPivot.MatchString(message):
		// Such a PIVOT must read its data to know its columns, which query() will not do. It has parsed as one statement.
		if err := db.Exec(ctx, "CREATE TEMP TABLE pivoted AS "+query); err != nil {
			return nil, err
		}
		return prepare(ctx, db, "FROM temp.pivoted")
	case strings.Contains(message, "Expected a single SELECT statement"):
		return nil, errOnlyQueries
	}
	return &result{db: db, query: named, columns: columns}, err
}

func (r *result) writePlan(ctx context.Context, explain string, w io.Writer) error {
	type plan struct{ ExplainKey, ExplainValue string }
	return schema.Each(ctx, r.db, explain+" FROM "+source, []any{r.query}, func(p plan) error {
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
