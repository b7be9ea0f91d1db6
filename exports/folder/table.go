package folder

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
)

// Table is a table of the warehouse that is copied as it is.
type Table struct {
	// Name is schema.table.
	Name    string
	Columns []schema.Column
}

// DescribeTable looks up a table's columns.
func DescribeTable(ctx context.Context, db *schema.DB, name string) (Table, error) {
	columns, err := schema.Rows[schema.Column](ctx, db, "SELECT column_name AS name, column_type AS type FROM (DESCRIBE "+schema.TableName(name)+")")
	return Table{name, columns}, err
}

// From is the table with its columns named c0, c1 and so on, so that none can hide rowid or take the place of an alias.
func (t Table) From() string {
	return fmt.Sprintf(" FROM %s AS copied (%s)", schema.TableName(t.Name), t.places())
}

func (t Table) places() string {
	names := make([]string, len(t.Columns))
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	return strings.Join(names, ", ")
}

// inexact matches quoted text, and then each type that does not come back from Parquet as it went in.
var inexact = regexp.MustCompile(`"[^"]*"|'[^']*'|\b(?:U?HUGEINT|BIGNUM|BIT|INTERVAL|TIME WITH TIME ZONE)([,)\[]|$)`)

// storedType is a type with text in the place of each inexact one, however deep that lies.
func storedType(original string) string {
	return inexact.ReplaceAllStringFunc(original, func(match string) string {
		if match[0] == '"' || match[0] == '\'' {
			return match
		}
		return inexact.ReplaceAllString(match, "VARCHAR$1")
	})
}

// CopyRows writes, in their order, the rows of From that meet a condition, unless the file has just those already.
func (w *Writer) CopyRows(ctx context.Context, db *schema.DB, t Table, condition string, file manifest.File) error {
	rows := t.From() + " WHERE " + condition
	// The engine's own hash takes some unequal values for equal, and changes between its releases.
	digest, err := schema.One[string](ctx, db, "SELECT md5(string_agg(md5(struct_pack("+t.places()+")::VARCHAR), '' ORDER BY rowid))"+rows)
	if err != nil || digest == "" && !strings.HasPrefix(t.Name, "imports.") {
		return err
	}
	file.Table, file.Inputs = t.Name, wire.Sum(fmt.Append(nil, t.Columns, digest)).String()[:32]
	if old, _ := w.Previous.Find(file.Path); old.Inputs == file.Inputs {
		if old.Layout = file.Layout; w.Keep(old) {
			return nil
		}
	}
	selected := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		file.Types = append(file.Types, c.Type)
		selected[i] = fmt.Sprintf("c%d::%s AS %s", i, storedType(c.Type), schema.Identifier(c.Name))
	}
	return w.writeCopy(ctx, db, file, "SELECT "+strings.Join(selected, ", ")+rows)
}

// PlanProbes copies the probes of the batches that are shown.
func (w *Writer) PlanProbes() {
	w.Plan(false, func(ctx context.Context, db *schema.DB) error {
		probes, err := DescribeTable(ctx, db, "store.probes")
		if err != nil {
			return err
		}
		const isShown = "rowid IN (SELECT rowid FROM store.probes WHERE batch_root IN (FROM store.shown))"
		return w.CopyRows(ctx, db, probes, isShown, manifest.File{Path: "archive/tables/store.probes.parquet"})
	})
}
