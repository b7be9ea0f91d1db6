package onerow

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"almanac/schema"
)

// checker walks expressions.
type checker struct {
	db *schema.DB
	// allowed remembers the functions that have passed.
	allowed   map[string]bool
	functions map[string][]function
}

// ambient matches what reads the clock or the engine's state, and is not marked
// volatile because it holds still for the length of one query.
var ambient = regexp.MustCompile(`^(age|now|today|localtime|localtimestamp|getvariable|getenv|in_search_path|transaction_timestamp|version|rowid|` +
	`user|session_user|pg_\w+|(get_)?current_\w+|txid_\w+|json_\w*serialize_\w+)$`)

func (c *checker) check(ctx context.Context, node gjson.Result) (err error) {
	switch node.Get("class").Str {
	case "SUBQUERY":
		return refusal("a subquery")
	case "WINDOW":
		return refusal("the window function " + node.Get("function_name").Str + "()")
	case "PARAMETER":
		return refusal("a variable")
	case "COLUMN_REF":
		if name := strings.ToLower(node.Get("column_names|@reverse|0").Str); ambient.MatchString(name) {
			return refusal(name + ", which is not in the row")
		}
	case "FUNCTION":
		if err := c.checkFunction(ctx, strings.ToLower(node.Get("function_name").Str)); err != nil {
			return err
		}
	}
	node.ForEach(func(_, child gjson.Result) bool {
		if child.Type == gjson.JSON {
			err = c.check(ctx, child)
		}
		return err == nil
	})
	return err
}

// checkFunction looks inside macros, some of which are aggregates or subqueries.
func (c *checker) checkFunction(ctx context.Context, name string) error {
	if c.allowed[name] {
		return nil
	}
	if c.functions == nil {
		all, err := schema.Rows[function](ctx, c.db, "SELECT DISTINCT lower(function_name) AS name, function_type, stability, macro_definition FROM duckdb_functions()")
		if err != nil {
			return err
		}
		c.functions = map[string][]function{}
		for _, f := range all {
			c.functions[f.Name] = append(c.functions[f.Name], f)
		}
	}
	c.allowed[name] = true // set first, in case a macro calls its own name
	isScalar := false
	for _, f := range c.functions[name] {
		switch {
		case f.FunctionType == "aggregate" || f.FunctionType == "window":
			return refusal("the aggregate " + name + "()")
		case f.Stability == "VOLATILE" || ambient.MatchString(name):
			return refusal("the volatile function " + name + "()")
		case f.FunctionType == "macro":
			body, err := c.db.OneQuery(ctx, "SELECT "+f.MacroDefinition)
			if err == nil {
				err = c.check(ctx, body)
			}
			if err != nil {
				return fmt.Errorf("in %s(): %w", name, err)
			}
		}
		isScalar = isScalar || f.FunctionType == "scalar" || f.FunctionType == "macro"
	}
	if !isScalar {
		return refusal(name + "(), which is not a scalar function")
	}
	return nil
}

type function struct{ Name, FunctionType, Stability, MacroDefinition string }
