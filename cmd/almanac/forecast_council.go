package main

import (
	"math"

	"github.com/spf13/cobra"

	"almanac/analytics/scoring"
	"almanac/internal/text"
	"almanac/schema"
)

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
		return reportOr(a, err, council, describeCouncil)
	}
	return command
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
