package explain

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"almanac/analytics/reports/changes"
	"almanac/internal/wire"
)

// Explanation is one capsule from proof to score, or a subject's timeline.
type Explanation struct {
	Capsule  *Explained `json:"capsule,omitzero"`
	Timeline []Moment   `json:"timeline,omitzero"`
}

// Explained is one capsule.
type Explained struct {
	CapsuleID  wire.Hash      `json:"capsule_id"`
	Kind       string         `json:"kind"`
	SubjectID  string         `json:"subject_id"`
	Facet      *string        `json:"facet"`
	TimelineID string         `json:"timeline_id"`
	State      string         `json:"state"`
	ObservedAt time.Time      `json:"observed_at,omitzero"`
	BatchRoot  wire.Hash      `json:"batch_root"`
	Body       jsontext.Value `json:"body"`
	Proof      Proof          `json:"inclusion_proof"`
	// Change is nil unless the subject had another state before.
	Change *changes.Change `json:"change"`
	// Reaction is nil while the capsule waits for a run.
	Reaction *Reaction `json:"reaction"`
}

// Proof shows that a capsule is under its batch's signed root (RFC 6962).
type Proof struct {
	Index    int         `json:"leaf_index"`
	Leaves   int         `json:"tree_size"`
	Path     []wire.Hash `json:"audit_path"`
	KeyID    string      `json:"signed_by"`
	Verifies bool        `json:"verifies"`
}

// Reaction is all that runs froze about a capsule.
type Reaction struct {
	RunID            int            `json:"run_id"`
	Cutoff           time.Time      `json:"cutoff"`
	IntegrityControl string         `json:"integrity_control"`
	NegativeControl  string         `json:"negative_control"`
	ControlReason    string         `json:"control_reason,omitzero"`
	Counterfactual   Counterfactual `json:"counterfactual"`
	Probes           []Probe        `json:"probes"`

	Predictor   string       `json:"predictor"`
	Probability float64      `json:"probability"`
	Arithmetic  []Shrinkage  `json:"arithmetic"`
	Workings    []Working    `json:"workings"`
	Predictions []Prediction `json:"predictions"`
	OpensAt     time.Time    `json:"opens_at,omitzero"`
	ClosesAt    time.Time    `json:"closes_at"`
	Refusals    []Refusal    `json:"refusals"`

	Status        string    `json:"status"`
	ObservationID string    `json:"observation_id,omitzero"`
	NextState     string    `json:"next_state,omitzero"`
	Outcome       *int      `json:"outcome"`
	ScoredAt      time.Time `json:"scored_at,omitzero"`
	IsHindcast    *bool     `json:"is_hindcast"`
}

// Counterfactual is the smallest change that flips a state.
type Counterfactual struct {
	Path      string `json:"path,omitzero"`
	OldValue  string `json:"old_value,omitzero"`
	NewValue  string `json:"new_value,omitzero"`
	State     string `json:"state,omitzero"`
	Sentence  string `json:"sentence"`
	IsChecked bool   `json:"is_checked"`
}

// Probe is later evidence on a scheduled control.
type Probe struct {
	ProbedAt time.Time `json:"probed_at"`
	Result   string    `json:"result"`
	Reason   string    `json:"reason,omitzero"`
}

// Shrinkage is one step of the arithmetic: Value = (S + Weight x Prior) / (N + Weight).
type Shrinkage struct {
	Group  string  `json:"group"`
	S      float64 `json:"s"`
	N      float64 `json:"n"`
	Prior  float64 `json:"prior"`
	Weight float64 `json:"weight"`
	Value  float64 `json:"value"`
	// Gives names the predictor whose frozen probability the value is, if any.
	Gives string `json:"gives,omitzero"`
}

// Prediction is one predictor's probability, and its scores once there is an outcome.
type Prediction struct {
	Predictor   string   `json:"predictor"`
	Probability float64  `json:"probability"`
	Brier       *float64 `json:"brier"`
	LogLoss     *float64 `json:"log_loss"`
}

// Refusal is an observation that a prediction met and refused.
type Refusal struct {
	ObservationID string    `json:"observation_id"`
	ObservedAt    time.Time `json:"observed_at,omitzero"`
	Cutoff        time.Time `json:"cutoff"`
	Reason        string    `json:"reason"`
}

// Moment is one capsule in a subject's timeline.
type Moment struct {
	CapsuleID   string    `json:"capsule_id"`
	Kind        string    `json:"kind"`
	Facet       string    `json:"facet,omitzero"`
	ObservedAt  time.Time `json:"observed_at,omitzero"`
	State       string    `json:"state"`
	Probability *float64  `json:"probability"`
	Status      string    `json:"status,omitzero"`
	NextState   string    `json:"next_state,omitzero"`
	Brier       *float64  `json:"brier"`
}
