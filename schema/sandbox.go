package schema

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Sandbox cuts the engine off from all files and settings, before it runs a stranger's query.
// A path that stays allowed can be written as well as read, so the query must also pass OneQuery.
func (db *DB) Sandbox(ctx context.Context) error {
	if err := db.Exec(ctx, "SET GLOBAL enable_external_access = false"); err != nil {
		return err
	}
	return db.LockSettings(ctx)
}

// LockSettings has the engine refuse, from now on, a change to any setting but the given ones.
func (db *DB) LockSettings(ctx context.Context, except ...string) error {
	return db.Exec(ctx, "SET GLOBAL allowed_configs = "+literalList(except)+"; SET GLOBAL lock_configuration = true")
}

// Statements cuts a user's script where the engine's tokenizer does, and drops the comments before each statement.
func (db *DB) Statements(ctx context.Context, script string) (statements []string, err error) {
	tokens, err := Rows[struct {
		Start int
		IsEnd bool
	}](ctx, db, "SELECT start, token_type = 'TERMINATOR' AS is_end FROM sql_tokenize(?) WHERE token_type <> 'COMMENT' ORDER BY start", script)
	start := -1
	for _, token := range tokens {
		if token.IsEnd && start >= 0 {
			statements, start = append(statements, script[start:token.Start]), -1
		} else if !token.IsEnd && start < 0 {
			start = token.Start
		}
	}
	if start >= 0 {
		statements = append(statements, script[start:])
	}
	return statements, err
}

// OneQuery requires that a user's text is, by the engine's parser, exactly one SELECT that only reads. It gives the parse.
func (db *DB) OneQuery(ctx context.Context, text string) (gjson.Result, error) {
	tree, err := db.parse(ctx, text)
	switch {
	case err != nil:
		return tree, err
	case tree.Get("error_type").Str == "parser":
		return tree, errors.New(tree.Get("error_message").Str)
	case tree.Get("statements.#").Int() != 1:
		return tree, errors.New("wanted exactly one SELECT statement")
	}
	return tree.Get("statements.0.node"), refuseAction(actionInTree, tree.Raw)
}

// RequireReading refuses a statement that could act from inside a query. The engine shows
// its parse of a plain SELECT only, so any other is judged by its text, strings and comments included.
func (db *DB) RequireReading(ctx context.Context, statement string) error {
	tree, err := db.parse(ctx, statement)
	if err != nil {
		return err
	}
	if tree.Get("error").Bool() {
		return refuseAction(actionInText, statement)
	}
	return refuseAction(actionInTree, tree.Raw)
}

// ExecOne is Exec for text that must not hold a second statement. Only the driver's plain Prepare refuses one.
func (db *DB) ExecOne(ctx context.Context, statement string) error {
	return db.Conn.Raw(func(conn any) error {
		prepared, err := conn.(driver.Conn).Prepare(statement)
		if err != nil {
			return err
		}
		_, err = prepared.(driver.StmtExecContext).ExecContext(ctx, nil)
		return errors.Join(Explain(ctx, err), prepared.Close())
	})
}

func (db *DB) parse(ctx context.Context, statement string) (gjson.Result, error) {
	if strings.ContainsRune(statement, 0) { // the engine's calls disagree on whether the text ends there
		return gjson.Result{}, errors.New("found a NUL byte, wanted SQL")
	}
	tree, err := One[string](ctx, db, "SELECT json_serialize_sql(?::VARCHAR, skip_empty := true, skip_null := true)::VARCHAR", statement)
	return gjson.Parse(tree), err
}

// acting matches the engine's table functions that change something, or that run SQL which we have not seen.
const acting = `query|json_execute_serialized_sql|[a-z]+_external_resource(?:_type)?|duckdb_external_resources|[a-z]+_grammar_extension|` +
	`(?:en|dis)able_(?:logging|profiling)|truncate_duckdb_logs|(?:force_)?checkpoint|dbgen|dsdgen|arrow_scan(?:_dumb)?`

// A SELECT can also hold a COPY, as a common table expression.
var (
	actionInTree = regexp.MustCompile(`(?i)"function_name":"(` + acting + `)"|"type":"(COPY)_QUERY_NODE"`)
	actionInText = regexp.MustCompile(`(?is)\b(` + acting + `)\W*?(?:\(|/\*|--)|\b(COPY)\b.*TO\b`)
)

func refuseAction(pattern *regexp.Regexp, text string) error {
	if found := pattern.FindStringSubmatch(text); found != nil {
		return fmt.Errorf("found %s, which can write or run other SQL; wanted a read-only query", found[1]+found[2])
	}
	return nil
}
