// Package onerow holds a user's SQL to the rule that keeps a predictor from
// seeing the future: each answer comes from one row of prediction_inputs alone.
// Later rows give away earlier outcomes, so whatever could read another row, a
// file, a setting or the clock is refused, by looking at the engine's own parse.
package onerow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"almanac/schema"
	"almanac/sql"
)

// CheckPredictor requires `SELECT capsule_id, ... AS probability FROM prediction_inputs`, or a chain of such SELECTs in a WITH,
// each of which reads the one before. With mayFilter the last may have a WHERE, and so answer for some capsules only.
func CheckPredictor(ctx context.Context, db *schema.DB, text string, mayFilter bool) error {
	c, query, err := parse(ctx, db, text)
	if err != nil {
		return err
	}
	c.allowed[sql.Counts] = true
	source, steps := "prediction_inputs", query.Get("cte_map.map").Array()
	for _, step := range steps {
		name, node := step.Get("key").Str, step.Get("value.query_node")
		switch {
		case strings.EqualFold(name, "prediction_inputs") || step.Get("value.aliases").Exists() || node.Get("cte_map.map").Exists():
			return refusal("a WITH that hides prediction_inputs, renames columns or holds another WITH")
		case hasFilter(node):
			return fmt.Errorf("found WHERE or ORDER BY in %s, wanted every row of it: only a backtest's last SELECT can abstain", name)
		}
		if err := checkStep(node, source); err != nil {
			return fmt.Errorf("in WITH %s: %w", name, err)
		}
		source = name
	}
	if !mayFilter && hasFilter(query) {
		return errors.New("found WHERE or ORDER BY, wanted an answer for every capsule in turn: a stored predictor cannot abstain")
	}
	if err := checkSource(query, source); err != nil {
		return err
	}
	if err := c.check(ctx, query); err != nil {
		return err
	}
	if err := checkOutputs(query.Get("select_list").Array(), true); err != nil {
		return err
	}
	plan, err := sql.PlanOf(text)
	if err == nil && len(plan) != len(steps)+1 {
		return errors.New("wanted the WITH at the start, outside any brackets")
	}
	return err
}

func hasFilter(query gjson.Result) bool {
	return query.Get("where_clause").Exists() || query.Get("modifiers").Exists()
}

// checkStep checks a SELECT of a WITH, but for its expressions.
func checkStep(query gjson.Result, source string) error {
	if err := checkClauses(query); err != nil {
		return err
	}
	if err := checkSource(query, source); err != nil {
		return err
	}
	return checkOutputs(query.Get("select_list").Array(), false)
}

func checkSource(query gjson.Result, source string) error {
	from := query.Get("from_table")
	if from.Get("type").Str != "BASE_TABLE" || len(from.Get("qualified_name.path").Array()) != 1 ||
		!strings.EqualFold(from.Get("table_name").Str, source) || from.Get("sample").Exists() || from.Get("column_name_alias").Exists() {
		return refusal(describeSource(from, source))
	}
	return nil
}

// CheckConstant requires a query that reads nothing: a SELECT of constants, or VALUES.
func CheckConstant(ctx context.Context, db *schema.DB, text string) error {
	c, query, err := parse(ctx, db, text)
	if err != nil {
		return err
	}
	// (VALUES ...) AS t (names) parses as a subquery.
	for inner := query; ; inner = inner.Get("from_table.subquery.node") {
		if inner.Get("cte_map.map").Exists() {
			return refusal("a subquery in WITH")
		}
		if err := checkClauses(inner); err != nil {
			return err
		}
		switch from := inner.Get("from_table"); from.Get("type").Str {
		case "SUBQUERY":
		case "EMPTY", "EXPRESSION_LIST":
			return c.check(ctx, query)
		default:
			return fmt.Errorf("found %s, wanted constants only", describeSource(from, "VALUES"))
		}
	}
}

func refusal(found string) error {
	return fmt.Errorf("found %s, wanted a probability computed from each row of prediction_inputs alone: anything else could see the future", found)
}

func describeSource(from gjson.Result, wanted string) string {
	switch from.Get("type").Str {
	case "JOIN":
		return "a join"
	case "SUBQUERY":
		return "a subquery"
	case "TABLE_FUNCTION":
		return "a table function"
	case "BASE_TABLE":
		return "a read of " + strings.Trim(strings.ReplaceAll(from.Get("qualified_name.path").Raw, `","`, "."), `["]`) + " other than plainly FROM " + wanted
	}
	return "no FROM " + wanted
}

func parse(ctx context.Context, db *schema.DB, text string) (*checker, gjson.Result, error) {
	c := &checker{db: db, allowed: map[string]bool{}}
	query, err := db.OneQuery(ctx, text)
	if err != nil {
		return nil, query, err
	}
	return c, query, checkClauses(query)
}

func checkClauses(query gjson.Result) error {
	isMoreThanOrder := func(modifier gjson.Result) bool { return modifier.Get("type").Str != "ORDER_MODIFIER" }
	switch {
	case query.Get("type").Str != "SELECT_NODE":
		return refusal("a set operation")
	case query.Get("group_expressions").Exists() || query.Get("group_sets").Exists() || query.Get("having").Exists() || query.Get("aggregate_handling").Str != "STANDARD_HANDLING":
		return refusal("an aggregate")
	case query.Get("qualify").Exists():
		return refusal("a window in QUALIFY")
	case query.Get("sample").Exists() || slices.ContainsFunc(query.Get("modifiers").Array(), isMoreThanOrder):
		return refusal("DISTINCT, LIMIT or a sample")
	}
	return nil
}

// checkOutputs keeps a row from answering under another capsule's id.
func checkOutputs(outputs []gjson.Result, isLast bool) error {
	var ids, probabilities int
	for _, output := range outputs {
		column := ""
		if output.Get("class").Str == "COLUMN_REF" {
			column = strings.ToLower(output.Get("column_names|@reverse|0").Str)
		}
		isStar := output.Get("class").Str == "STAR"
		switch name := cmp.Or(strings.ToLower(output.Get("alias").Str), column); {
		case isStar && (output.Get("columns").Bool() || output.Get("replace_list").Exists() || output.Get("rename_list").Exists()),
			name == "capsule_id" && column != name:
			return errors.New("found capsule_id computed or renamed, wanted the row's own")
		case isStar || name == "capsule_id":
			ids++
		case name == "probability":
			probabilities++
		}
	}
	if ids == 0 && !isLast {
		return errors.New("wanted capsule_id or * among its columns")
	}
	if isLast && (ids == 0 || probabilities != 1) {
		return errors.New("wanted the columns capsule_id and probability, as in SELECT capsule_id, 0.5 AS probability FROM prediction_inputs")
	}
	return nil
}
