package site

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"almanac/internal/manifest"
)

// Turn is a predictor that reactions carry from a cutoff on.
type Turn struct {
	Predictor string    `json:"predictor"`
	Since     time.Time `json:"since"`
}

// formulas says what each built-in predictor gives. A version that is not here was added by the owner.
var formulas = map[string]string{
	"persistence-laplace/0.1": "shrink(kind and state, 0.5, 2)",
	"climatology-hier/0.2":    "shrink(kind and state, shrink(kind, shrink(all, 0.5, 2), 10†), 10†)",
	"subject-hier/0.3":        "shrink(subject, climatology-hier, 10)†",
	"context-mix/1": "The odds of the kind and state, moved by six views of the subject’s context: its own record in this state, the state’s share of its " +
		"latest observations, and counts of the cases that were alike in share, in habit, in length of spell, and in how the rest of the kind just moved. " +
		"Where that has scored worse than the kind and state alone, it gives their rate.†",
	"always-half/1":    "0.5, a baseline",
	"kind-base-rate/1": "shrink(kind, 0.5, 2), the baseline that skill is measured against",
	"last-outcome/1":   "The subject’s latest outcome, 0 or 1, or else the kind’s base rate; a baseline",
}

// baselines says what each baseline knows.
var baselines = map[string]string{
	"always-half":    "a baseline that always says 0.5",
	"kind-base-rate": "a baseline that knows how often each kind has stayed",
	"last-outcome":   "a baseline that is sure the last outcome repeats",
}

func family(predictor string) string {
	name, _, _ := strings.Cut(predictor, "/")
	return name
}

func isBaseline(predictor string) bool { return baselines[family(predictor)] != "" }

type method struct{ Predictor, Formula string }

// Methods describes each predictor that was published or scored.
func (h home) Methods() (methods []method) {
	var names []string
	for _, turn := range h.Published {
		names = append(names, turn.Predictor)
	}
	for _, row := range h.Scoreboard {
		if row.Predictor != published {
			names = append(names, row.Predictor)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		added := "Added by the owner. Its SQL is " + manifest.Definition{Name: name}.Path() + ", unless subjects are withheld."
		methods = append(methods, method{name, cmp.Or(formulas[name], added)})
	}
	return methods
}
