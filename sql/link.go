package sql

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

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
