package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/ingest/forecasts"
	"almanac/ingest/table"
	"almanac/internal/text"
	"almanac/schema"
)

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
	var options table.Options
	tableFlags(command, &options)
	read := readAsOf[signalsReport](a, command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		signals, err := table.WithSource(ctx, args[0], a.hub, func(source table.Source) (signalsReport, error) {
			return read(func(db *schema.DB) (signalsReport, error) {
				file, err := forecasts.ReadSignals(ctx, db, source, options, split.Set)
				if err != nil {
					return signalsReport{}, err
				}
				verdicts, err := scoring.Signals(ctx, db, split, base, file.Table)
				return signalsReport{verdicts, file.Reading}, err
			})
		})
		return reportOr(a, err, signals, describeSignals)
	}
	return command
}

type signalsReport struct {
	scoring.SignalsReport
	Reading table.Reading `json:"reading,omitzero"`
}

func describeSignals(p *page, r signalsReport) {
	describeReadings(p, r.Reading)
	judged := "the questions that chose the signals, which flatters them: add --split for a fair test"
	if r.At != "" {
		judged = "the evaluation part"
		describeSplit(p, r.Parts)
	}
	if p.Len() > 0 {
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
