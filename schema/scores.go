package schema

// Scores are one predictor's row of the view scoreboard. Nil means undefined.
type Scores struct {
	Predictor         string   `json:"predictor"`
	N                 int      `json:"n"`
	BaseRate          float64  `json:"base_rate"`
	Brier             float64  `json:"brier"`
	LogLoss           float64  `json:"log_loss"`
	CertainMisses     int      `json:"certain_misses"`
	Reliability       float64  `json:"reliability"`
	Resolution        float64  `json:"resolution"`
	Uncertainty       float64  `json:"uncertainty"`
	BinnedReliability float64  `json:"binned_reliability"`
	BinnedResolution  float64  `json:"binned_resolution"`
	BinnedRemainder   float64  `json:"binned_remainder"`
	AUC               *float64 `json:"auc"`
	Skill             *float64 `json:"skill"`
	// NWarm counts the predictions that Skill and the two figures below rest on.
	NWarm           int      `json:"n_warm"`
	WarmBrier       *float64 `json:"warm_brier"`
	WarmUncertainty *float64 `json:"warm_uncertainty"`
	// ShowsSkill is nil for a part of a scoreboard, which gets no verdict.
	ShowsSkill *bool `json:"shows_skill,omitzero"`
}

// HasShownSkill is ShowsSkill, and false where there is no verdict.
func (s Scores) HasShownSkill() bool {
	return s.ShowsSkill != nil && *s.ShowsSkill
}

// Comparison is a row of the view comparisons: a's mean Brier score minus b's, on the questions that both answered.
type Comparison struct {
	A          string   `json:"predictor_a"`
	B          string   `json:"predictor_b"`
	N          int      `json:"n"`
	Difference float64  `json:"brier_difference"`
	Low        *float64 `json:"ci_low"`
	High       *float64 `json:"ci_high"`
	// Verdict is better, worse or undecided.
	Verdict string `json:"verdict"`
}
