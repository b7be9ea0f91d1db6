package mirror

import "almanac/internal/wire"

// States that several kinds share.
const (
	consistent   = "CONSISTENT"
	inconsistent = "INCONSISTENT"
	measured     = "MEASURED"
	uncheckable  = "UNCHECKABLE"
)

// inputs is all that a mirror sees: a capsule without its recorded state.
type inputs struct {
	subject                                 string
	claim, declared, observed, differential wire.Value
}

func inputsOf(c *wire.Capsule) inputs {
	return inputs{c.Subject, c.Claim, c.Declared, c.Observed, c.Differential}
}

// verdict is what a mirror makes of its inputs. None of its strings but
// change.value may share memory with them.
type verdict struct {
	state      string   // the state that the inputs give, if they give one
	change     change   // what should give another state
	possible   []string // states that something outside the capsule could give
	reason     string   // what that is, or why the inputs were not understood
	unmirrored bool     // no rule is known for capsules of this sort
}

// gives is the verdict that the inputs settle the state.
func gives(state string, c change) verdict { return verdict{state: state, change: c} }

// needs is the verdict that something outside the capsule chooses among states.
func needs(reason string, possible []string) verdict { return verdict{}.unless(reason, possible) }

// unless admits that something outside the capsule could overturn v.
func (v verdict) unless(reason string, possible []string) verdict {
	v.reason, v.possible = reason, possible
	return v
}

// unexpected is the verdict on a shape that the rule does not cover.
func unexpected(what string) verdict { return verdict{reason: "unexpected shape: " + what} }

func unmirrored(reason string) verdict { return verdict{reason: reason, unmirrored: true} }

// isBlank is true for null and for an absent member.
func isBlank(value wire.Value) bool { return value.IsNull() || !value.Exists() }
