package mirror

import (
	"strings"
)

// authClaimsKept is where the publisher cuts the list.
const authClaimsKept = 6

// authParity compares claims that authentication is required with each other,
// and with whether discovery was refused without credentials.
func authParity(in inputs) verdict {
	claims := quoteList("declared.declared", in.declared.Get("declared"))
	quotes, ok := claims.quotes(make([]quote, 0, authClaimsKept))
	// Claims are compared in pairs, so a list far past the cut is refused.
	if !ok || len(quotes) == 0 || len(quotes) > 10*authClaimsKept {
		return unexpected("declared.declared is not a short list of quoted values")
	}
	live, ok := readLive(in)
	if !ok {
		return unexpected(noLiveRead)
	}
	required, optional := make([]int, 0, authClaimsKept), make([]int, 0, authClaimsKept)
	for i, q := range quotes {
		switch q.value {
		case "true":
			required = append(required, i)
		case "false":
			optional = append(optional, i)
		default:
			return unexpected("an authentication claim is neither true nor false")
		}
	}
	hasResponded := live.state() == responded
	gated := live.state() == "AUTH_REQUIRED" && live.Get("http_status").Num() != 402 || hasResponded && live.toolsStatus() == "auth_required"
	open := hasResponded && !gated
	sameClass, otherClass := authDisputes(quotes, required, optional)

	state := uncheckable
	switch {
	case sameClass, otherClass && gated:
		state = inconsistent
	case len(required) > 0 && len(optional) > 0:
	case len(optional) > 0 && gated:
		state = inconsistent
	case len(optional) > 0 && open, len(required) > 0 && gated:
		state = consistent
	}

	var c change
	switch {
	case state == consistent && gated:
		c = claims.setOne(0, `"false"`, "The state changes if one surface says that authentication is not required.")
	case state == consistent:
		c = claims.setOne(0, `"true"`, "The state changes if one surface says that authentication is required.")
	case gated, state == inconsistent && len(optional) < len(required):
		c = claims.set(optional, `"true"`, "The state changes if every surface says that authentication is required.")
	default:
		c = claims.set(required, `"false"`, "The state changes if no surface says that authentication is required.")
	}
	if len(quotes) == authClaimsKept {
		return gives(state, c).unless(listWasCut, statesAfterCut)
	}
	return gives(state, c)
}

// authDisputes reports whether two surfaces disagree, in claims of the same
// class (registry header or card) and of different classes.
func authDisputes(quotes []quote, required, optional []int) (sameClass, otherClass bool) {
	isHeader := func(i int) bool { return strings.HasPrefix(quotes[i].path(), "remotes[].headers[") }
	for _, yes := range required {
		for _, no := range optional {
			switch {
			case quotes[yes].surface() == quotes[no].surface():
			case isHeader(yes) == isHeader(no):
				sameClass = true
			default:
				otherClass = true
			}
		}
	}
	return sameClass, otherClass
}
