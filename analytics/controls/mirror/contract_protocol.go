package mirror

import (
	"cmp"
	"slices"
	"strings"
)

const (
	protocolClaimsKept = 4 // where the publisher cuts the list
	defaultRequested   = "2025-11-25"
)

// protocolParity compares the declared protocol versions with the negotiated one.
func protocolParity(in inputs) verdict {
	claims := quoteList("declared.declared", in.declared.Get("declared"))
	quotes, ok := claims.quotes(make([]quote, 0, protocolClaimsKept))
	if !ok || len(quotes) == 0 {
		return unexpected("declared.declared is not a list of quoted values")
	}
	live, ok := readLive(in)
	if !ok {
		return unexpected(noLiveRead)
	}
	agreed := live.Get("protocol_version")
	negotiated := agreed.Str()
	if live.state() != responded || negotiated == "" {
		return gives(uncheckable, change{})
	}
	requested := cmp.Or(live.Get("protocol_version_requested").Str(), defaultRequested)
	declined := requested != negotiated

	contradicting, silent := make([]int, 0, protocolClaimsKept), make([]int, 0, protocolClaimsKept)
	var unsure []int // lists whose lost end could name either version
	for i, q := range quotes {
		isList := strings.HasPrefix(q.value, "[")
		isCut := isList && !strings.HasSuffix(q.value, "]")
		speaks := declaresVersion(q.value, negotiated)
		switch {
		case declined && declaresVersion(q.value, requested), isList && !isCut && !speaks:
			contradicting = append(contradicting, i)
		case isCut && (declined || !speaks):
			unsure = append(unsure, i)
		case !speaks:
			silent = append(silent, i)
		}
	}

	const agree = "The state changes if the surfaces declare the negotiated version."
	var v verdict
	switch {
	case len(contradicting) > 0:
		contradicting = append(contradicting, unsure...)
		slices.Sort(contradicting)
		return gives(inconsistent, claims.set(contradicting, agreed.Raw(), agree))
	case len(unsure) > 0:
		return needs("needs the end of a value cut at 160 characters", parityStates)
	case len(silent) > 0:
		v = gives(uncheckable, claims.set(silent, agreed.Raw(), agree))
	default:
		v = gives(consistent, claims.setOne(0, `"[]"`,
			"The state changes if one surface lists versions without the negotiated one."))
	}
	if len(quotes) == protocolClaimsKept {
		return v.unless(listWasCut, statesAfterCut)
	}
	return v
}

// declaresVersion reports whether value is version, or a JSON array, perhaps
// cut short, that holds it.
func declaresVersion(value, version string) bool {
	if strings.HasPrefix(value, "[") {
		return strings.Contains(value, `"`+version+`"`)
	}
	return value == version
}
