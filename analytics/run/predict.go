package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"

	"almanac/analytics/derive"
	"almanac/schema"
	"almanac/sql"
)

// panel is the predictors of a pass, and where they get their rows.
type panel struct {
	predictors sql.Catalog
	// inputs is the table of inputs, and offered the query for what predictors see of it.
	inputs, offered string
	// answers has a query for each predictor.
	answers  []string
	mostRuns int
}

// seatPanel adds the steps that count for the predictors, and the step answers, which lists their probabilities by capsule.
func seatPanel(ctx context.Context, e *derive.Engine, predictors sql.Catalog, isFrozen bool) (*panel, error) {
	p := &panel{predictors: predictors, mostRuns: spanRuns, inputs: "inputs", offered: "SELECT NULL AS capsule_id, * FROM inputs"}
	// Copying the names of capsules and subjects is slow, and the built-in predictors compute nothing from them.
	if isFrozen || slices.ContainsFunc(predictors, func(d sql.Definition) bool {
		builtIn, _ := sql.BuiltIn().Find(d.Name)
		return builtIn.Fingerprint != d.Fingerprint
	}) {
		columns, err := schema.One[string](ctx, e.DB, "SELECT string_agg(column_name, ', ') FROM (DESCRIBE almanac.main.prediction_inputs)")
		if err != nil {
			return nil, err
		}
		p.inputs, p.offered = "named_inputs", "SELECT "+columns+" FROM named_inputs"
	}
	if isFrozen {
		e.AddQuery("named_inputs", sql.Query("runs/frozen_inputs"))
	} else {
		e.AddQuery("named_inputs", sql.Query("runs/named_inputs"))
	}
	return p, p.addSteps(e)
}

func union(queries []string) string {
	return "FROM (" + strings.Join(queries, ") UNION ALL BY NAME FROM (") + ")"
}

func (p *panel) addSteps(e *derive.Engine) error {
	// Each starts with the columns alone, for a panel in which nobody counts.
	names := []string{"SELECT '' AS predictor LIMIT 0"}
	sums := []string{"SELECT *, 0e0 AS n, 0e0 AS s, 0e0 AS brier FROM earlier_count_totals LIMIT 0"}
	waiting := []string{"FROM earlier_waiting_keys LIMIT 0"}
	reads := []string{p.inputs}
	for i, d := range p.predictors {
		plan, err := sql.PlanOf(d.SQL)
		if err != nil {
			return fmt.Errorf("predictor %s: %w", d.Name, err)
		}
		table := func(n int) string { return fmt.Sprintf("p%d_%d", i, n) }
		counted := func(n int) string { return table(n) + "_counted" }
		before := []string{p.inputs}
		for n := range plan {
			if len(plan[n].Calls) == 0 {
				continue
			}
			p.mostRuns = min(p.mostRuns, mostRuns(plan[n].Calls))
			r := round{d.Name, table(n), schema.Literal(d.Name), p.inputs, plan.Keys(n, p.offered, counted), n, plan[n].Calls}
			e.Add(r.Table+"_keys", derive.Step{Reads: slices.Clone(before), Make: r.makeKeys})
			e.AddQuery(r.Table+"_sums", r.query("sums"))
			e.AddQuery(counted(n), r.query("counted"))
			sums, waiting = append(sums, "FROM "+r.Table+"_sums"), append(waiting, r.query("waiting"))
			before = append(before, counted(n))
		}
		if d.IsCounting() {
			names = append(names, "SELECT "+schema.Literal(d.Name)+" AS predictor")
		}
		reads, p.answers = append(reads, before...), append(p.answers, plan.Rows(len(plan), p.offered, counted))
	}
	e.AddQuery("counting_predictors", union(names))
	e.AddQuery("group_sums", union(sums))
	e.AddQuery("unresolved_keys", union(waiting))
	e.Add("answers", derive.Step{Reads: reads, Make: p.answer})
	return nil
}

func (p *panel) answer(ctx context.Context, db *schema.DB) error {
	var probabilities, joins []string
	for i, query := range p.answers {
		// A predictor keeps its rows in order, so no join needs a hash.
		probabilities = append(probabilities, fmt.Sprintf("p%d.probability::DOUBLE", i))
		joins = append(joins, fmt.Sprintf("POSITIONAL JOIN (%s) AS p%d", query, i))
	}
	err := db.Exec(ctx, fmt.Sprintf("CREATE TABLE answers AS SELECT input.capsule_key, input.run_id, [%s] AS probabilities FROM %s AS input %s",
		strings.Join(probabilities, ", "), p.inputs, strings.Join(joins, " ")))
	if err != nil {
		return err
	}
	failed, err := schema.One[int](ctx, db, "SELECT min(list_position([(p BETWEEN 0 AND 1) IS TRUE FOR p IN probabilities], false)) FROM answers")
	if failed > 0 {
		return fmt.Errorf("predictor %s gave a capsule no probability from 0 to 1, so nothing was frozen; %s", p.predictors[failed-1].Name, mendPredictor)
	}
	return err
}

const mendPredictor = "add a later version with `almanac definitions add`, or stop it with `almanac definitions retire`"

// round is what the template runs/counting is given.
type round struct {
	name                           string
	Table, Predictor, Inputs, Keys string
	Round                          int
	Calls                          []sql.Call
}

var counting = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(sql.Query("runs/counting"))) })

func (r round) query(name string) string {
	var query strings.Builder
	if err := counting().ExecuteTemplate(&query, name, r); err != nil {
		panic(err) // the template is embedded, and any run shows a fault in it
	}
	return query.String()
}

func (r round) makeKeys(ctx context.Context, db *schema.DB) error {
	if err := db.Exec(ctx, "CREATE TABLE "+r.Table+"_keys AS "+r.query("keys")); err != nil {
		return fmt.Errorf("predictor %s, %s: %w", r.name, sql.ArgumentsHint, err)
	}
	failed, err := schema.One[int](ctx, db, r.query("bad_forecast"))
	if failed > 0 {
		return fmt.Errorf("predictor %s: the forecast in %s was not from 0 to 1 for some capsule", r.name, r.Calls[failed-r.Calls[0].Number].Text)
	}
	return err
}
