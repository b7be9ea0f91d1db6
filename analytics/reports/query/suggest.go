package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"almanac/internal/text"
	"almanac/schema"
	"almanac/sql"
)

var (
	unknownTable = regexp.MustCompile(`Table with name "?(\w+)"? does not exist`)
	// The engine points into our wrapper, which the analyst did not write.
	wrapperContext = regexp.MustCompile(`(?s)\s*LINE \d+:.*`)
)

// suggest names the public view that a mistyped one meant. The engine's own
// guess may be an internal table; its guesses for columns are good.
func suggest(ctx context.Context, db *schema.DB, failure error) error {
	match := unknownTable.FindStringSubmatch(failure.Error())
	if match == nil {
		return errors.New(strings.TrimSpace(wrapperContext.ReplaceAllString(failure.Error(), "")))
	}
	names, err := schema.Rows[string](ctx, db, `
		SELECT view_name FROM duckdb_views() WHERE database_name = current_database() AND schema_name = 'main'
		UNION ALL
		SELECT 'imports.' || table_name FROM duckdb_tables() WHERE schema_name = 'imports'`)
	if err != nil {
		return failure
	}
	if _, isOurs := sql.Views().Find(match[1]); isOurs && !slices.Contains(names, match[1]) && !slices.Contains(names, "events") {
		return fmt.Errorf("an export has no view %s; it has %s", match[1], strings.Join(slices.Sorted(slices.Values(names)), ", "))
	}
	if nearest := cmp.Or(text.Nearest(match[1], names), text.Nearest("imports."+match[1], names)); nearest != "" {
		return fmt.Errorf("there is no view %s; did you mean %s?", match[1], nearest)
	}
	return fmt.Errorf("there is no view %s; `almanac describe` lists them", match[1])
}
