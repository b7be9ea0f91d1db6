// Package sql is the method: versioned definitions, the public views over what
// they froze, and the audits. It embeds the files and fingerprints them; it
// runs nothing.
package sql

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Role is what a definition is for.
type Role string

// A Macro file is its own CREATE MACRO statement. The others are queries,
// which become table macros over the tables that they read.
const (
	Macro     Role = "macro"
	Step      Role = "step"
	Predictor Role = "predictor"
	Kinds     Role = "kinds"
)

// Definition is one version of one piece of the method.
type Definition struct {
	// Name is family/version, such as subject-hier/0.3.
	Name string `json:"name"`
	Role Role   `json:"role"`
	Text string `json:"text,omitzero"`
	// Fingerprint is the SHA-256 of the text and the fingerprints of Needs.
	Fingerprint string `json:"fingerprint"`
	// Needs names the definitions that the text mentions, in order.
	Needs []string `json:"needs"`
}

var fileName = regexp.MustCompile(`^([a-z][a-z0-9_-]{0,62}?)[_.@-]v?(\d{1,6}(?:\.\d{1,6}){0,2})\.sql$`)

// NameOf turns a file name such as subject-hier_v0.3.sql into a definition's name.
func NameOf(file string) (string, error) {
	parts := fileName.FindStringSubmatch(file)
	if parts == nil {
		return "", fmt.Errorf("found the file name %q, wanted a lower-case name and a version, such as my-predictor_v1.sql", file)
	}
	return parts[1] + "/" + parts[2], nil
}

// Family is the name without its version.
func (d Definition) Family() string { return d.Name[:max(0, strings.IndexByte(d.Name, '/'))] }

// File is the name of the file that holds the text.
func (d Definition) File() string { return strings.Replace(d.Name, "/", "_v", 1) + ".sql" }

// Identifier is the definition's name in SQL, such as subject_hier_v0_3.
func (d Definition) Identifier() string { return asIdentifier.Replace(d.Name) }

var asIdentifier = strings.NewReplacer("/", "_v", "-", "_", ".", "_")

// Summary is the first paragraph of the header.
func (d Definition) Summary() string { return ParseHeader(d.Text).Summary }

// CompareVersions orders two versions of a family.
func CompareVersions(a, b Definition) int {
	numbers := func(d Definition) (parts []int) {
		for part := range strings.SplitSeq(d.Name[len(d.Family())+1:], ".") {
			n, _ := strconv.Atoi(part) // NameOf allows only digits
			parts = append(parts, n)
		}
		return parts
	}
	return slices.Compare(numbers(a), numbers(b))
}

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

// Link finds what each definition needs from the versioned names in its text,
// computes the fingerprints, and puts the definitions in order.
func Link(definitions []Definition) (Catalog, error) {
	l := linker{byIdentifier: map[string]Definition{}, entered: map[string]bool{}}
	for _, d := range definitions {
		if other, taken := l.byIdentifier[d.Identifier()]; taken {
			return nil, fmt.Errorf("definitions %s and %s would both be %s in SQL", other.Name, d.Name, d.Identifier())
		}
		l.byIdentifier[d.Identifier()] = d
	}
	for _, d := range slices.SortedFunc(slices.Values(definitions), func(a, b Definition) int { return cmp.Compare(a.Name, b.Name) }) {
		if _, err := l.link(d); err != nil {
			return nil, err
		}
	}
	return l.linked, nil
}

type linker struct {
	byIdentifier map[string]Definition
	entered      map[string]bool
	linked       Catalog
}

var versioned = regexp.MustCompile(`_v\d+(_\d+)*$`)

func (l *linker) link(d Definition) (Definition, error) {
	if done, ok := l.linked.Find(d.Name); ok {
		return done, nil
	}
	if l.entered[d.Name] {
		return d, fmt.Errorf("definition %s depends on itself", d.Name)
	}
	l.entered[d.Name] = true
	d.Needs = []string{}
	hashed := d.Text
	for _, word := range words(d.Text) {
		if !strings.Contains(word, "_v") || !versioned.MatchString(word) || word == d.Identifier() {
			continue
		}
		needed, ok := l.byIdentifier[word]
		if !ok {
			return d, fmt.Errorf("definition %s needs %s, which is missing", d.Name, word)
		}
		needed, err := l.link(needed)
		if err != nil {
			return d, err
		}
		d.Needs = append(d.Needs, needed.Name)
		hashed += needed.Fingerprint + "\n"
	}
	d.Fingerprint = fmt.Sprintf("%x", sha256.Sum256([]byte(hashed)))
	l.linked = append(l.linked, d)
	return d, nil
}

// Current is what a new run uses: the latest version of each step, predictor
// and list of kinds, and all that those need.
func (c Catalog) Current() Catalog {
	var latest []string
	for _, d := range c {
		isNewer := func(other Definition) bool { return other.Family() == d.Family() && CompareVersions(other, d) > 0 }
		if d.Role != Macro && !slices.ContainsFunc(c, isNewer) {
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
