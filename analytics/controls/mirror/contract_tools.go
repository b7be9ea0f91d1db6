package mirror

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// toolSet is a declaration "n=4" or "n=4 sha256=H", and its place in its list.
type toolSet struct {
	entry     int
	count     int64
	hash, raw string
}

// toolsParity compares declared tool counts and name hashes with the live list.
func toolsParity(in inputs) verdict {
	live, ok := readLive(in)
	if !ok {
		return unexpected(noLiveRead)
	}
	claims := quoteList("declared.declared", in.declared.Get("declared"))
	if !claims.array.Exists() {
		// Where two surfaces disagree the publisher keeps only that pair. Its
		// values are compared like any others: being there proves nothing.
		claims = quoteList("differential.conflict", in.differential.Get("conflict"))
	}
	if !claims.array.Exists() {
		return gives(uncheckable, change{})
	}
	sets, ok := toolSets(claims, make([]toolSet, 0, 8))
	switch {
	case !ok:
		return unexpected("the tool declarations are not a list of counts and hashes")
	case live.state() != responded || live.toolsStatus() != "ok" || live.Get("tools_complete").Raw() != "true":
		return toolsAmongThemselves(claims, sets)
	case !live.Get("n_tools").IsNumber():
		return unexpected("observed.live_read.n_tools is not a number")
	case len(sets) == 0:
		return gives(uncheckable, change{})
	}
	return toolsAgainstLive(claims, sets, live, in.declared.Get("public_list").At(0).Exists())
}

// toolSets appends the declarations in claims, leaving out the live list's own quote.
func toolSets(claims list, into []toolSet) ([]toolSet, bool) {
	quotes, ok := claims.quotes(make([]quote, 0, 8))
	for i, q := range quotes {
		if q.surface() == "live tools/list" {
			continue
		}
		count, hash, _ := strings.Cut(q.value, " sha256=")
		digits, labelled := strings.CutPrefix(count, "n=")
		n, err := strconv.ParseInt(digits, 10, 64)
		ok = ok && labelled && err == nil
		into = append(into, toolSet{i, n, hash, q.raw})
	}
	return into, ok
}

// toolsAgainstLive wants each declaration to equal the live list or, when the
// service names some tools as public, only to cover it.
func toolsAgainstLive(claims list, sets []toolSet, live liveRead, hasPublicList bool) verdict {
	tools, namesHash := int64(live.Get("n_tools").Num()), live.Get("tool_names_sha256").Str()
	differing := make([]int, 0, 8)
	contradicted := false
	for _, set := range sets {
		otherNames := set.hash != "" && set.hash != namesHash
		contradicts := set.count < tools || !hasPublicList && (otherNames || set.count > tools)
		if contradicts || otherNames {
			differing = append(differing, set.entry)
		}
		contradicted = contradicted || contradicts
	}
	switch {
	case contradicted:
		value := "n=" + number(tools)
		if namesHash != "" {
			value += " sha256=" + namesHash
		}
		return gives(inconsistent, claims.set(differing, string(gjson.AppendJSONString(nil, value)),
			"The state changes if the surfaces declare the live tools."))
	case len(differing) > 0:
		return needs("needs the declared and the live tool names", parityStates)
	case tools == 0:
		return gives(consistent, change{"observed.live_read.n_tools", number(sets[0].count + 1),
			"The state changes if the server lists more tools than are declared."})
	}
	return gives(consistent, claims.setOne(sets[0].entry, `"n=`+number(tools-1)+`"`,
		"The state changes if one surface declares fewer tools than the server lists."))
}

// toolsAmongThemselves is all that can be checked without a whole live list.
func toolsAmongThemselves(claims list, sets []toolSet) verdict {
	lists := slices.DeleteFunc(sets, func(set toolSet) bool { return set.hash == "" })
	var differing []int
	for _, set := range lists {
		if set.hash != lists[0].hash {
			differing = append(differing, set.entry)
		}
	}
	if differing == nil {
		return gives(uncheckable, change{})
	}
	return gives(inconsistent, claims.set(differing, lists[0].raw,
		"The state changes if the surfaces declare the same tools."))
}
