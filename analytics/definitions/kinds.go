package definitions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

var kindColumns = []string{"facet", "kind", "period_days", "window_days"}

// tryKinds requires sound rows, and no kind that another family of the set gives a schedule.
func tryKinds(ctx context.Context, db *schema.DB, set sql.Catalog, d sql.Definition) error {
	if err := db.Define(ctx, set.WithNeeds(set.Of(sql.Kinds).Names()...), true); err != nil {
		return withoutQuery(err)
	}
	columns, err := schema.Rows[string](ctx, db, "SELECT lower(column_name) FROM (DESCRIBE FROM "+d.Identifier()+"())")
	if err != nil {
		return withoutQuery(err)
	}
	if found := slices.Sorted(slices.Values(columns)); !slices.Equal(found, kindColumns) && !slices.Equal(found, slices.Insert(slices.Clone(kindColumns), 2, "meet_days")) {
		return fmt.Errorf("found the columns %s, wanted kind, facet, period_days and window_days, and perhaps meet_days", strings.Join(columns, ", "))
	}
	var owners []string
	for _, other := range set.Of(sql.Kinds) {
		owners = append(owners, fmt.Sprintf("SELECT kind::VARCHAR AS kind, '%s' AS owner FROM %s()", other.Name, other.Identifier()))
	}
	mistake, err := schema.One[string](ctx, db, fmt.Sprintf(sql.Query("definitions/bad_kind"), d.Identifier(), strings.Join(owners, " UNION ALL ")), d.Name)
	if mistake != "" {
		return errors.New(mistake)
	}
	return withoutQuery(err)
}
