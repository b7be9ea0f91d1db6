package scoring

import (
	"context"
	"fmt"

	"almanac/schema"
	"almanac/sql"
)

// Split names a forecast set and where its calibration part ends.
type Split struct {
	Set string `json:"forecast_set"`
	At  string `json:"split,omitzero"`
}

// Parts counts the resolved questions on each side of a split.
type Parts struct {
	Split
	Calibration int `json:"calibration_questions"`
	Evaluation  int `json:"evaluation_questions"`
	// Open counts the evaluation part's other questions.
	Open int `json:"open_questions"`
}

// parts requires the predictors, something to fit on, and something to judge on. For stakes, open questions will do.
func (s Split) parts(ctx context.Context, db *schema.DB, mayBeOpen bool, predictors ...string) (Parts, error) {
	if err := requireSet(ctx, db, s.Set, predictors...); err != nil {
		return Parts{}, err
	}
	parts, err := schema.One[Parts](ctx, db, sql.Query("scoring/parts"), s.Set, s.At)
	switch parts.Split = s; {
	case err != nil || s.At == "":
	case parts.Evaluation == 0 && (!mayBeOpen || parts.Open == 0):
		err = fmt.Errorf("found no resolved question from the split %q on, wanted some to judge on: choose an earlier time or, in a set without times, an earlier question_id; ids sort as text, so 2016-8-15 comes after 2016-12-31", s.At)
	case parts.Calibration == 0:
		err = fmt.Errorf("found no resolved question before the split %q, wanted some to calibrate on: choose a later time or, in a set without times, a later question_id", s.At)
	}
	return parts, err
}

// CouncilReport sets a council beside the plain mean and its members.
type CouncilReport struct {
	Parts
	Tau    float64        `json:"tau"`
	Scores []CouncilScore `json:"scores"`
	Gap    *Gap           `json:"gap,omitzero"`
}

// CouncilScore is a row of council_scores.
type CouncilScore struct {
	Role        string   `json:"role"`
	Predictor   string   `json:"predictor"`
	Weight      *float64 `json:"weight"`
	N           int      `json:"n"`
	Brier       *float64 `json:"brier"`
	Gain        *float64 `json:"gain"`
	Low         *float64 `json:"ci_low"`
	High        *float64 `json:"ci_high"`
	LeaveOneOut *float64 `json:"leave_one_out"`
}

// Gap is the row of council_gap.
type Gap struct {
	From         string   `json:"from"`
	To           string   `json:"to"`
	N            int      `json:"n"`
	FromBrier    *float64 `json:"from_brier"`
	ToBrier      *float64 `json:"to_brier"`
	CouncilBrier *float64 `json:"council_brier"`
	ShareClosed  *float64 `json:"share_closed"`
}

// Council weighs a set's predictors. The gap is none, or the two between which to measure it.
func Council(ctx context.Context, db *schema.DB, split Split, tau float64, gap []string) (report CouncilReport, err error) {
	report.Tau = tau
	if report.Parts, err = split.parts(ctx, db, false, gap...); err != nil {
		return report, err
	}
	report.Scores, err = schema.Rows[CouncilScore](ctx, db,
		"FROM council_scores($1, $2::VARCHAR, tau := $3::DOUBLE) ORDER BY weight DESC NULLS FIRST, role, predictor", split.Set, split.At, tau)
	if err != nil || len(gap) == 0 {
		return report, err
	}
	closed, err := schema.One[Gap](ctx, db, "FROM council_gap($1, $2::VARCHAR, $3, $4, tau := $5::DOUBLE)", split.Set, split.At, gap[0], gap[1], tau)
	closed.From, closed.To, report.Gap = gap[0], gap[1], &closed
	return report, err
}

// StakesReport is a predictor's radius and its stakes against a market.
type StakesReport struct {
	Parts
	Predictor string  `json:"predictor"`
	Market    string  `json:"market"`
	Alpha     float64 `json:"alpha"`
	Radius    float64 `json:"radius"`
	// Coverage is the share of the evaluation part's outcomes that fell within the radius.
	Coverage *float64 `json:"coverage"`
	// Returns and PlainReturns are what the stakes and the plain ones came to on the resolved questions.
	Returns      Returns `json:"returns"`
	PlainReturns Returns `json:"plain_returns"`
	Stakes       []Stake `json:"stakes"`
}

