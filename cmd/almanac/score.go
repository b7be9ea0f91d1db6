package main

import (
	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/schema"
)

// readAsOf adds --as-of to a command, and gives the way to read the warehouse under it.
func readAsOf[T any](a *app, command *cobra.Command) func(func(*schema.DB) (T, error)) (T, error) {
	asOf := a.timeFlag(command, "as-of", "use only what was known at this time")
	return func(work func(*schema.DB) (T, error)) (T, error) {
		return schema.With(command.Context(), schema.Read, a.options, func(db *schema.DB) (result T, err error) {
			if err := db.SetAsOf(command.Context(), asOf.Time); err != nil {
				return result, err
			}
			return work(db)
		})
	}
}

func scoreCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "score",
		Short: "Show the scoreboard, and whether any predictor has shown skill",
		Long: `Show the scoreboard of the warehouse's own predictions, or of an imported set.

Predictors are ranked on the questions that they share. One has shown skill if it
beats the reference by more than the 95% interval: kind-base-rate for capsules,
and the sample base rate otherwise. It must also beat every constant. For capsules
only warm predictions count: those made after their kind had 30 outcomes.
--json has every column and every pair.`,
		Example: `  almanac score
  almanac score --by kind --as-of 2026-10-01
  almanac score --set rain --by group`,
		Args: cobra.NoArgs,
	}
	set := command.Flags().String("set", scoring.Capsules, "the forecast set's `name`")
	by := choiceFlag(command, "by", "", "also score apart by", "kind", "day", "group")
	read := readAsOf[scoring.Board](a, command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if isOwn := *set == scoring.Capsules; isOwn && by.value == "group" || !isOwn && by.value == "kind" {
			return usagef("found --by %s for the set %s: capsules have kinds, imported sets have groups, and both have days", by.value, *set)
		}
		board, err := read(func(db *schema.DB) (scoring.Board, error) {
			return scoring.Score(command.Context(), db, *set, by.value)
		})
		return reportOr(a, err, board, describeBoard)
	}
	return command
}
