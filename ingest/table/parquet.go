package table

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/tidwall/gjson"

	"almanac/internal/arrowfile"
	"almanac/schema"
)

func (t *Table) stageArrow(ctx context.Context, source io.Reader) (string, error) {
	path, err := t.save(source)
	if err != nil {
		return "", err
	}
	stated, err := arrowfile.ToParquet(ctx, path, path+".parquet")
	if err != nil {
		return "", err
	}
	return t.readParquet(ctx, path+".parquet", stated)
}

func (t *Table) stageParquet(ctx context.Context, source io.Reader) (string, error) {
	path, err := t.save(source)
	if err != nil {
		return "", err
	}
	encoded, err := schema.One[string](ctx, t.db, "SELECT decode(value) FROM parquet_kv_metadata("+pathLiteral(path)+") WHERE key = 'ARROW:schema'::BLOB")
	if err != nil {
		return "", err
	}
	stated, err := arrowfile.DecodeSchema(encoded)
	if err != nil {
		return "", err
	}
	return t.readParquet(ctx, path, stated)
}

// readParquet reads what the engine does, and what only the file's Arrow schema states. That may be empty.
func (t *Table) readParquet(ctx context.Context, path string, stated *arrow.Schema) (string, error) {
	reader := "read_parquet(" + pathLiteral(path) + ", hive_partitioning = false)"
	described, err := schema.Rows[struct{ ColumnName, ColumnType string }](ctx, t.db, "SELECT column_name, column_type FROM (DESCRIBE FROM "+reader+")")
	if err != nil {
		return "", err
	}
	if err := checkWidth(len(described)); err != nil {
		return "", err
	}
	card, _ := stated.Metadata().GetValue("huggingface")
	features := gjson.Get(card, "info.features").Map()
	var cells, texts []string
	for i, column := range described {
		cell := schema.Identifier(column.ColumnName)
		if stated.NumFields() == len(described) {
			cell = meaning(cell, stated.Field(i).Type, features[stated.Field(i).Name])
		}
		switch column.ColumnType {
		case "JSON": // values of mixed types, which are read as their text
			cell += " ->> '$'"
		case `"NULL"`: // a type that older clients cannot hold
			cell += "::VARCHAR"
		}
		added := t.addColumn(column.ColumnName, Column{statedType: column.ColumnType})
		cells, texts = append(cells, cell+" AS "+added.SQL), append(texts, "nullif("+added.SQL+"::VARCHAR, '')")
	}
	return fmt.Sprintf("(FROM (SELECT row_number() OVER () AS row_number, %s FROM %s) WHERE coalesce(%s) IS NOT NULL)", strings.Join(cells, ", "), reader, strings.Join(texts, ", ")), nil
}

// meaning is an expression for a value with its durations as intervals, and its Hugging Face class labels by name.
// Parquet holds both as bare integers. The feature is the dataset's description of the value, if it has one.
func meaning(value string, stated arrow.DataType, feature gjson.Result) string {
	switch stated := stated.(type) {
	case *arrow.DurationType:
		return fmt.Sprintf("to_microseconds((%s::HUGEINT * %d // 1000)::BIGINT)", value, stated.Unit.Multiplier())
	case *arrow.MapType:
		if entries := meaning("map_entries("+value+")", arrow.ListOf(arrow.StructOf(arrow.Field{Name: "key", Type: stated.KeyType()}, arrow.Field{Name: "value", Type: stated.ItemType()})), feature); !strings.HasPrefix(entries, "map_entries") {
			return "map_from_entries(" + entries + ")"
		}
	case arrow.ListLikeType:
		inner := feature.Get("feature")
		if feature.IsArray() {
			inner = feature.Get("0")
		}
		if item := meaning("item", stated.Elem(), inner); item != "item" {
			return fmt.Sprintf("list_transform(%s, lambda item: %s)", value, item)
		}
	case *arrow.StructType:
		var changed []string
		for _, field := range stated.Fields() {
			plain := fmt.Sprintf("struct_extract(%s, %s)", value, schema.Literal(field.Name))
			inner := feature.Map()[field.Name]
			if feature.Get("_type").Str == "Sequence" { // a sequence of records is stored as a record of lists
				inner = gjson.Parse("[" + feature.Get("feature").Map()[field.Name].Raw + "]")
			}
			if meant := meaning(plain, field.Type, inner); meant != plain {
				changed = append(changed, schema.Identifier(field.Name)+" := "+meant)
			}
		}
		if len(changed) > 0 {
			return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN struct_update(%[1]s, %s) END", value, strings.Join(changed, ", "))
		}
	default:
		if feature.Get("_type").Str == "ClassLabel" && arrow.IsInteger(stated.ID()) && feature.Get("names.#").Int() > 0 {
			var names []string
			for _, name := range feature.Get("names").Array() {
				names = append(names, schema.Literal(name.String()))
			}
			// -1 is the label of a row that has none.
			return fmt.Sprintf("CASE WHEN %s >= 0 THEN coalesce([%s][%[1]s::BIGINT + 1], error('found a class label that has no name')) END", value, strings.Join(names, ", "))
		}
	}
	return value
}
