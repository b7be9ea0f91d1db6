package query

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"almanac/internal/arrowfile"
	"almanac/schema"
)

// unportable matches the types that pandas, polars or datasets would misread or refuse, as the engine writes them in Parquet.
var unportable = regexp.MustCompile(`INTERVAL|UUID|JSON|MAP\(|HUGEINT|UNION\(|VARIANT|BIT|BIGNUM|TIME WITH`)

const parquetOptions = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 32768"

// portableQuery selects the rows in types that they all read, and says which integers are durations.
func (r *result) portableQuery(ctx context.Context) (query string, durations []arrowfile.Path, err error) {
	cells := make([]string, len(r.columns))
	for i, c := range r.columns {
		cell := fmt.Sprintf("#%d", i+1)
		if unportable.MatchString(c.Type) {
			info, err := r.typeOf(ctx, cell)
			if err != nil {
				return "", nil, fmt.Errorf("column %s: %w; cast it to VARCHAR", c.Name, err)
			}
			cell = portable(cell, info, arrowfile.Path{i}, &durations)
		}
		cells[i] = cell + " AS " + schema.Identifier(c.Name)
	}
	return "SELECT " + strings.Join(cells, ", ") + " FROM " + source, durations, nil
}

func (r *result) writeParquet(ctx context.Context, w io.Writer) error {
	query, durations, err := r.portableQuery(ctx)
	if err != nil {
		return err
	}
	options := parquetOptions
	if len(durations) > 0 {
		// Parquet has no type for a duration. Its readers look for one in the Arrow schema, which the engine does not write.
		var empty bytes.Buffer
		if err := r.copyTo(ctx, &empty, query+" LIMIT 0", options); err != nil {
			return err
		}
		stated, err := arrowfile.SchemaWithDurations(bytes.NewReader(empty.Bytes()), durations)
		if err != nil {
			return err
		}
		options += ", KV_METADATA {'ARROW:schema': " + schema.Literal(stated) + "}"
	}
	return r.copyTo(ctx, w, query, options)
}

// typeOf asks a prepared statement, which knows its types only if the query comes from a variable.
func (r *result) typeOf(ctx context.Context, cell string) (info duckdb.TypeInfo, err error) {
	if err := r.db.Exec(ctx, "SET VARIABLE almanac_query = $almanac_query", r.query); err != nil {
		return nil, err
	}
	err = r.db.Conn.Raw(func(conn any) error {
		prepared, err := conn.(*duckdb.Conn).PrepareContext(ctx, "SELECT "+cell+" FROM query(getvariable('almanac_query'))")
		if err != nil {
			return err
		}
		info, err = prepared.(*duckdb.Stmt).ColumnTypeInfo(0)
		return errors.Join(err, prepared.Close())
	})
	return info, err
}

// portable is an expression for a value in types that all of them read. It notes where it has put microseconds for an interval.
func portable(value string, info duckdb.TypeInfo, at arrowfile.Path, durations *[]arrowfile.Path) string {
	item := fmt.Sprint("item_", len(at))
	each := func(list, expression string) string {
		return fmt.Sprintf("list_transform(%s, lambda %s: %s)", list, item, expression)
	}
	switch details := info.Details().(type) {
	case *duckdb.ListDetails:
		return each(value, portable(item, details.Child, at.Then(0), durations))
	case *duckdb.ArrayDetails:
		return each(value, portable(item, details.Child, at.Then(0), durations))
	case *duckdb.MapDetails:
		return each("map_entries("+value+")", fmt.Sprintf("{'key': %s, 'value': %s}",
			portable("struct_extract("+item+", 'key')", details.Key, at.Then(0).Then(0), durations),
			portable("struct_extract("+item+", 'value')", details.Value, at.Then(0).Then(1), durations)))
	case *duckdb.StructDetails:
		members := make([]string, len(details.Entries))
		for i, entry := range details.Entries {
			member := portable(fmt.Sprintf("struct_extract_at(%s, %d)", value, i+1), entry.Info(), at.Then(i), durations)
			members[i] = schema.Literal(cmp.Or(entry.Name(), fmt.Sprint("element", i+1))) + ": " + member
		}
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN {%s} END", value, strings.Join(members, ", "))
	}
	switch info.InternalType() {
	case duckdb.TYPE_INTERVAL:
		*durations = append(*durations, at)
		return "epoch_us(" + value + ")"
	case duckdb.TYPE_HUGEINT, duckdb.TYPE_UHUGEINT: // sums of integers, which the engine would write as doubles
		return value + "::DECIMAL(38, 0)"
	case duckdb.TYPE_VARCHAR, duckdb.TYPE_UUID, duckdb.TYPE_UNION, duckdb.TYPE_VARIANT, duckdb.TYPE_BIT, duckdb.TYPE_BIGNUM, duckdb.TYPE_TIME_TZ:
		return value + "::VARCHAR"
	}
	return value
}
