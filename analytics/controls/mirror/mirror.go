// Package mirror gives a capsule its negative control and its counterfactual.
//
// A mirror derives a capsule's state again from the capsule's own inputs and
// proposes the smallest change to them that gives another state. Check compares
// the result with the recorded state, applies the change and runs the mirror
// again. Each kind registers its mirror from its own file.
package mirror

import (
	"cmp"
	"slices"

	"almanac/internal/wire"
)

// Control is the result of a negative control.
type Control string

const (
	// CanFail: the mirror gave the recorded state, and another for an altered input.
	CanFail Control = "can_fail"
	// Scheduled: the check needs something that the capsule does not hold.
	Scheduled Control = "scheduled"
	// Gap: the mirror gives another state or cannot read the capsule, or there is none.
	Gap Control = "mirror_gap"
	// NotApplicable: the state says that no check ran.
	NotApplicable Control = "not_applicable"
)

// Result is a capsule's negative control. Reason is empty for CanFail alone.
type Result struct {
	Control        Control
	Reason         string
	Counterfactual Counterfactual
}

// Counterfactual is a change that flips a state. Unless Checked, it is the
// sentence alone.
type Counterfactual struct {
	Path     string // from the capsule's root, as in declared.claims.1.value
	Old, New string // JSON text; Old is empty where the member was absent
	State    string // what the mirror gave once the change was applied
	Sentence string
	Checked  bool
}

// Version names one mirror. It rises whenever a result could change.
type Version struct {
	Kind    string
	Version int
}

// mirror is the rule of one kind.
type mirror struct {
	version int
	derive  func(inputs) verdict
	// sentence is the counterfactual of a capsule for which none was checked.
	sentence string
	// unchecked lists the states, besides UNCHECKABLE, in which no check ran.
	unchecked []string
}

// mirrors is written only while the package initialises.
var mirrors = map[string]*mirror{}

func register(kind string, m mirror) { mirrors[kind] = &m }

var unknownKind = &mirror{
	derive:   func(inputs) verdict { return unmirrored("no mirror for this kind") },
	sentence: "The state changes if what was observed changes.",
}

// Versions lists the mirrors by kind.
func Versions() []Version {
	versions := make([]Version, 0, len(mirrors))
	for kind, m := range mirrors {
		versions = append(versions, Version{kind, m.version})
	}
	slices.SortFunc(versions, func(a, b Version) int { return cmp.Compare(a.Kind, b.Kind) })
	return versions
}

// Checker runs mirrors. The zero value is ready; it serves one goroutine.
type Checker struct {
	// altered is the text of a member with a change applied, and parser reads it.
	altered []byte
	parser  wire.Parser
}

// Check runs the capsule's mirror. It never panics, and returns no string that shares memory with c.
func (k *Checker) Check(c *wire.Capsule) (result Result) {
	defer func() {
		// One strange capsule must not stop a run.
		if recover() != nil {
			result = unknownKind.sentenceOnly(Gap, "the mirror broke on this capsule")
		}
	}()
	return k.check(c)
}

func (k *Checker) check(c *wire.Capsule) Result {
	if c.IsObservation {
		return Result{NotApplicable, "its state is given, not derived", Counterfactual{Sentence: "The state changes if its source says another."}}
	}
	m, ok := mirrors[c.Kind]
	if !ok {
		m = unknownKind
	}
	in := inputsOf(c)
	v := m.derive(in)
	agrees := v.state != "" && v.state == c.State
	possible := slices.Contains(v.possible, c.State)
	noCheckRan := c.State == uncheckable || slices.Contains(m.unchecked, c.State)

	var result Result
	switch {
	case noCheckRan && (agrees || possible || v.unmirrored):
		result = m.sentenceOnly(NotApplicable, "no check ran for this state")
	case agrees:
		result = m.sentenceOnly(CanFail, "")
	case possible:
		result = m.sentenceOnly(Scheduled, v.reason)
	case v.state != "":
		return m.sentenceOnly(Gap, "the mirror gives "+v.state)
	case v.possible != nil:
		return m.sentenceOnly(Gap, "the capsule's inputs do not allow its state")
	default:
		return m.sentenceOnly(Gap, v.reason)
	}

	// A change proposed from a state other than the recorded one says nothing about it.
	if agrees || v.state == "" {
		if flip, ok := k.try(m, in, v.change); ok && flip.State != c.State {
			result.Counterfactual = flip
		}
	}
	if result.Control == CanFail && !result.Counterfactual.Checked {
		return m.sentenceOnly(Gap, "no altered input gave another state")
	}
	return result
}

func (m *mirror) sentenceOnly(control Control, reason string) Result {
	return Result{control, reason, Counterfactual{Sentence: m.sentence}}
}
