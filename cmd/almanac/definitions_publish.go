package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"almanac/analytics/definitions"
	"almanac/schema"
)

func publishDefinitionCommand(a *app) *cobra.Command {
	return a.scheduleCommand(definitions.Publish, "Published", &cobra.Command{
		Use:   "publish NAME",
		Short: "Make reactions carry a predictor's probability, from the next run on",
		Long: `Make reactions carry a predictor's probability, from the next run on. Later versions of its
family take over from it. Earlier runs stay as they are.`,
		Example: "  almanac definitions publish context-mix",
	})
}

func retireDefinitionCommand(a *app) *cobra.Command {
	return a.scheduleCommand(definitions.Retire, "Retired", &cobra.Command{
		Use:   "retire NAME",
		Short: "Stop computing a predictor, from the next run on",
		Long: `Stop computing a predictor, from the next run on. What it froze stays, and is still scored.
Publishing it, or adding a later version, brings it back.`,
		Example: "  almanac definitions retire my-predictor",
	})
}

func (a *app) scheduleCommand(change func(context.Context, *schema.DB, string) (definitions.Scheduled, error), done string, command *cobra.Command) *cobra.Command {
	command.Args, command.ValidArgsFunction = cobra.ExactArgs(1), a.completeDefinitions(1)
	command.RunE = func(command *cobra.Command, args []string) error {
		scheduled, err := schema.With(command.Context(), schema.Write, a.options, func(db *schema.DB) (definitions.Scheduled, error) {
			return change(command.Context(), db, args[0])
		})
		return reportOr(a, err, scheduled, func(p *page, s definitions.Scheduled) {
			if s.IsNew {
				p.field(done, "%s, from the next run on", s.Predictor)
			} else {
				p.field("Unchanged", "%s is %s already", s.Predictor, strings.ToLower(done))
			}
			p.field("Recorded in", "%s", s.Schedule)
		})
	}
	return command
}
