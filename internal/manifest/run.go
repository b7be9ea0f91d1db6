package manifest

import "time"

// Run is all that decides what a run derives, and its commitment once it has.
// Exports carry it, so that a stranger can make the same run again.
type Run struct {
	ID            int       `json:"run_id"`
	Cutoff        time.Time `json:"cutoff"`
	RecordedAt    time.Time `json:"recorded_at"`
	Commitment    string    `json:"commitment"`
	DefinitionSet string    `json:"definition_set"`
	// Predictors are in the order in which the commitment takes their probabilities.
	Predictors []string `json:"predictors"`
	Controls   []string `json:"controls"`
	StandInID  int      `json:"stand_in_id,omitzero"`
	// Batches and Indexes are those that arrived in the run.
	Batches []Arrival `json:"batches"`
	Indexes []string  `json:"indexes"`
}

// Arrival is a batch arriving in a run.
type Arrival struct {
	Root        string    `json:"batch_root"`
	PublishedAt time.Time `json:"published_at"`
	Capsules    int       `json:"n_capsules"`
}

// Day is the UTC date of the cutoff.
func (r Run) Day() string { return r.Cutoff.UTC().Format(time.DateOnly) }

// Capsules counts the capsules that arrive, repeats included.
func (r Run) Capsules() (n int) {
	for _, batch := range r.Batches {
		n += batch.Capsules
	}
	return n
}
