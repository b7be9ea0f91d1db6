package sql

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Counts is the function by which a predictor counts earlier outcomes. The engine never sees a call of it.
const Counts = "counts_v1"

// ArgumentsHint goes before the engine's word on a query of Keys that fails.
const ArgumentsHint = "in the arguments of " + Counts + ", which can use the columns that their SELECT reads but not those that it makes"

// The limits of one predictor's counts. The half-life's keeps their sums within 128 bits.
const (
	maxCalls    = 32
	maxHalfLife = 10_000
)

// Plan is a predictor taken apart: a chain of SELECTs, each of which reads the one before, with the calls of Counts taken out.
type Plan []Round

// Round is one SELECT of a Plan.
type Round struct {
	// source is the name by which it reads the rows of the round before, and alias what it calls them.
	source, alias string
	// text has the column of each call in its place.
	text  string
	Calls []Call
}

// Call is one call of Counts.
type Call struct {
	// Number counts the calls of the whole predictor, from 1.
	Number int
	// Text is the call as it was written.
	Text string
	Keys []string
	// HalfLife and Forecast are SQL, and NULL if they were not given.
	HalfLife, Forecast string
}

// Column names the call's result.
func (c Call) Column() string { return fmt.Sprintf(`"counts %d"`, c.Number) }

// Key is the SQL for a row's group, as text.
func (c Call) Key() string {
	if len(c.Keys) == 0 {
		return "'()'"
	}
	return "row(" + strings.Join(c.Keys, ", ") + ")::VARCHAR"
}

// IsCounting says whether the definition is a predictor that calls Counts.
func (d Definition) IsCounting() bool {
	return d.Role == Predictor && slices.Contains(Keywords(d.Text), Counts)
}

// PlanOf takes apart a predictor that has the shape which package onerow requires.
func PlanOf(text string) (Plan, error) {
	rest := tokens(Logic(text))
	selects, sources := [][]token{}, []string{"prediction_inputs"}
	for opener := "WITH"; len(rest) > 0 && strings.EqualFold(rest[0].text, opener); opener = "," {
		opening := slices.IndexFunc(rest, func(t token) bool { return t.text == "(" })
		length := groupLength(rest[max(opening, 0):])
		if opening < 0 || length < 0 {
			return nil, errors.New("wanted WITH name AS (SELECT ...)")
		}
		sources = append(sources, trim(rest[1 : opening+1])[0].text)
		selects, rest = append(selects, rest[opening+1:opening+length-1]), trim(rest[opening+length:])
	}
	var plan Plan
	numbered := 0
	for i, all := range append(selects, rest) {
		round, err := roundOf(all, sources[i], numbered)
		if err != nil {
			return nil, err
		}
		plan, numbered = append(plan, round), numbered+len(round.Calls)
	}
	if numbered > maxCalls {
		return nil, fmt.Errorf("found %d calls of %s, wanted at most %d", numbered, Counts, maxCalls)
	}
	return plan, nil
}

func roundOf(all []token, source string, numbered int) (Round, error) {
	round := Round{source: source, alias: aliasOf(all, source)}
	// The engine would take the c of `counts_v1(kind) AS c, c.n` for a table, so the column is put in its place.
	named := map[string]string{}
	for i := 0; i < len(all); i++ {
		if column := named[strings.ToLower(all[i].text)]; column != "" && all[i-1].text != "." && i+1 < len(all) && all[i+1].text == "." {
			round.text += column
			continue
		}
		if !isCounts(all[i]) {
			round.text += all[i].text
			continue
		}
		arguments := trim(all[i+1:])
		length := groupLength(arguments)
		if length < 0 || strings.HasSuffix(strings.TrimSpace(round.text), ".") {
			return round, fmt.Errorf("wanted a plain call, as in %s(kind, state)", Counts)
		}
		call, err := callOf(arguments[1 : length-1])
		if err != nil {
			return round, fmt.Errorf("in %s: %w", call.Text, err)
		}
		call.Number = numbered + len(round.Calls) + 1
		round.Calls, round.text = append(round.Calls, call), round.text+call.Column()
		i += slices.IndexFunc(all[i:], func(t token) bool { return t.text == "(" }) + length - 1
		if after := trim(all[i+1:]); len(after) > 2 && strings.EqualFold(after[0].text, "AS") {
			named[strings.ToLower(after[2].text)] = call.Column()
		}
	}
	return round, nil
}

