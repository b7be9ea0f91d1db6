package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/internal/text"
	"almanac/schema"
)

// readAsOf adds --as-of to a command, and gives the way to read the warehouse under it.
func readAsOf[T any](a *app, command *cobra.Command) func(func(*schema.DB) (T, error)) (T, error) {
	asOf := a.timeFlag(command, "as-of", "use only what had been scored by this time")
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
and the sample base rate otherwise. --json has every column and every pair.`,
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
		if err != nil {
			return err
		}
		return report(a, board, describeBoard)
	}
	return command
}

func backtestCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "backtest FILE.sql",
		Short: "Score a predictor of your own over all history, writing nothing",
		Long: `Score a predictor of your own over all history, beside the built-in ones.

The file selects capsule_id and probability from prediction_inputs, each from its own
row alone: joins, subqueries, windows, aggregates and files are refused, since they
could see the future. WHERE abstains. Nothing is written.`,
		Example: `  echo "SELECT capsule_id, shrink_v1(subject_s, subject_n, 0.9, 4) AS probability FROM prediction_inputs" > mine.sql
  almanac backtest mine.sql`,
		Args: cobra.ExactArgs(1),
	}
	read := readAsOf[scoring.Board](a, command)
	command.RunE = func(command *cobra.Command, args []string) error {
		predictor, err := text.ReadFile(args[0])
		if err != nil {
			return err
		}
		a.options = a.options.Bounded()
		board, err := read(func(db *schema.DB) (scoring.Board, error) {
			board, err := scoring.Backtest(command.Context(), db, predictor)
			if err != nil {
				err = fmt.Errorf("%s: %w", args[0], err)
			}
			return board, err
		})
		if err != nil {
			return err
		}
		return report(a, board, describeBacktest)
	}
	return command
}

func percent(share *float64) string {
	if share == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100**share)
}

func interval(low, high *float64) string {
	if low == nil {
		return "-"
	}
	return text.Score(low) + " to " + text.Score(high)
}

var scoreHeader = []string{"n", "brier", "skill", "log loss", "reliability", "resolution", "uncertainty", "auc"}

func scoreCells(s schema.Scores) []string {
	cells := []string{text.Number(s.N)}
	for _, value := range []*float64{&s.Brier, s.Skill, &s.LogLoss, &s.Reliability, &s.Resolution, &s.Uncertainty, s.AUC} {
		cells = append(cells, text.Score(value))
	}
	return cells
}

func describeBoard(p *page, b scoring.Board) {
	if len(b.Standings) == 0 {
		p.linef("Nothing in %s has been scored yet.", b.Set)
		return
	}
	p.linef("%s: %s, ranked on those that each pair shares", b.Set, text.Count(b.Questions, "resolved question"))
	p.blank()
	standings := text.Table{Header: append([]string{"rank", "predictor", "coverage"}, scoreHeader...)}
	for _, s := range b.Standings {
		rank := "-"
		if s.Rank > 0 {
			rank = text.Number(s.Rank)
		}
		standings.Add(append([]string{rank, s.Predictor, percent(&s.Coverage)}, scoreCells(s.Scores)...)...)
	}
	p.table(standings)
	describeSkill(p, b)
	describeTiming(p, b.Timing)
	describeParts(p, b.By, b.Parts)
}

func describeSkill(p *page, b scoring.Board) {
	var skilled, unskilled, missed []string
	reference, against := "", text.Table{}
	for _, s := range b.Standings {
		if s.CertainMisses > 0 {
			missed = append(missed, fmt.Sprintf("%s (%s)", s.Predictor, text.Number(s.CertainMisses)))
		}
		if s.Reference == nil {
			continue
		}
		reference = s.Reference.B
		against.Add(comparisonCells(s.Predictor, *s.Reference)...)
		if s.HasShownSkill() {
			skilled = append(skilled, s.Predictor)
		} else {
			unskilled = append(unskilled, s.Predictor)
		}
	}
	against.Header = comparisonHeader("against " + reference)
	p.blank()
	p.table(against)
	p.blank()
	if len(skilled) == 0 {
		p.prose("No predictor has shown skill beyond " + reference + ".")
	} else {
		p.prose("Skill beyond " + reference + " has been shown by " + strings.Join(skilled, ", ") + ".")
		if len(unskilled) > 0 {
			p.prose("No skill beyond it has been shown by " + strings.Join(unskilled, ", ") + ".")
		}
	}
	if len(missed) > 0 {
		p.prose("Certain misses make the log loss infinite: " + strings.Join(missed, ", ") + ".")
	}
}

func comparisonHeader(first string) []string {
	return []string{first, "n", "brier difference", "95% interval", "verdict"}
}

func comparisonCells(name string, c schema.Comparison) []string {
	return []string{name, text.Number(c.N), text.Score(&c.Difference), interval(c.Low, c.High), c.Verdict}
}

func describeTiming(p *page, timing []scoring.PartScores) {
	switch {
	case len(timing) == 0:
	case timing[0].Part != timing[len(timing)-1].Part:
		describeParts(p, "timing", timing)
	case timing[0].Part == "live":
		p.prose("All are live: each prediction was recorded before its observation was made.")
	default:
		p.prose("All are hindcasts: no prediction was recorded before its observation was made.")
	}
}

func describeParts(p *page, by string, parts []scoring.PartScores) {
	if len(parts) == 0 {
		return
	}
	table := text.Table{Header: append([]string{by, "predictor"}, scoreHeader...)}
	for _, s := range parts {
		table.Add(append([]string{cmp.Or(s.Part, "(none)"), s.Predictor}, scoreCells(s.Scores)...)...)
	}
	p.blank()
	p.table(table)
}

func describeBacktest(p *page, b scoring.Board) {
	describeBoard(p, b)
	p.blank()
	if !slices.ContainsFunc(b.Standings, func(s scoring.Standing) bool { return s.Predictor == scoring.Candidate }) {
		p.prose("Your predictor answered for no capsule that has been scored.")
		return
	}
	table := text.Table{Header: comparisonHeader(scoring.Candidate + " against")}
	for _, c := range b.Comparisons {
		if c.A == scoring.Candidate {
			table.Add(comparisonCells(c.B, c)...)
		}
	}
	p.table(table)
	p.blank()
	p.prose("A predictor chosen after seeing this history can do worse on what comes next.")
}
