package site

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"almanac/exports/days"
	"almanac/internal/manifest"
	"almanac/schema"
)

// The series that reactions carry, and the family that skill is measured against.
const (
	published = "published"
	reference = "kind-base-rate/"
)

// Summary is api/latest.json, and all that the site and the card show. Its
// figures are read from the views; none is computed here.
type Summary struct {
	Schema      string `json:"schema"`
	Notice      string `json:"notice"`
	Publisher   string `json:"publisher"`
	IsSynthetic bool   `json:"is_synthetic"`
	// IsObserved is set for a history that its owner made from tables, who may leave the next three empty.
	IsObserved bool   `json:"is_observed"`
	Title      string `json:"title,omitzero"`
	License    string `json:"license,omitzero"`
	Credit     string `json:"credit,omitzero"`
	// ComputedAt is when the last run was made, so that exporting again changes nothing.
	ComputedAt        time.Time `json:"computed_at,omitzero"`
	Cutoff            time.Time `json:"cutoff,omitzero"`
	Commitment        string    `json:"commitment,omitzero"`
	NewestObservation time.Time `json:"newest_observation_at,omitzero"`

	// Published are the predictors that reactions have carried, in order.
	Published []Turn `json:"published_predictors"`

	// Headline is nil until a prediction has been scored.
	Headline    *Score       `json:"headline"`
	Verdict     string       `json:"verdict"`
	Scoreboard  []Score      `json:"scoreboard"`
	Comparisons []Comparison `json:"comparisons"`
	Calibration []Point      `json:"calibration"`
	// CalibrationByKind has the bins of the published series alone.
	CalibrationByKind []Point  `json:"calibration_by_kind"`
	ByKind            []Part   `json:"by_kind"`
	ByDay             []Part   `json:"by_day"`
	ByHindcast        []Part   `json:"by_hindcast"`
	Coverage          Coverage `json:"coverage"`
	Controls          []Tally  `json:"control_tally"`
	Probes            []Tally  `json:"probes"`

	// These name subjects, and so hold shown ones only. Example is nil if there is none.
	LatestChanges    []Change     `json:"latest_changes"`
	LikeliestChanges []Prediction `json:"likeliest_changes"`
	Example          *Prediction  `json:"example"`

	StandIns   []manifest.StandIn      `json:"stand_ins"`
	Errata     []manifest.Erratum      `json:"errata"`
	Supersedes []manifest.Supersession `json:"supersedes"`
	// Files are the paths of the day files. The manifest has their hashes.
	Files []string `json:"files"`
}

// Score is one row of the scoreboard.
type Score struct {
	Label string `json:"label"`
	schema.Scores
}

// Comparison is one pair of predictors.
type Comparison struct {
	Label string `json:"label"`
	schema.Comparison
}

// Point is one point of a reliability diagram.
type Point struct {
	Label       string  `json:"label"`
	Kind        string  `json:"kind,omitzero"`
	Predictor   string  `json:"predictor"`
	Method      string  `json:"method"`
	From        float64 `json:"probability_low"`
	To          float64 `json:"probability_high"`
	Probability float64 `json:"mean_probability"`
	Observed    float64 `json:"observed_rate"`
	N           int     `json:"n"`
}

// Part is the published series and its reference within one kind, day or timing.
type Part struct {
	Label          string   `json:"label"`
	Kind           string   `json:"kind,omitzero"`
	Day            string   `json:"day,omitzero"`
	IsHindcast     *bool    `json:"is_hindcast,omitzero"`
	N              int      `json:"n"`
	Unchanged      int      `json:"n_unchanged"`
	Brier          float64  `json:"brier"`
	ReferenceBrier float64  `json:"reference_brier"`
	NWarm          int      `json:"n_warm"`
	Skill          *float64 `json:"skill"`
}

// Subject is what a timeline is about.
type Subject struct {
	TimelineID string  `json:"timeline_id"`
	Kind       string  `json:"kind"`
	ID         string  `json:"subject_id"`
	Facet      *string `json:"facet"`
}

// Prediction is the published probability that a subject's state stays.
type Prediction struct {
	Label string `json:"label"`
	Subject
	State       string    `json:"state"`
	ObservedAt  time.Time `json:"observed_at,omitzero"`
	Probability float64   `json:"probability"`
}

// Change is an observation that scored a prediction with the outcome 0.
type Change struct {
	Label string `json:"label"`
	Subject
	From               string    `json:"from_state"`
	To                 string    `json:"to_state"`
	PreviousObservedAt time.Time `json:"previous_observed_at"`
	ObservedAt         time.Time `json:"observed_at"`
	// Probability is what was published for the state's staying.
	Probability float64   `json:"probability"`
	ScoredAt    time.Time `json:"scored_at"`
	// CapsuleID is the observation's.
	CapsuleID string `json:"capsule_id"`
}

// Coverage counts what was predicted and what became of it.
type Coverage struct {
	Label       string `json:"label"`
	Runs        int    `json:"runs"`
	Predictions int    `json:"predictions"`
	Scored      int    `json:"scored"`
	Open        int    `json:"open"`
	Unscored    int    `json:"unscored"`
	Superseded  int    `json:"superseded"`
	Ambiguous   int    `json:"ambiguous"`
	Hindcasts   int    `json:"hindcasts"`

	VerifiedBatches int `json:"verified_batches"`
	// CarriedBatches are those of the newest index that an earlier one listed.
	CarriedBatches  int `json:"carried_batches"`
	MissingBatches  int `json:"missing_batches"`
	RefusedBatches  int `json:"refused_batches"`
	WaitingBatches  int `json:"batches_without_a_reaction"`
	WithheldBatches int `json:"withheld_batches"`
}

// Tally counts one result of one control.
type Tally struct {
	Label   string `json:"label"`
	Kind    string `json:"kind,omitzero"`
	Control string `json:"control"`
	Result  string `json:"result"`
	N       int    `json:"n"`
}

// Read reads api/latest.json.
func Read(latest []byte) (*Summary, error) {
	var s Summary
	if err := json.Unmarshal(latest, &s); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", manifest.LatestPath, err)
	}
	// JSON has no infinity, so such a log loss was written as null.
	restore := func(row *Score) {
		if row != nil && row.CertainMisses > 0 && row.LogLoss == 0 {
			row.LogLoss = math.Inf(1)
		}
	}
	restore(s.Headline)
	for i := range s.Scoreboard {
		restore(&s.Scoreboard[i])
	}
	return &s, nil
}

// Complete fills in all that follows from the manifest and from the figures of the query site/summary.
func (s *Summary) Complete(m *manifest.Manifest) {
	s.Headline, s.Files = nil, nil
	s.Schema, s.Notice, s.Publisher, s.IsSynthetic = "almanac.latest/1", days.Notice(m), m.Publisher, m.IsSynthetic
	s.credit(m)
	s.Coverage.countBatches(m)
	s.StandIns, s.Errata, s.Supersedes, s.Commitment = m.StandIns, m.Errata, m.Supersedes, m.Commitment()
	if i := slices.IndexFunc(s.Scoreboard, func(row Score) bool { return row.Predictor == published }); i >= 0 {
		s.Headline = &s.Scoreboard[i]
	}
	s.Verdict = s.verdict()
	for _, file := range m.Files {
		if manifest.DayOf(file.Path) != "" {
			s.Files = append(s.Files, file.Path)
		}
	}
}
