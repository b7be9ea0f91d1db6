// Package claims is the file of figures that someone states, each with the query that should give it.
package claims

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"almanac/internal/text"
	"almanac/internal/wire"
)

// Claim is one stated figure.
type Claim struct {
	Name string `json:"name" toml:"name"`
	// Query gives one number.
	Query     string  `json:"query" toml:"query,multiline"`
	Stated    float64 `json:"stated" toml:"stated"`
	Tolerance float64 `json:"tolerance" toml:"tolerance"`
	// AsOf limits the query to what the runs up to then knew.
	AsOf time.Time `json:"as_of" toml:"as_of"`
	// Line is where the claim starts in its file.
	Line int `json:"-" toml:"-"`
}

// Format writes a claims file.
func Format(claims []Claim) ([]byte, error) {
	body, err := toml.Marshal(struct {
		Claims []Claim `toml:"claim,omitempty"`
	}{claims})
	return append([]byte("# Check these figures with: almanac reproduce claims.toml --export .\n\n"), body...), err
}

// written is a claim as it may be typed: a missing member must not be read as zero.
type written struct {
	Name, Query       string
	Stated, Tolerance *float64
	// AsOf may be a TOML time, a date or a string.
	AsOf any `toml:"as_of"`
}

var claimHeader = regexp.MustCompile(`^\s*\[\[\s*claim\s*\]\]`)

// Parse reads a claims file, and refuses a mistake with its line.
func Parse(name, content string) ([]Claim, error) {
	var file struct{ Claim []written }
	if err := toml.NewDecoder(strings.NewReader(content)).DisallowUnknownFields().Decode(&file); err != nil {
		return nil, placed(name, err)
	}
	var lines []int
	for i, line := range strings.Split(content, "\n") {
		if claimHeader.MatchString(line) {
			lines = append(lines, i+1)
		}
	}
	if len(file.Claim) == 0 {
		return nil, &wire.Fault{File: name, Cause: "found no [[claim]] table"}
	}
	claims := make([]Claim, len(file.Claim))
	for i, w := range file.Claim {
		line := 1
		if len(lines) == len(claims) {
			line = lines[i]
		}
		claim, err := w.claim()
		if err != nil {
			return nil, wire.At(name, line, err)
		}
		claims[i], claims[i].Line = claim, line
	}
	return claims, nil
}

func placed(name string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return wire.At(name, line, wire.Mismatch("unknown key", strings.Join(unknown.Errors[0].Key(), "."), "[[claim]] with name, query, stated, tolerance and as_of"))
	}
	line := 0
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = invalid.Position()
	}
	return wire.At(name, line, errors.New(strings.TrimPrefix(err.Error(), "toml: ")))
}

func (w written) claim() (Claim, error) {
	switch {
	case strings.TrimSpace(w.Name) == "" || strings.TrimSpace(w.Query) == "" || w.Stated == nil || w.Tolerance == nil || w.AsOf == nil:
		return Claim{}, errors.New("a claim needs all of name, query, stated, tolerance and as_of")
	case math.IsNaN(*w.Stated):
		return Claim{}, errors.New("stated is nan, which no figure equals")
	case *w.Tolerance < 0 || math.IsNaN(*w.Tolerance) || math.IsInf(*w.Tolerance, 0):
		return Claim{}, wire.Mismatch("tolerance", fmt.Sprint(*w.Tolerance), "a finite number, 0 or more")
	}
	asOf, isTime := w.AsOf.(time.Time)
	if !isTime {
		var err error
		if asOf, err = text.ParseTime(fmt.Sprint(w.AsOf)); err != nil {
			return Claim{}, fmt.Errorf("as_of: %w", err)
		}
	}
	return Claim{Name: w.Name, Query: w.Query, Stated: *w.Stated, Tolerance: *w.Tolerance, AsOf: asOf.UTC()}, nil
}
