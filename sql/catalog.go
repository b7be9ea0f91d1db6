package sql

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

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

// RunRules are the rules whose rows the runner takes. Every other rule of a run is there because these need it.
var RunRules = []string{"due_cutoffs", "next_runs", "subjects", "reactions", "predictions", "outcomes", "refusals", "commitments", "contexts"}

// Current is what a new run uses: the latest version of each rule, list of kinds and predictor
// that is not retired, the schedule of publication, and all that those need.
func (c Catalog) Current() Catalog {
	var latest []string
	for _, d := range c {
		if d.Role == Predictor || d.Role == Kinds || d.Role == Publication || slices.Contains(RunRules, d.Family()) {
			latest = append(latest, c.Latest(d.Family()).Name)
		}
	}
	retired := c.Schedule().Retired
	return c.WithNeeds(slices.DeleteFunc(latest, func(name string) bool { return slices.Contains(retired, name) })...)
}

// Bind links the named definitions to each other alone. It refuses two versions
// of a family, unless they are of a macro, which can be called by its version.
func (c Catalog) Bind(names []string) (Catalog, error) {
	var set Catalog
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		d, found := c.Find(name)
		if !found {
			return nil, fmt.Errorf("definition %s is missing", name)
		}
		if other := set.Latest(d.Family()); other.Name != "" && d.Role != Macro {
			return nil, fmt.Errorf("found both %s and %s, wanted one version of each family", other.Name, d.Name)
		}
		set = append(set, d)
	}
	return Link(set)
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

// Named keeps the definitions with those names, in order.
func (c Catalog) Named(names ...string) Catalog {
	return slices.DeleteFunc(slices.Clone(c), func(d Definition) bool { return !slices.Contains(names, d.Name) })
}
