package mirror

import (
	"strings"
)

// versionParity is consistent when every surface states one version.
func versionParity(in inputs) verdict {
	claims := quoteList("declared.claims", in.declared.Get("claims"))
	quotes, ok := claims.quotes(make([]quote, 0, 8))
	if !ok || len(quotes) < 2 {
		return unexpected("declared.claims is not a list of two or more quoted values")
	}
	for i := range quotes {
		quotes[i].value = plainVersion(quotes[i].value)
	}
	common := commonest(quotes)
	others := make([]int, 0, 8)
	for i, q := range quotes {
		if q.value != common.value {
			others = append(others, i)
		}
	}
	if len(others) == 0 {
		last := len(quotes) - 1
		return gives(consistent, claims.setOne(last, otherString(quotes[last].raw),
			"The state changes if one surface states another version."))
	}
	return gives(inconsistent, claims.set(others, common.raw,
		"The state changes if every surface states the same version."))
}

// plainVersion drops what does not tell versions apart: space, case and a leading v.
func plainVersion(version string) string {
	version = strings.ToLower(strings.TrimSpace(version))
	if len(version) > 1 && version[0] == 'v' && '0' <= version[1] && version[1] <= '9' {
		return version[1:]
	}
	return version
}

// commonest returns the earliest quote of the most frequent value. Only the
// first few are candidates, so that a huge list takes linear time.
func commonest(quotes []quote) (best quote) {
	most := 0
	for _, candidate := range quotes[:min(len(quotes), 16)] {
		n := 0
		for i := range quotes {
			if quotes[i].value == candidate.value {
				n++
			}
		}
		if n > most {
			best, most = candidate, n
		}
	}
	return best
}
