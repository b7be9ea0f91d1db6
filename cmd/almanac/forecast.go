package main

import (
	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/internal/text"
)

func forecastCommand(a *app) *cobra.Command {
	return parent(&cobra.Command{
		Use:   "forecast",
		Short: "Bring forecasts of your own, and analyse a set of them",
	}, forecastImportCommand(a), forecastDropCommand(a), councilCommand(a), stakesCommand(a), signalsCommand(a))
}

const splitUsage = "where the calibration part ends: a `time` or, in a set without times, a question_id"

func describeSplit(p *page, parts scoring.Parts) {
	p.field("Split", "%s at %s: %s to calibrate on, %s to judge on", parts.Set, parts.At, text.Count(parts.Calibration, "resolved question"), text.Number(parts.Evaluation))
}
