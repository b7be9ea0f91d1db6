package schema

import (
	"context"
	"database/sql/driver"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
)

// Rows runs a query and fills one T per row: a struct by column name (its JSON
// tag, or its field's name without underscores), anything else from the one column.
func Rows[T any](ctx context.Context, db *DB, query string, args ...any) ([]T, error) {
	all := []T{}
	err := Each(ctx, db, query, args, func(row T) error {
		all = append(all, row)
		return nil
	})
	return all, err
}

// PlannedOnce selects the rows of the query that is its argument. The engine plans any other statement
// twice, to prepare it and to run it, which counts for a large one. An ORDER BY goes after this.
const PlannedOnce = "FROM query(?)"

// One is Rows for a query with one row. With none it gives T's zero value.
func One[T any](ctx context.Context, db *DB, query string, args ...any) (row T, err error) {
	rows, err := Rows[T](ctx, db, query, args...)
	if len(rows) > 0 {
		row = rows[0]
	}
	return row, err
}

// Each is Rows without collecting them.
func Each[T any](ctx context.Context, db *DB, query string, args []any, visit func(T) error) error {
	rows, err := db.Conn.QueryContext(ctx, query, args...)
	if err != nil {
		return Explain(ctx, err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	decode, err := decoderOf[T](columns)
	if err != nil {
		return err
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row, err := decode(values)
		if err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return Explain(ctx, rows.Err())
}

// Row is the values of one new row, in the table's order.
type Row = []driver.Value

// Append adds rows to a table named as schema.table. Call it inside Transact.
func (db *DB) Append(table string, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	return db.AppendEach(table, func(add func(...driver.Value) error) error {
		for _, row := range rows {
			if err := add(row...); err != nil {
				return err
			}
		}
		return nil
	})
}

// AppendEach is Append for rows that are too many to hold.
func (db *DB) AppendEach(table string, fill func(add func(...driver.Value) error) error) error {
	catalog := catalogName
	schema, name, _ := strings.Cut(table, ".")
	switch schema {
	case "temp":
		catalog, schema = schema, "main"
	case "scratch":
		catalog, schema, _ = strings.Cut(strings.Split(db.searchPath, ",")[0], ".")
	}
	return db.Conn.Raw(func(conn any) error {
		appender, err := duckdb.NewAppender(conn.(driver.Conn), catalog, schema, name)
		if err != nil {
			return err
		}
		if err := fill(appender.AppendRow); err != nil {
			_ = appender.Close() // the first error is the one that explains
			return err
		}
		return appender.Close()
	})
}

// Null is NULL for the zero value, and the value otherwise.
func Null[T comparable](value T) driver.Value {
	var zero T
	if value == zero {
		return nil
	}
	if valuer, ok := any(value).(driver.Valuer); ok {
		converted, _ := valuer.Value() // only hashes come here, and they cannot fail
		return converted
	}
	return value
}

// Set runs a query for one column of text, and gives its values as a set.
func Set(ctx context.Context, db *DB, query string, args ...any) (map[string]bool, error) {
	set := map[string]bool{}
	err := Each(ctx, db, query, args, func(value string) error {
		set[value] = true
		return nil
	})
	return set, err
}
