package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/analytics/controls"
	"almanac/analytics/derive"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
	"almanac/sql"
)

// frozen are the tables of schema store that a span adds to, each from the step of its name.
var frozen = []string{"subjects", "reactions", "predictions", "outcomes", "refusals", "controls"}

// Pass takes runs through the engine, a span at a time.
type Pass struct {
	Runs []manifest.Run
	// Verifier is the check that the integrity control tests. Nil means ingest's own.
	Verifier func() controls.Verifier
	Progress progress.Display
	Doing    string

	// isFrozen gives the frozen tables as they are stored, and derives only the commitments again.
	isFrozen bool
	// resumes says that the stored totals are those from before the first run; otherwise there are none.
	resumes bool
	// isReplay fills tables of its own in the place of the revised rollups.
	isReplay bool
	// startsSpan is a run with which a span must begin.
	startsSpan int
	// tried are predictors, with their macros, that take the place of the runs' own in a frozen pass.
	tried sql.Catalog
	// skipsCounts is for a pass that makes no rollup of predictors' counts.
	skipsCounts bool
	// lacksDefinitions is for runs of which only the predictors' names are known.
	lacksDefinitions bool

	set   sql.Catalog
	panel *panel
	setID string
}

// Frozen is a pass that reads what the runs froze, and counts for no predictor.
func Frozen(runs []manifest.Run) *Pass { return &Pass{Runs: runs, isFrozen: true, skipsCounts: true} }

// Each calls visit for each span, with an engine that can make any rule of the span's definitions.
func (p *Pass) Each(ctx context.Context, warehouse *schema.DB, visit func(*derive.Engine, []manifest.Run) error) error {
	if len(p.Runs) == 0 {
		return nil
	}
	bar := p.Progress.Count(p.Doing, int64(len(p.Runs)))
	defer bar.Done()
	return derive.With(ctx, warehouse, p.given(), func(e *derive.Engine) error {
		if !p.isFrozen {
			function, err := controls.Register(e.DB, p.Verifier)
			if err != nil {
				return err
			}
			e.AddQuery("controls", fmt.Sprintf(sql.Query("runs/controls"), function))
		}
		for runs := p.Runs; len(runs) > 0; {
			if err := e.Advance(ctx, sql.AllRollups().Totals.Names()); err != nil {
				return err
			}
			if err := p.bind(ctx, warehouse, e, runs[0]); err != nil {
				return err
			}
			span := p.firstSpan(runs)
			runs = runs[len(span):]
			if err := p.enter(ctx, warehouse, e, span); err != nil {
				return err
			}
			if err := visit(e, span); err != nil {
				return err
			}
			bar.Add(int64(len(span)))
		}
		return nil
	})
}

func (p *Pass) given() string {
	statements := sql.Query("runs/given")
	for _, table := range frozen {
		if p.isFrozen {
			statements += fmt.Sprintf("CREATE VIEW %[1]s AS FROM almanac.store.%[1]s%s;", table, inSpan)
		}
	}
	for _, table := range sql.AllRollups().Totals.Names() {
		statements += fmt.Sprintf("CREATE TABLE earlier_%[1]s AS FROM almanac.rollup.%[1]s WHERE %t;", table, p.resumes)
	}
	for _, table := range sql.AllRollups().Revised.Names() {
		statement := "CREATE VIEW earlier_%[1]s AS FROM almanac.rollup.%[1]s;"
		if p.isReplay {
			statement = "CREATE TABLE earlier_%[1]s AS FROM almanac.rollup.%[1]s LIMIT 0;"
		}
		statements += fmt.Sprintf(statement, table)
	}
	if p.isFrozen {
		statements += sql.Query("runs/frozen")
	}
	if p.tried != nil {
		statements += "CREATE VIEW contexts AS FROM almanac.store.contexts" + inSpan
	}
	return statements
}

// enter gives the engine a span's runs, and the counts of any predictor that joins with them.
func (p *Pass) enter(ctx context.Context, warehouse *schema.DB, e *derive.Engine, span []manifest.Run) error {
	if err := p.describe(ctx, e, span); err != nil || p.skipsCounts || p.tried != nil {
		return err
	}
	return p.catchUp(ctx, warehouse, e, span[0].ID)
}

// bind gives the engine the rules and predictors of a run's set of definitions.
func (p *Pass) bind(ctx context.Context, warehouse *schema.DB, e *derive.Engine, run manifest.Run) error {
	switch {
	case p.lacksDefinitions:
		p.set = nil
		for _, name := range run.Predictors {
			p.set = append(p.set, sql.Definition{Name: name, Role: sql.Predictor})
		}
		return nil
	case run.DefinitionSet == p.setID && p.tried == nil, p.tried != nil && p.panel != nil:
		return nil
	case p.tried != nil:
		p.set = p.tried
		return p.seat(ctx, e, p.tried.Of(sql.Predictor))
	}
	set, err := warehouse.DefinitionSet(ctx, run.DefinitionSet)
	if err != nil {
		return err
	}
	p.set, p.setID = set.Bound, run.DefinitionSet
	for _, family := range sql.RunRules {
		if p.set.Latest(family).Role != sql.Rule {
			return fmt.Errorf("a run's definitions lack the rule %s", family)
		}
	}
	if err := p.useRules(ctx, e); err != nil || p.skipsCounts {
		return err
	}
	predictors := p.set.Of(sql.Predictor)
	slices.SortFunc(predictors, func(a, b sql.Definition) int { return strings.Compare(a.Name, b.Name) })
	return p.seat(ctx, e, predictors)
}

func (p *Pass) useRules(ctx context.Context, e *derive.Engine) error {
	if p.isFrozen {
		return e.Use(ctx, p.set.Of(sql.Macro), sql.Catalog{p.set.Latest("commitments"), p.set.Latest("tracks"), p.set.Latest("contexts")})
	}
	e.AddQuery("kinds", schema.KindsQuery(p.set))
	e.AddQuery("publications", sql.Body(p.set.Latest(sql.ScheduleFamily).SQL))
	return e.Use(ctx, p.set, slices.Concat(p.set.Of(sql.Rule), p.set.Of(sql.Kinds)))
}

func (p *Pass) seat(ctx context.Context, e *derive.Engine, predictors sql.Catalog) (err error) {
	if p.panel, err = seatPanel(ctx, e, predictors, p.isFrozen); err != nil {
		return err
	}
	return e.Use(ctx, p.set, p.set.WithNeeds(predictors.Names()...).Of(sql.Macro))
}

// describe fills the tables runs and run_batches, and sets the bounds of all else that rules are given.
func (p *Pass) describe(ctx context.Context, e *derive.Engine, span []manifest.Run) error {
	var runs, batches []schema.Row
	for _, run := range span {
		runs = append(runs, schema.Row{
			run.ID, run.Cutoff, run.RecordedAt, run.DefinitionSet, p.set.Of(sql.Predictor).Names(), run.Controls, schema.Null(run.StandInID), run.Commitment,
		})
		for _, batch := range run.Batches {
			batches = append(batches, schema.Row{run.ID, batch.Root, batch.PublishedAt})
		}
	}
	if err := e.Give(ctx, "runs", runs); err != nil {
		return err
	}
	if err := e.Give(ctx, "run_batches", batches); err != nil {
		return err
	}
	bounds, err := schema.One[string](ctx, e.DB, sql.Query("runs/bounds"))
	if err != nil {
		return err
	}
	return e.Exec(ctx, bounds)
}
