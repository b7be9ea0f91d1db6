package main

import (
	"math"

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
	stakes, staked := text.Table{Header: []string{"question", "probability", "price", "side", "stake", "plain half-Kelly", "reason"}}, 0
	for _, s := range r.Stakes {
		side := "-"
		if s.Side != nil {
			side = *s.Side
		}
		if s.Stake > 0 {
			staked++
		}
		stakes.Add(s.QuestionID, text.Score(&s.Probability), text.Score(s.Price), side, text.Score(&s.Stake), text.Score(&s.PlainStake), s.Reason)
	}
	describeSplit(p, r.Parts)
	p.field("Radius", "%s for %s", text.Score(&r.Radius), r.Predictor)
	p.field("Coverage", "%s achieved, for an aim of %s", percent(r.Coverage), percent(new(1-r.Alpha)))
	p.field("Staked", "%s of %s against %s; no orders are placed", text.Number(staked), text.Count(len(r.Stakes), "question"), r.Market)
	p.blank()
	p.table(stakes)
}
