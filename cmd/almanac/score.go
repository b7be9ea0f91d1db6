package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/schema"
)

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
  almanac score --set rain --by group
  almanac score --set markets --at 7d --format html > scores.html`,
		Args: cobra.NoArgs,
	}
	set := command.Flags().String("set", scoring.Capsules, "the forecast set's `name`")
	by := choiceFlag(command, "by", "", "also score apart by", "kind", "day", "group")
	format := choiceFlag(command, "format", "table", "how to write it", "table", "markdown", "html")
	at := momentFlag{given: "last"}
	command.Flags().Var(&at, "at", "which of a forecaster's forecasts to score: first, last, or the last made so long before the question resolved, as 7d")
	read := readAsOf[scoreReport](a, command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		switch isOwn := *set == scoring.Capsules; {
		case isOwn && by.value == "group" || !isOwn && by.value == "kind":
			return usagef("found --by %s for the set %s: capsules have kinds, imported sets have groups, and both have days", by.value, *set)
		case isOwn && at.given != "last":
			return usagef("found --at %s for the set %s, which has one prediction for each capsule: name an imported set with --set", at.given, *set)
		case a.json && format.value != "table":
			return usagef("found both --json and --format %s, wanted one", format.value)
		}
		scores, err := read(func(db *schema.DB) (r scoreReport, err error) {
			if err := at.Choose(ctx, db); err != nil {
				return r, err
			}
			if r.Board, err = scoring.Score(ctx, db, *set, by.value); err == nil && format.value == "html" {
				r.curves, err = scoring.ReadCurves(ctx, db, *set)
			}
			return r, err
		})
		if at.given != "last" {
			scores.At = at.given
		}
		switch {
		case err != nil:
			return err
		case at.Lead > 0 && scores.Questions == 0:
			return fmt.Errorf("found no forecast in %s that was made %s before its question resolved; that takes both forecast_at and resolved_at", *set, at.given)
		case format.value == "markdown":
			return scorePage(scores).Markdown(a.stdout)
		case format.value == "html":
			return scorePage(scores).HTML(a.stdout)
		}
		return report(a, scores, describeScores)
	}
	return command
}

type scoreReport struct {
	scoring.Board
	// At is empty for the last forecasts.
	At     string `json:"at,omitzero"`
	curves scoring.Curves
}

func describeScores(p *page, r scoreReport) {
	if r.At == "first" {
		p.prose("Each forecaster's first forecast on a question is scored.")
	} else if r.At != "" {
		p.prose("Each forecaster's last forecast made " + r.At + " or more before the question resolved is scored.")
	}
	describeBoard(p, r.Board)
	if r.Set == scoring.Capsules && len(r.Standings) == 0 {
		p.prose("A prediction is scored by its subject's next observation. For imported forecasts, name their set with --set.")
	}
}

// momentFlag is first, last or a lead time.
type momentFlag struct {
	scoring.Moment
	given string
}

func (f *momentFlag) Type() string   { return "moment" }
func (f *momentFlag) String() string { return f.given }

func (f *momentFlag) Set(value string) error {
	var lead ageFlag
	if value != "first" && value != "last" && lead.Set(value) != nil {
		return errors.New("wanted first, last, or a lead time such as 7d or 12h")
	}
	f.Moment, f.given = scoring.Moment{IsFirst: value == "first", Lead: lead.Duration}, value
	return nil
}