func callOf(arguments []token) (Call, error) {
	call := Call{Text: Counts + "(" + join(arguments) + ")", HalfLife: "NULL", Forecast: "NULL"}
	if slices.ContainsFunc(arguments, isCounts) {
		return call, errors.New("found one count inside another; name the inner one in a WITH before")
	}
	for _, argument := range splitAtCommas(arguments) {
		name, value, isNamed := strings.Cut(argument, ":=")
		name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
		switch {
		case !isNamed || wordLength(name) < len(name):
			call.Keys = append(call.Keys, argument)
		case name == "forecast":
			call.Forecast = value
		case name != "half_life":
			return call, fmt.Errorf("found the option %s, wanted half_life or forecast", name)
		default:
			if runs, err := strconv.Atoi(value); err != nil || runs < 1 || runs > maxHalfLife {
				return call, fmt.Errorf("found the half-life %s, wanted a whole number of runs from 1 to %d", value, maxHalfLife)
			}
			call.HalfLife = value
		}
	}
	return call, nil
}

// Rows is the query for what round n reads, or with len(p) for the answers. inputs is a query for
// prediction_inputs, and counted names the table with the columns of a round's calls, row for row.
func (p Plan) Rows(n int, inputs string, counted func(round int) string) string {
	rows := inputs
	for i, round := range p[:n] {
		if len(round.Calls) > 0 {
			rows = "FROM (" + rows + ") POSITIONAL JOIN " + counted(i)
		}
		rows = fmt.Sprintf("WITH %s AS NOT MATERIALIZED (%s) %s", round.source, rows, round.text)
	}
	return rows
}

// Keys is the query for the columns key_N and forecast_N of round n's calls, row for row.
func (p Plan) Keys(n int, inputs string, counted func(round int) string) string {
	var columns []string
	for _, call := range p[n].Calls {
		columns = append(columns, fmt.Sprintf("%s AS key_%d, (%s)::DOUBLE AS forecast_%[2]d", call.Key(), call.Number, call.Forecast))
	}
	return fmt.Sprintf("SELECT %s FROM (%s) AS %s", strings.Join(columns, ", "), p.Rows(n, inputs, counted), p[n].alias)
}

func isCounts(t token) bool { return t.isWord && strings.EqualFold(t.text, Counts) }

// aliasOf finds the name in FROM source AS name.
func aliasOf(all []token, source string) string {
	words := slices.DeleteFunc(slices.Clone(all), func(t token) bool { return t.isGap || strings.EqualFold(t.text, "AS") })
	for i := 0; i+2 < len(words); i++ {
		isSource := strings.EqualFold(words[i].text, "FROM") && strings.EqualFold(strings.Trim(words[i+1].text, `"`), strings.Trim(source, `"`))
		if next := words[i+2]; isSource && (next.isWord || next.text[0] == '"') && !slices.Contains([]string{"SELECT", "WHERE", "ORDER"}, strings.ToUpper(next.text)) {
			return next.text
		}
	}
	return source
}

// groupLength measures the bracket that all starts with, up to and with its end. Without one it is -1.
func groupLength(all []token) int {
	depth := 0
	for i, t := range all {
		if depth += nesting(t); depth <= 0 {
			if all[0].text != "(" {
				break
			}
			return i + 1
		}
	}
	return -1
}

func splitAtCommas(all []token) (parts []string) {
	depth, start := 0, 0
	for i, t := range append(slices.Clone(all), token{text: ","}) {
		if depth += nesting(t); depth == 0 && t.text == "," {
			parts, start = append(parts, join(all[start:i])), i+1
		}
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

func nesting(t token) int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func trim(all []token) []token {
	for len(all) > 0 && all[0].isGap {
		all = all[1:]
	}
	return all
}

func join(all []token) string {
	var text strings.Builder
	for _, t := range all {
		text.WriteString(t.text)
	}
	return strings.TrimSpace(text.String())
}
