package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/ingest/forecasts"
	"almanac/ingest/table"
	"almanac/internal/text"
	"almanac/schema"
)

const splitUsage = "where the calibration part ends: a `time` or, in a set without times, a question_id"

func councilCommand(a *app) *cobra.Command {
	var split scoring.Split
	command := &cobra.Command{
		Use:   "council --set NAME --split AT",
		Short: "Weigh a set's forecasters on the past, and judge their blend on the rest",
		Long: `Weigh each forecaster by softmax(-tau x Brier) on the calibration part, and score
their weighted mean on the rest, beside the plain mean and each member.

gain is a row's Brier score minus the council's: above 0, the council did better.
leave one out is how much the council's rises without that member.`,
		Example: "  almanac forecast council --set rain --split 2016-08-15 --gap ENS,Logistic",
		Args:    cobra.NoArgs,
	}
	requiredFlag(command, &split.Set, "set", "the forecast set's `name`")
	requiredFlag(command, &split.At, "split", splitUsage)
	tau := command.Flags().Float64("tau", 20, "how strongly to favour the better members; 0 gives the plain mean")
	gap := command.Flags().StringSlice("gap", nil, "report the share of the gap closed between two predictors, as `FROM,TO`")
	read := readAsOf[scoring.CouncilReport](a, command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		switch {
		case *tau < 0 || math.IsNaN(*tau) || math.IsInf(*tau, 0):
			return usagef("found --tau %v, wanted 0 or more", *tau)
		case len(*gap) != 0 && len(*gap) != 2:
			return usagef("found %s in --gap, wanted two, as FROM,TO", text.Count(len(*gap), "name"))
		case split.At == "":
			return usagef("found an empty --split, wanted a time or a question_id")
		}
		council, err := read(func(db *schema.DB) (scoring.CouncilReport, error) {
			return scoring.Council(command.Context(), db, split, *tau, *gap)
		})
		if err != nil {
			return err
		}
		return report(a, council, describeCouncil)
	}
	return command
}

func describeSplit(p *page, parts scoring.Parts) {
	p.field("Split", "%s at %s: %s to calibrate on, %s to judge on", parts.Set, parts.At, text.Count(parts.Calibration, "resolved question"), text.Number(parts.Evaluation))
}

func describeCouncil(p *page, r scoring.CouncilReport) {
	describeSplit(p, r.Parts)
	if gap := r.Gap; gap != nil {
		p.field("Gap closed", "%s of that from %s (%s) to %s (%s), by a council at %s, on %s", percent(gap.ShareClosed),
			gap.From, text.Score(gap.FromBrier), gap.To, text.Score(gap.ToBrier), text.Score(gap.CouncilBrier), text.Count(gap.N, "shared question"))
	}
	scores := text.Table{Header: []string{"predictor", "weight", "n", "brier", "gain", "95% interval", "leave one out"}}
	for _, s := range r.Scores {
		scores.Add(s.Predictor, text.Score(s.Weight), text.Number(s.N), text.Score(s.Brier), text.Score(s.Gain), interval(s.Low, s.High), text.Score(s.LeaveOneOut))
	}
	p.blank()
	p.table(scores)
}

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
		if err != nil {
			return err
		}
		return report(a, stakes, describeStakes)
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

func signalsCommand(a *app) *cobra.Command {
	var split scoring.Split
	var base string
	command := &cobra.Command{
		Use:   "signals FILE --set NAME --base NAME",
		Short: "Test whether outside signals improve a forecaster",
		Long: `Test signals that shift a base forecaster. The file has question_id, signal and delta.

A signal is UNTESTABLE with fewer than 200 resolved questions, or if it moves under 5%
of them; ADOPT if it lowers the Brier score by more than 0.002; and otherwise HOLD.
With --split, verdicts come from the calibration part and their sum is judged on the rest.`,
		Example: "  almanac forecast signals signals.csv --set markets --base price --split 2026-06-01",
		Args:    cobra.ExactArgs(1),
	}
	requiredFlag(command, &split.Set, "set", "the forecast set's `name`")
	requiredFlag(command, &base, "base", "the `forecaster` that the signals shift")
	command.Flags().StringVar(&split.At, "split", "", splitUsage)
	read := readAsOf[scoring.SignalsReport](a, command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		signals, err := table.WithSource(ctx, args[0], a.hub, func(source table.Source) (scoring.SignalsReport, error) {
			return read(func(db *schema.DB) (scoring.SignalsReport, error) {
				rows, err := forecasts.ReadSignals(ctx, db, source)
				if err != nil {
					return scoring.SignalsReport{}, err
				}
				return scoring.Signals(ctx, db, split, base, rows)
			})
		})
		if err != nil {
			return err
		}
		return report(a, signals, describeSignals)
	}
	return command
}

func describeSignals(p *page, r scoring.SignalsReport) {
	judged := "the questions that chose the signals, which flatters them: add --split for a fair test"
	if r.At != "" {
		judged = "the evaluation part"
		describeSplit(p, r.Parts)
		p.blank()
	}
	signals := text.Table{Header: []string{"signal", "n", "applicability", "brier difference", "95% interval", "verdict"}}
	for _, s := range r.Signals {
		signals.Add(s.Signal, text.Number(s.N), percent(s.Applicability), text.Score(s.Difference), interval(s.Low, s.High), s.Verdict)
	}
	p.table(signals)
	p.blank()
	if c := r.Combined; c != nil {
		p.prose(fmt.Sprintf("Together, the adopted signals change the Brier score of %s by %s (95%% interval: %s) on %s.", r.Base, text.Score(&c.Difference), interval(c.Low, c.High), judged))
	}
	if r.Unmatched > 0 {
		p.prose(fmt.Sprintf("The file has %s that %s did not forecast.", text.Count(r.Unmatched, "question"), r.Base))
	}
}
