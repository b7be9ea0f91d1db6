package main

import (
	"maps"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/internal/text"
	"almanac/schema"
)

func stakesCommand(a *app) *cobra.Command {
	var split scoring.Split
	var predictor, market string
	command := &cobra.Command{
		Use:   "stakes --set NAME --predictor NAME --market NAME --split AT",
		Short: "Size cautious stakes against a market's prices; places no orders",
		Long: `Find a predictor's conformal radius on the calibration part. For each later question,
give half the Kelly stake against the market's price at the least favourable
probability within that radius, and the plain half-Kelly stake beside it.

Stakes are shares of a bankroll. On real markets most are zero. This places no orders.`,
		Example: "  almanac forecast stakes --set markets --predictor model --market price --split 2026-06-01",
		Args:    cobra.NoArgs,
	}
	requiredFlag(command, &split.Set, "set", "the forecast set's `name`")
	requiredFlag(command, &split.At, "split", splitUsage)
	requiredFlag(command, &predictor, "predictor", "the `forecaster` who stakes")
	requiredFlag(command, &market, "market", "the `forecaster` whose probabilities are the prices")
	alpha := command.Flags().Float64("alpha", 0.1, "the share of outcomes that may fall outside the radius")
	read := readAsOf[scoring.StakesReport](a, command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		switch {
		case *alpha <= 0 || *alpha >= 1 || math.IsNaN(*alpha):
			return usagef("found --alpha %v, wanted a share between 0 and 1", *alpha)
		case split.At == "":
			return usagef("found an empty --split, wanted a time or a question_id")
		}
		stakes, err := read(func(db *schema.DB) (scoring.StakesReport, error) {
			return scoring.Stakes(command.Context(), db, split, predictor, market, *alpha)
		})
		return reportOr(a, err, stakes, describeStakes)
	}
	return command
}

func describeStakes(p *page, r scoring.StakesReport) {
	stakes, zeros := text.Table{Header: []string{"question", "probability", "price", "side", "stake", "plain half-Kelly", "profit"}}, map[string]int{}
	for _, s := range r.Stakes {
		if s.Stake > 0 {
			stakes.Add(s.QuestionID, text.Score(&s.Probability), text.Score(s.Price), *s.Side, text.Score(&s.Stake), text.Score(&s.PlainStake), text.Score(s.Profit))
		} else {
			zeros[s.Reason]++
		}
	}
	describeSplit(p, r.Parts)
	p.field("Radius", "%s for %s", text.Score(&r.Radius), r.Predictor)
	p.field("Coverage", "%s achieved, for an aim of %s", percent(r.Coverage), percent(new(1-r.Alpha)))
	p.field("Staked", "%s of %s against %s; no orders are placed", text.Number(len(stakes.Rows)), text.Count(len(r.Stakes), "question"), r.Market)
	for _, reason := range slices.Sorted(maps.Keys(zeros)) {
		p.field("No stake", "%s: %s", text.Count(zeros[reason], "question"), reason)
	}
	describeReturns(p, "Result", r.Returns)
	describeReturns(p, "Plain stakes", r.PlainReturns)
	if len(stakes.Rows) > 0 {
		p.blank()
		p.table(stakes)
	}
}

func describeReturns(p *page, label string, r scoring.Returns) {
	if r.Won+r.Lost == 0 {
		p.field(label, "nothing was staked on a resolved question")
		return
	}
	p.field(label, "%+.4f of a bankroll, from %.4f staked: %s won, %s lost", r.Profit, r.Staked, text.Number(r.Won), text.Number(r.Lost))
}
