package sql

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// given matches the tables that a run hands to its steps.
var given = regexp.MustCompile(`^(span|span_batches|span_controls|kinds|prediction_inputs|predictor_outputs|carried_\w+)$`)

// Catalog is a set of definitions, each after those it needs.
type Catalog []Definition

// Find gives the definition of that name.
func (c Catalog) Find(name string) (Definition, bool) {
	i := slices.IndexFunc(c, func(d Definition) bool { return d.Name == name })
	if i < 0 {
		return Definition{}, false
	}
	return c[i], true
}

// Latest gives the highest version of a family, or the zero Definition.
func (c Catalog) Latest(family string) (latest Definition) {
	for _, d := range c {
		if d.Family() == family && (latest.Name == "" || CompareVersions(d, latest) > 0) {
			latest = d
		}
	}
	return latest
}

// Current is what a new run uses: the latest version of each step, predictor
// and list of kinds, and all that those need.
func (c Catalog) Current() Catalog {
	var latest []string
	for _, d := range c {
		if d.Role != Macro && c.Latest(d.Family()).Name == d.Name {
			latest = append(latest, d.Name)
		}
	}
	return c.WithNeeds(latest...)
}

// WithNeeds is the named definitions and all that they need.
func (c Catalog) WithNeeds(names ...string) Catalog {
	names = slices.Clone(names)
	for _, d := range slices.Backward(c) {
		if slices.Contains(names, d.Name) {
			names = append(names, d.Needs...)
		}
	}
	return slices.DeleteFunc(slices.Clone(c), func(d Definition) bool { return !slices.Contains(names, d.Name) })
}

// Of is the definitions in one role.
func (c Catalog) Of(role Role) Catalog {
	return slices.DeleteFunc(slices.Clone(c), func(d Definition) bool { return d.Role != role })
}

// Names lists the definitions in alphabetical order.
func (c Catalog) Names() []string {
	names := make([]string, len(c))
	for i, d := range c {
		names[i] = d.Name
	}
	slices.Sort(names)
	return names
}

// Fingerprint identifies the whole set.
func (c Catalog) Fingerprint() string {
	hash := sha256.New()
	for _, name := range c.Names() {
		d, _ := c.Find(name)
		fmt.Fprintln(hash, name, d.Fingerprint)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Statement creates d's macro. A temporary one hides the stored one, so that a
// run uses the text that was fingerprinted and nothing else.
func (c Catalog) Statement(d Definition, temporary bool) string {
	create := "CREATE OR REPLACE MACRO "
	if temporary {
		create = "CREATE OR REPLACE TEMP MACRO "
	}
	body := strings.Join(Statements(d.Text), ";")
	if d.Role == Macro {
		return strings.Replace(body, "CREATE MACRO ", create, 1)
	}
	var parameters, inputs []string
	isStep := map[string]bool{}
	for _, step := range c.Of(Step) {
		isStep[step.Identifier()] = true
	}
	for _, word := range words(d.Text) {
		if isStep[word] || given.MatchString(word) {
			parameters = append(parameters, fmt.Sprintf("%[1]s_table := '%[1]s'", word))
			inputs = append(inputs, fmt.Sprintf("%[1]s AS NOT MATERIALIZED (FROM query_table(%[1]s_table))", word))
		}
	}
	if len(inputs) > 0 {
		body = "WITH " + strings.Join(inputs, ", ") + " FROM (\n" + body + "\n)"
	}
	return fmt.Sprintf("%s%s(%s) AS TABLE %s", create, d.Identifier(), strings.Join(parameters, ", "), body)
}
