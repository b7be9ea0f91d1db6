package mirror

import "github.com/tidwall/gjson"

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
	claim, declared, observed, differential string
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

// members calls visit for each member of value if it is an object, in one pass.
func members(value gjson.Result, visit func(name string, value gjson.Result)) {
	if value.IsObject() {
		value.ForEach(func(name, value gjson.Result) bool {
			visit(name.Str, value)
			return true
		})
	}
}

// isNull tells a null from an absent member, to which gjson gives the same type.
func isNull(value gjson.Result) bool { return value.Raw == "null" }