// Stake is a row of stakes.
type Stake struct {
	QuestionID  string   `json:"question_id"`
	Probability float64  `json:"probability"`
	Price       *float64 `json:"price"`
	Side        *string  `json:"side"`
	Stake       float64  `json:"stake"`
	PlainStake  float64  `json:"plain_stake"`
	Reason      string   `json:"reason"`
	Outcome     *int     `json:"outcome"`
	IsCovered   *bool    `json:"is_covered"`
	Profit      *float64 `json:"profit"`
	PlainProfit *float64 `json:"plain_profit"`
}

// Returns sums stakes as shares of one bankroll, without compounding.
type Returns struct {
	Won    int     `json:"won"`
	Lost   int     `json:"lost"`
	Staked float64 `json:"staked"`
	Profit float64 `json:"profit"`
}

func (r *Returns) add(stake float64, profit *float64) {
	switch {
	case stake == 0 || profit == nil:
		return
	case *profit > 0:
		r.Won++
	default:
		r.Lost++
	}
	r.Staked, r.Profit = r.Staked+stake, r.Profit+*profit
}

// Stakes sizes a stake for each question of the evaluation part, largest first.
func Stakes(ctx context.Context, db *schema.DB, split Split, predictor, market string, alpha float64) (StakesReport, error) {
	parts, err := split.parts(ctx, db, true, predictor, market)
	if err != nil {
		return StakesReport{}, err
	}
	const stakes = "stakes($1, $2, $3, $4::VARCHAR, alpha := $5::DOUBLE)"
	args := []any{split.Set, predictor, market, split.At, alpha}
	report, err := schema.One[StakesReport](ctx, db, `
		SELECT radius, (SELECT count_if(is_covered)::BIGINT / nullif(count(outcome), 0) FROM `+stakes+`) AS coverage
		FROM conformal_radius($1, $2, $4::VARCHAR, alpha := $5::DOUBLE)`, args...)
	if err != nil {
		return report, err
	}
	report.Parts, report.Predictor, report.Market, report.Alpha = parts, predictor, market, alpha
	report.Stakes, err = schema.Rows[Stake](ctx, db, "SELECT * EXCLUDE (radius) FROM "+stakes+" ORDER BY stake DESC, plain_stake DESC, question_id", args...)
	for _, s := range report.Stakes {
		report.Returns.add(s.Stake, s.Profit)
		report.PlainReturns.add(s.PlainStake, s.PlainProfit)
	}
	return report, err
}

// SignalsReport is a verdict on each signal, and what the adopted ones do together.
type SignalsReport struct {
	Parts
	Base    string   `json:"base"`
	Signals []Signal `json:"signals"`
	// Unmatched counts the file's questions that the base predictor did not answer.
	Unmatched int `json:"unmatched_questions"`
	// Combined compares the shifted forecast with the base: on the evaluation part if there is a split.
	Combined *schema.Comparison `json:"combined"`
}

// Signal is a row of signal_verdicts.
type Signal struct {
	Signal        string   `json:"signal"`
	N             int      `json:"n"`
	Applicability *float64 `json:"applicability"`
	Difference    *float64 `json:"brier_difference"`
	Low           *float64 `json:"ci_low"`
	High          *float64 `json:"ci_high"`
	Verdict       string   `json:"verdict"`
}

// Signals judges the signals in a table of question_id, signal and delta.
func Signals(ctx context.Context, db *schema.DB, split Split, base, table string) (report SignalsReport, err error) {
	report.Base = base
	if report.Parts, err = split.parts(ctx, db, false, base); err != nil {
		return report, err
	}
	call := "($1, $2, " + schema.Literal(table) + ", split := nullif($3::VARCHAR, ''))"
	args := []any{split.Set, base, split.At}
	if report.Signals, err = schema.Rows[Signal](ctx, db, "FROM signal_verdicts"+call+" ORDER BY verdict, brier_difference, signal", args...); err != nil {
		return report, err
	}
	report.Unmatched, err = schema.One[int](ctx, db, "SELECT count(DISTINCT question_id) FROM "+schema.Identifier(table)+`
		ANTI JOIN (FROM forecast_phases(?, NULL) WHERE predictor = ?) USING (question_id)`, split.Set, base)
	if err != nil {
		return report, err
	}
	combined, err := schema.One[schema.Comparison](ctx, db, fmt.Sprintf(sql.Query("scoring/combined_signals"), call), args...)
	if combined.N > 0 {
		report.Combined = &combined
	}
	return report, err
}
