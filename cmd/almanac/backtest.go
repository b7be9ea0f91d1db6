package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/internal/text"
	"almanac/schema"
)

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
		return reportOr(a, err, board, describeBacktest)
	}
	return command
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
