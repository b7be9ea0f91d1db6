package table

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// TypeChoice is the type that the user gives a column.
type TypeChoice struct{ Column, Type string }

var choosable = regexp.MustCompile(`^(VARCHAR|BOOLEAN|INTEGER|BIGINT|HUGEINT|DOUBLE|DECIMAL\(\d\d?,\d\d?\)|DATE|TIMESTAMPTZ|TIME|INTERVAL|UUID|JSON)$`)

var typeAliases = map[string]string{"TEXT": "VARCHAR", "STRING": "VARCHAR", "BOOL": "BOOLEAN", "INT": "INTEGER", "FLOAT": "DOUBLE", "TIMESTAMP": "TIMESTAMPTZ"}

// ParseTypeChoice reads COLUMN=TYPE.
func ParseTypeChoice(text string) (TypeChoice, error) {
	at := strings.LastIndex(text, "=")
	name := strings.ToUpper(strings.ReplaceAll(text[at+1:], " ", ""))
	if name = cmp.Or(typeAliases[name], name); at <= 0 || !choosable.MatchString(name) {
		return TypeChoice{}, fmt.Errorf("found --type %q, wanted COLUMN=TYPE with one of VARCHAR, BOOLEAN, INTEGER, BIGINT, HUGEINT, DOUBLE, DECIMAL(18,2), DATE, TIMESTAMPTZ, TIME, INTERVAL, UUID and JSON", text)
	}
	return TypeChoice{text[:at], name}, nil
}

func choose(fields []*field, choices []TypeChoice) error {
	for _, choice := range choices {
		at := slices.IndexFunc(fields, func(f *field) bool { return f.name == choice.Column })
		if at < 0 {
			at = slices.IndexFunc(fields, func(f *field) bool { return key(f.name) == key(choice.Column) })
		}
		if at < 0 {
			return fmt.Errorf("found no column %q, which --type names", choice.Column)
		}
		fields[at].choice = choice.Type
	}
	return nil
}

// asChosen gives a column's expression as the user's type, once every cell has proved to be one.
func (t *Table) asChosen(ctx context.Context, c Column, f *field) (string, error) {
	value := c.Value()
	if slices.ContainsFunc(f.looks, func(seen looks) bool { return seen.HasCommas && seen.Grouped == "" }) {
		value = "replace(" + value + ", ',', '.')"
	}
	cell := fmt.Sprintf("try_cast(%s AS %s)", value, f.choice)
	isUnread := cell + " IS NULL"
	switch kind, _, _ := strings.Cut(f.choice, "("); kind {
	case "VARCHAR":
		return c.SQL + "::VARCHAR", nil
	case "DATE", "TIMESTAMPTZ":
		at, err := t.Time(ctx, c)
		return at + "::" + f.choice, err
	case "BOOLEAN":
		cell, isUnread = c.Truth(), c.Truth()+" IS NULL"
	case "INTEGER", "BIGINT", "HUGEINT", "DECIMAL": // the engine would round
		isUnread += fmt.Sprintf(" OR %s::VARCHAR::DOUBLE <> try_cast(%s AS DOUBLE)", cell, value)
	}
	return cell, t.Refuse(ctx, c, fmt.Sprintf("%s IS NOT NULL AND (%s)", value, isUnread), "a value that "+f.choice+" holds, as --type says")
}
