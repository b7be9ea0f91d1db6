package analytics

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/wire"
	"almanac/schema"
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
	State      string         `json:"state"`
	ObservedAt time.Time      `json:"observed_at,omitzero"`
	BatchRoot  wire.Hash      `json:"batch_root"`
	Body       jsontext.Value `json:"body"`
	Proof      Proof          `json:"inclusion_proof"`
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
	Probes           []ProbeResult  `json:"probes"`

	Predictor   string       `json:"predictor"`
	Probability float64      `json:"probability"`
	Arithmetic  []Shrinkage  `json:"arithmetic"`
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

// Shrinkage is one step of the arithmetic: Value = (S + Weight x Prior) / (N + Weight).
type Shrinkage struct {
	Group  string  `json:"group"`
	S      int     `json:"s"`
	N      int     `json:"n"`
	Prior  float64 `json:"prior"`
	Weight int     `json:"weight"`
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

var idPrefix = regexp.MustCompile(`^[0-9a-f]{4,64}$`)

// Explain takes a capsule's id, the start of one, or a subject's id.
func Explain(ctx context.Context, db *schema.DB, target string) (e Explanation, err error) {
	if prefix := strings.ToLower(target); idPrefix.MatchString(prefix) {
		keys, err := keysByPrefix(ctx, db, prefix)
		switch {
		case err != nil:
			return e, err
		case len(keys) == 1:
			e.Capsule, err = explainCapsule(ctx, db, keys[0])
			return e, err
		case len(keys) > 1:
			return e, fmt.Errorf("%d capsule ids start with %s; give more of it", len(keys), prefix)
		}
	}
	e.Timeline, err = schema.Rows[Moment](ctx, db, `
		SELECT capsule_id, kind, facet, observed_at, state, probability, status, next_state, brier
		FROM history WHERE subject_id = ? ORDER BY kind, facet, observed_at, cutoff, capsule_id`, target)
	if err != nil || len(e.Timeline) > 0 {
		return e, err
	}
	similar, err := schema.Rows[string](ctx, db, `
		SELECT DISTINCT subject_id FROM store.subjects WHERE contains(lower(subject_id), lower($1)) ORDER BY len(subject_id), 1 LIMIT 3`, target)
	if len(similar) > 0 {
		return e, fmt.Errorf("no capsule id starts with %q, and no subject is called so; did you mean %s?", target, strings.Join(similar, " or "))
	}
	return e, cmp.Or(err, fmt.Errorf("no capsule id starts with %q, and no subject is called so", target))
}

// keysByPrefix gives one stored row for each id, the one with the reaction.
func keysByPrefix(ctx context.Context, db *schema.DB, prefix string) ([]int64, error) {
	low, high := (prefix + "0000000000000000")[:16], (prefix + "ffffffffffffffff")[:16]
	return schema.Rows[int64](ctx, db, fmt.Sprintf(
		"SELECT capsule_key FROM store.known_capsules WHERE id_prefix BETWEEN '0x%s'::UBIGINT AND '0x%s'::UBIGINT AND starts_with(capsule_id, ?)", low, high), prefix)
}

func explainCapsule(ctx context.Context, db *schema.DB, key int64) (*Explained, error) {
	stored, err := schema.One[struct {
		Explained
		Text, KeyID string
	}](ctx, db, `
		SELECT capsule_id, capsule.kind, subject_id, facet_v1(claim, facet_member) AS facet, state, observed_at, batch_root, body AS text, key_id
		FROM store.known_capsules AS capsule
		JOIN store.batches USING (batch_root)
		JOIN store.documents ON sha256 = record_sha256
		WHERE capsule_key = ?`, key)
	if err != nil {
		return nil, err
	}
	c := &stored.Explained
	c.Body = jsontext.Value(stored.Text)
	leaves, err := db.Leaves(ctx, c.BatchRoot)
	if err != nil {
		return nil, err
	}
	index, _ := slices.BinarySearchFunc(leaves, c.CapsuleID, wire.Hash.Compare)
	c.Proof = Proof{Index: index, Leaves: len(leaves), Path: wire.ProveInclusion(leaves, index), KeyID: stored.KeyID}
	// The proof starts from the body, so that it also shows the body to be the signed one.
	parsed, err := new(wire.Parser).Verify([]byte(stored.Text))
	c.Proof.Verifies = err == nil && wire.CheckInclusion(parsed.ID, index, len(leaves), c.Proof.Path, c.BatchRoot) == nil

	reactions, err := schema.Rows[Reaction](ctx, db, explainReaction, key, c.CapsuleID.String())
	if len(reactions) > 0 {
		c.Reaction = &reactions[0]
	}
	return c, err
}

//go:embed explain.sql
var explainReaction string
