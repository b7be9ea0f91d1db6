package sql

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Link binds the names in each definition's text to the others, computes the fingerprints, and
// puts each definition after those that it needs. A name without a version means the highest here.
func Link(definitions []Definition) (Catalog, error) {
	l := linker{names: namesOf(definitions), entered: map[string]bool{}}
	for _, d := range slices.SortedFunc(slices.Values(definitions), func(a, b Definition) int { return cmp.Compare(a.Name, b.Name) }) {
		if other := l.names.versions[d.Identifier()]; other.Name != d.Name {
			return nil, fmt.Errorf("definitions %s and %s would both be %s in SQL", other.Name, d.Name, d.Identifier())
		}
		if _, err := l.link(d); err != nil {
			return nil, err
		}
	}
	return l.linked, nil
}

type linker struct {
	names   names
	entered map[string]bool
	linked  Catalog
}

func (l *linker) link(d Definition) (Definition, error) {
	if done, ok := l.linked.Find(d.Name); ok {
		return done, nil
	}
	if l.entered[d.Name] {
		return d, fmt.Errorf("definition %s depends on itself", d.Name)
	}
	l.entered[d.Name] = true
	d, err := l.names.bind(d)
	if err != nil {
		return d, err
	}
	hashed := Logic(d.SQL)
	for _, name := range d.Needs {
		needed, err := l.link(l.names.versions[Definition{Name: name}.Identifier()])
		if err != nil {
			return d, err
		}
		hashed += "\n" + needed.Fingerprint
	}
	d.Fingerprint = fmt.Sprintf("%x", sha256.Sum256([]byte(hashed)))
	l.linked = append(l.linked, d)
	return d, nil
}

// names is what the words in a text can stand for.
type names struct {
	// versions is by identifier; macros and rules hold the highest version of each family.
	versions, macros, rules map[string]Definition
}

func namesOf(definitions []Definition) names {
	n := names{map[string]Definition{}, map[string]Definition{}, map[string]Definition{}}
	for _, d := range slices.SortedFunc(slices.Values(definitions), CompareVersions) {
		n.versions[d.Identifier()] = d
		switch d.Role {
		case Macro:
			n.macros[d.Family()] = d
		case Rule:
			n.rules[d.Family()] = d
		}
	}
	return n
}

var versioned = regexp.MustCompile(`_v\d+(_\d+)*$`)

func isVersioned(word string) bool {
	return strings.Contains(word, "_v") && versioned.MatchString(word)
}

// bind fills in SQL, Reads and Needs. A predictor or a list of kinds must mean the
// same for ever, so only the names that it gives with their versions are bound.
func (n names) bind(d Definition) (Definition, error) {
	all, isPinned := append(tokens(d.Text), token{}), d.Role == Predictor || d.Role == Kinds
	var bound strings.Builder
	d.Needs = []string{}
	for i, t := range all {
		isDeclared := i >= 2 && all[i-2].text == "MACRO"
		if macro, found := n.macros[t.text]; found && all[i+1].text == "(" && !isDeclared && !isPinned {
			t.text = macro.Identifier()
		}
		bound.WriteString(t.text)
		if word := strings.ToLower(t.text); t.isWord && isVersioned(word) && word != d.Identifier() {
			needed, found := n.versions[word]
			if !found {
				return d, fmt.Errorf("definition %s needs %s, which is missing", d.Name, word)
			}
			d.Needs = append(d.Needs, needed.Name)
		}
	}
	d.SQL, d.Reads = bound.String(), tablesRead(all)
	for _, table := range d.Reads {
		if rule, found := n.rules[table]; found && d.Role == Rule {
			d.Needs = append(d.Needs, rule.Name)
		}
	}
	slices.Sort(d.Needs)
	d.Needs = slices.Compact(d.Needs)
	return d, nil
}
