package main

import (
	"strings"

	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/ingest/forecasts"
	"almanac/ingest/table"
	"almanac/internal/text"
	"almanac/schema"
)

func forecastImportCommand(a *app) *cobra.Command {
	var request forecasts.Request
	layout := &request.Layout
	command := &cobra.Command{
		Use:   "import SOURCE --set NAME",
		Short: "Load forecasts of yes-or-no questions, to be scored",
		Long: `Load forecasts from CSV, TSV, .xlsx, JSON Lines, Parquet or Arrow: a file, a folder
or a glob, local or at hf://.

The columns are question_id, forecaster and probability, and optionally outcome,
forecast_at, resolved_at and group. A source is loaded whole or not at all.
Repeating it changes nothing. A later one may add forecasts, or hold only
question_id and outcome, to resolve open questions.`,
		Example: `  almanac forecast import forecasts.csv --set rain
  almanac forecast import wide.csv --set rain --wide --question date --outcome obs
  almanac forecast import games.csv --set nfl --question date,home --forecasters elo --outcome won
  almanac score --set rain`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := forecasts.CheckName(request.Set); err != nil {
				return usageError{err}
			}
			layout.IsWide = layout.IsWide || len(layout.Forecasters) > 0
			if layout.IsWide && layout.Forecaster+layout.Probability != "" {
				return usagef("--forecaster and --probability name columns of the long form; for the wide form, list the columns with --forecasters")
			}
			imported, err := jobs.LoadTable(command.Context(), a.jobs(), args[0], func(db *schema.DB, source table.Source) (forecasts.Report, error) {
				return forecasts.Import(command.Context(), db, source, request)
			})
			return reportOr(a, err, imported, describeForecastImport)
		},
	}
	requiredFlag(command, &request.Set, "set", "the forecast set's `name`")
	flags := command.Flags()
	flags.StringVar(&layout.Question, "question", "", "the `columns` that together name a question, parted by commas")
	flags.StringVar(&layout.Forecaster, "forecaster", "", "the `column` to read as forecaster")
	flags.StringVar(&layout.Probability, "probability", "", "the `column` to read as probability")
	flags.StringVar(&layout.Outcome, "outcome", "", "the `column` to read as outcome")
	flags.StringVar(&layout.ForecastAt, "forecast-at", "", "the `column` to read as forecast_at")
	flags.StringVar(&layout.ResolvedAt, "resolved-at", "", "the `column` to read as resolved_at")
	flags.StringVar(&layout.Group, "group", "", "the `column` to read as group")
	flags.BoolVar(&layout.IsWide, "wide", false, "read every other column as one forecaster's probabilities")
	flags.StringSliceVar(&layout.Forecasters, "forecasters", nil, "as --wide, but only these `columns`")
	flags.StringArrayVar(&layout.Missing, "missing", nil, "a `value` that marks a missing probability, besides NA and an empty cell")
	flags.StringArrayVar(&layout.Void, "void", nil, "a `value` that marks a void question, besides AMBIGUOUS, CANCEL, annulled and 0.5")
	flags.BoolVar(&layout.IsPercent, "percent", false, "read probabilities from 0 to 100")
	flags.BoolVar(&request.Replaces, "replace", false, "put these forecasts in place of all that the set holds, and these outcomes in place of their questions'")
	tableFlags(command, &layout.Options)
	return command
}

func describeForecastImport(p *page, r forecasts.Report) {
	switch {
	case r.Resolved > 0:
		p.field("Imported", "%s and %s into %s", text.Count(r.Added, "new forecast"), text.Count(r.Resolved, "new outcome"), r.Set)
	case r.HasChanged:
		p.field("Imported", "%s into %s", text.Count(r.Added, "new forecast"), r.Set)
	case r.Unmatched == 0:
		p.field("Already held", "nothing in this file is new to %s", r.Set)
	default:
		p.field("Imported", "nothing into %s", r.Set)
	}
	if r.Removed > 0 {
		p.field("Removed", "%s that this file does not have", text.Count(r.Removed, "forecast"))
	}
	if r.Unmatched > 0 {
		p.field("Unmatched", "%s for no question that has a forecast, such as %.80q: not stored", text.Count(r.Unmatched, "outcome"), r.FirstUnmatched)
	}
	describeReadings(p, r.Readings...)
	if len(r.Unread) > 0 {
		p.field("Not read", "%.300s", strings.Join(r.Unread, ", "))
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
		{"Void", "question", "with " + text.Count(r.Void, "forecast") + ": kept, not scored", r.VoidQuestions},
		{"Late", "forecast", "made after the question resolved: kept, not scored", r.Late},
		{"Replaced", "forecast", "followed by a later one: kept, not scored", r.Replaced},
		{"Blank", "cell", "without a probability", r.Blank},
	} {
		if rest.n > 0 {
			p.field(rest.label, "%s %s", text.Count(rest.n, rest.noun), rest.why)
		}
	}
}
