package manifest

import (
	"database/sql/driver"
	"time"
)

// Dataset is what the owner of an observed history has said of it. An empty field was not given.
type Dataset struct {
	Title   string `json:"title,omitzero"`
	License string `json:"license,omitzero"`
	Credit  string `json:"credit,omitzero"`
	// A day's runs end Period apart, starting Phase after midnight. A zero Period has not been found yet.
	Period Microseconds `json:"period,omitzero"`
	Phase  Microseconds `json:"phase,omitzero"`
}

// Microseconds is a duration as the warehouse holds it.
type Microseconds int64

// Duration converts it.
func (m Microseconds) Duration() time.Duration { return time.Duration(m) * time.Microsecond }

// Row is the dataset as the warehouse holds it.
func (d Dataset) Row() []driver.Value {
	return []driver.Value{d.Title, d.License, d.Credit, int64(d.Period), int64(d.Phase)}
}
