package trust

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"almanac/schema"
)

// DefaultText is the set that ships as "default".
//
//go:embed default.toml
var DefaultText string

const defaultName = "default"

// Set is a named set of coefficients.
type Set struct {
	Name     string             `toml:"name" json:"name"`
	Sources  []string           `toml:"sources" json:"sources"`
	Families map[string]Family  `toml:"families" json:"families"`
	Tiers    map[string]float64 `toml:"tiers" json:"tiers"`
	Burst    Burst              `toml:"burst" json:"burst"`
	// Bands gives the index at which each begins.
	Bands map[string]float64 `toml:"bands" json:"bands"`

	Text string `toml:"-" json:"-"`
	// Fingerprint is the SHA-256 of Text.
	Fingerprint string `toml:"-" json:"fingerprint"`
}

// Family says what a sort of evidence adds to the index, and how it ages.
type Family struct {
	Weight float64 `toml:"weight" json:"weight"`
	Decay  float64 `toml:"decay" json:"decay"`
	Floor  float64 `toml:"floor" json:"floor"`
}

// Burst damps an item when the Hours that end at it hold more than Threshold items of its subject and source.
type Burst struct {
	Hours      int64   `toml:"hours" json:"hours"`
	Threshold  int64   `toml:"threshold" json:"threshold"`
	Multiplier float64 `toml:"multiplier" json:"multiplier"`
}

// FamilyNames lists the families in alphabetical order.
func (s Set) FamilyNames() []string { return slices.Sorted(maps.Keys(s.Families)) }

// TierNames lists the tiers in alphabetical order.
func (s Set) TierNames() []string { return slices.Sorted(maps.Keys(s.Tiers)) }

func fingerprint(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// FindSet gives a set that a cycle has used, or the default. An empty name means the latest cycle's set.
func FindSet(ctx context.Context, db *schema.DB, name string) (Set, error) {
	if name == "" {
		latest, err := schema.One[string](ctx, db, "SELECT arg_max(coefficient_set, cycle_id) FROM trust.cycles")
		if err != nil {
			return Set{}, err
		}
		name = cmp.Or(latest, defaultName)
	}
	text, err := knownText(ctx, db, name)
	if err != nil {
		return Set{}, err
	}
	if text == "" {
		names, err := schema.Rows[string](ctx, db, "SELECT name FROM trust.coefficient_sets UNION SELECT ? ORDER BY name", defaultName)
		return Set{}, cmp.Or(err, fmt.Errorf("there is no coefficient set %s: wanted one of %s, or a .toml file", name, strings.Join(names, ", ")))
	}
	return ParseSet("coefficient set "+name, text)
}

// knownText gives the text that a name stands for, checked against what cycles recorded; empty if there is none.
func knownText(ctx context.Context, db *schema.DB, name string) (string, error) {
	text, err := schema.One[string](ctx, db, "SELECT text FROM almanac.trust.coefficient_sets WHERE name = ?", name)
	if err != nil {
		return "", err
	}
	recorded, err := schema.One[string](ctx, db,
		"SELECT min(coefficient_fingerprint) FROM almanac.trust.cycles WHERE coefficient_set = ? AND coefficient_fingerprint <> ?", name, fingerprint(text))
	switch {
	case recorded != "" && text == "":
		return "", faultf("coefficient set %s is missing, and cycles used it", name)
	case recorded != "":
		return "", faultf("coefficient set %s was altered: found fingerprint %s, wanted %s", name, fingerprint(text), recorded)
	case text == "" && name == defaultName:
		return DefaultText, err
	}
	return text, err
}

// keep stores a set for good, unless it is stored already.
func keep(ctx context.Context, db *schema.DB, set Set) error {
	known, err := knownText(ctx, db, set.Name)
	if err != nil {
		return err
	}
	if known != "" && known != set.Text {
		return faultf("the coefficient set %s has another text, and a set never changes: give this one a new name", set.Name)
	}
	return db.Exec(ctx, "INSERT INTO almanac.trust.coefficient_sets SELECT $1, $2 WHERE $1 NOT IN (SELECT name FROM almanac.trust.coefficient_sets)", set.Name, set.Text)
}
