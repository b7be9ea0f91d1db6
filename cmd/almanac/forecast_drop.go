package main

import (
	"github.com/spf13/cobra"

	"almanac/ingest/forecasts"
	"almanac/internal/text"
	"almanac/schema"
)

func forecastDropCommand(a *app) *cobra.Command {
	var chosen forecasts.Selection
	command := &cobra.Command{
		Use:   "drop --set NAME",
		Short: "Remove an imported set, or some of its forecasters or questions",
		Long: `Remove an imported set. With --forecaster or --question, remove only their forecasts;
with both, only those forecasters' on those questions. Backups that were made before keep them.`,
		Example: `  almanac forecast drop --set rain
  almanac forecast drop --set rain --forecaster ENS`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := forecasts.CheckName(chosen.Set); err != nil {
				return usageError{err}
			}
			dropped, err := schema.With(command.Context(), schema.Write, a.options, func(db *schema.DB) (forecasts.Dropped, error) {
				return forecasts.Drop(command.Context(), db, chosen)
			})
			return reportOr(a, err, dropped, func(p *page, r forecasts.Dropped) {
				p.field("Dropped", "%s from %s, which leaves %s", text.Count(r.Removed, "forecast"), r.Set, text.Number(r.Left))
			})
		},
	}
	requiredFlag(command, &chosen.Set, "set", "the forecast set's `name`")
	command.Flags().StringArrayVar(&chosen.Forecasters, "forecaster", nil, "only the forecasts of this `name`; may be repeated")
	command.Flags().StringArrayVar(&chosen.Questions, "question", nil, "only the forecasts on this `id`; may be repeated")
	return command
}
