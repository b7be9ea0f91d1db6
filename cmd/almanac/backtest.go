package main

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/internal/text"
	"almanac/schema"
)

func backtestCommand(a *app) *cobra.Command {
	var o scoring.BacktestOptions
	command := &cobra.Command{
		Use:   "backtest [FILE.sql...]",
		Short: "Score predictors of your own over all history, writing nothing",
		Long: `Score predictors of your own over all history, beside the frozen ones. With no file,
or with -, it reads standard input. Nothing is written.

A file selects capsule_id and probability from prediction_inputs, each from its own row
alone, in one SELECT or a chain of them in a WITH. counts_v1(a, b) gives n and s, the
outcomes so far of the rows with the same a and b. Joins, subqueries, windows, aggregates
and files are refused, since they could see the future. WHERE abstains.

To hold out later days, try ideas with --as-of DATE, and then score once with --from DATE.`,
		Example: `  echo "SELECT capsule_id, counts_v1(kind, state, spell_n > 3) AS c, shrink_v1(c.s, c.n, 0.5, 2) AS probability
        FROM prediction_inputs" | almanac backtest
  almanac backtest one.sql other.sql --by kind --from 2026-10-10`,
	}
	read := readAsOf[scoring.Board](a, command)
	by := choiceFlag(command, "by", "", "also score apart by", "kind")
	from := a.timeFlag(command, "from", "score only the predictions made at this `time` or later; earlier outcomes are still counted")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if o.Candidates, err = readCandidates(command.InOrStdin(), args); err != nil {
			return err
		}
		o.From, o.ByKind, a.options = from.Time, by.value != "", a.options.Bounded()
		board, err := read(func(db *schema.DB) (scoring.Board, error) { return scoring.Backtest(command.Context(), db, o) })
		return reportOr(a, err, board, func(p *page, b scoring.Board) { describeBacktest(p, b, o.Candidates) })
	}
	return command
}

// readCandidates calls a single predictor backtest, and each of several backtest: and its file's name.
func readCandidates(stdin io.Reader, paths []string) (candidates []scoring.Candidate, err error) {
	if len(paths) > scoring.MaxCandidates {
		return nil, usagef("found %d files, wanted at most %d", len(paths), scoring.MaxCandidates)
	}
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	for _, path := range paths {
		c := scoring.Candidate{Name: "backtest", File: path}
		if path == "-" {
			c.File = "stdin"
			c.Text, err = text.Read(stdin)
		} else {
			c.Text, err = text.ReadFile(path)
		}
		if err != nil {
			return nil, err
		}
		if len(paths) > 1 {
			c.Name += ":" + strings.TrimSuffix(filepath.Base(c.File), ".sql")
		}
		if slices.ContainsFunc(candidates, func(other scoring.Candidate) bool { return other.Name == c.Name }) {
			return nil, usagef("two files would both be called %s; rename one", c.Name)
		}
		candidates = append(candidates, c)
	}
	return candidates, nil
}

func describeBacktest(p *page, b scoring.Board, candidates []scoring.Candidate) {
	describeBoard(p, b)
	for _, candidate := range candidates {
		table := text.Table{Header: comparisonHeader(candidate.Name + " against")}
		for _, c := range b.Comparisons {
			if c.A == candidate.Name {
				table.Add(comparisonCells(c.B, c)...)
			}
		}
		if p.blank(); len(table.Rows) == 0 {
			p.prose(candidate.File + " answered for no capsule that is warm and has been scored.")
		} else {
			p.table(table)
		}
	}
	p.blank()
	p.prose("A predictor chosen after seeing this history can do worse on what comes next.")
}
