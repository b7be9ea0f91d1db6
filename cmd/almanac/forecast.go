package main

import (
	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/cmd/internal/jobs"
	"almanac/ingest/forecasts"
	"almanac/ingest/table"
	"almanac/internal/text"
	"almanac/schema"
)

func forecastCommand(a *app) *cobra.Command {
	return parent(&cobra.Command{
		Use:   "forecast",
		Short: "Bring forecasts of your own, and analyse a set of them",
	}, forecastImportCommand(a), councilCommand(a), stakesCommand(a), signalsCommand(a))
}

func forecastImportCommand(a *app) *cobra.Command {
	var set string
	var layout forecasts.Layout
	command := &cobra.Command{
		Use:   "import FILE --set NAME",
		Short: "Load forecasts of yes-or-no questions, to be scored",
		Long: `Load forecasts from CSV, TSV, JSON Lines, Parquet or Arrow, local or at hf://.

The columns are question_id, forecaster, probability and outcome (empty while
unresolved), and optionally forecast_at, resolved_at and group. A file is loaded
whole or not at all. Repeating it changes nothing, and a later file may add
forecasts and resolve open questions.`,
		Example: `  almanac forecast import forecasts.csv --set rain
  almanac forecast import wide.csv --set rain --wide --question date --outcome obs
  almanac score --set rain`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := forecasts.CheckName(set); err != nil {
				return usageError{err}
			}
			layout.IsWide = layout.IsWide || len(layout.Forecasters) > 0
			if layout.IsWide && layout.Forecaster+layout.Probability != "" {
				return usagef("--forecaster and --probability name columns of the long form; for the wide form, list the columns with --forecasters")
			}
			imported, err := jobs.LoadTable(command.Context(), a.jobs(), args[0], func(db *schema.DB, source table.Source) (forecasts.Report, error) {
				return forecasts.Import(command.Context(), db, source, set, layout)
			})
			return reportOr(a, err, imported, describeForecastImport)
		},
	}
	requiredFlag(command, &set, "set", "the forecast set's `name`")
	flags := command.Flags()
	flags.StringVar(&layout.Question, "question", "", "the `column` to read as question_id")
	flags.StringVar(&layout.Forecaster, "forecaster", "", "the `column` to read as forecaster")
	flags.StringVar(&layout.Probability, "probability", "", "the `column` to read as probability")
	flags.StringVar(&layout.Outcome, "outcome", "", "the `column` to read as outcome")
	flags.StringVar(&layout.ForecastAt, "forecast-at", "", "the `column` to read as forecast_at")
	flags.StringVar(&layout.ResolvedAt, "resolved-at", "", "the `column` to read as resolved_at")
	flags.StringVar(&layout.Group, "group", "", "the `column` to read as group")
	flags.BoolVar(&layout.IsWide, "wide", false, "read every other column as one forecaster's probabilities")
	flags.StringSliceVar(&layout.Forecasters, "forecasters", nil, "as --wide, but only these `columns`")
	flags.StringArrayVar(&layout.Missing, "missing", nil, "a `value` that marks a missing probability, besides NA and an empty cell")
	return command
}

func describeForecastImport(p *page, r forecasts.Report) {
	if r.HasChanged {
		p.field("Imported", "%s into %s", text.Count(r.Added, "new forecast"), r.Set)
	} else {
		p.field("Already held", "nothing in this file is new to %s", r.Set)
	}
	if r.Commit != "" {
		p.field("Commit", "%s", r.Commit)
	}
	p.field("The set has", "%s by %s, with %s scored", text.Count(r.Questions, "question"), text.Count(r.Forecasters, "forecaster"), text.Count(r.Scored, "forecast"))
	for _, rest := range []struct {
		label, noun, why string
		n                int
	}{
		{"Open", "forecast", "waiting for an outcome", r.Open},
		{"Late", "forecast", "made after the question resolved: kept, not scored", r.Late},
		{"Replaced", "forecast", "followed by a later one: kept, not scored", r.Replaced},
		{"Blank", "cell", "without a probability", r.Blank},
	} {
		if rest.n > 0 {
			p.field(rest.label, "%s %s", text.Count(rest.n, rest.noun), rest.why)
		}
	}
}

const splitUsage = "where the calibration part ends: a `time` or, in a set without times, a question_id"

func describeSplit(p *page, parts scoring.Parts) {
	p.field("Split", "%s at %s: %s to calibrate on, %s to judge on", parts.Set, parts.At, text.Count(parts.Calibration, "resolved question"), text.Number(parts.Evaluation))
}
