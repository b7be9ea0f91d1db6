package wire

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"
)

// Tamper changes, in place, one hex character of the first source digest of a
// canonical capsule. It reports whether there was a digest.
func Tamper(line []byte) bool {
	last := firstDigest(sourcesOf(line))
	if last == 0 {
		return false
	}
	if line[last] == '0' {
		line[last] = '1'
	} else {
		line[last] = '0'
	}
	return true
}

// sourcesOf looks near the end first, where sorting puts the member. What is
// found there is the capsule's own, and not a nested one, if the rest of the line closes just one object.
func sourcesOf(line []byte) gjson.Result {
	if comma := bytes.LastIndex(line, []byte(`,"sources":`)); comma > 0 {
		line[comma] = '{'
		rest := borrow(line[comma:])
		sources, isOwn := gjson.Get(rest, "sources"), gjson.Valid(rest)
		if line[comma] = ','; isOwn {
			sources.Index += comma
			return sources
		}
	}
	return gjson.Get(borrow(line), "sources")
}

// firstDigest gives the offset of the last character of the first digest in value, or 0.
func firstDigest(value gjson.Result) (last int) {
	if value.Type == gjson.String {
		digest := strings.TrimPrefix(value.Str, "sha256:")
		if len(digest) >= 40 && len(digest) <= 128 && isLowerHex([]byte(digest)) {
			return value.Index + len(value.Raw) - len(`0"`)
		}
	}
	if value.Type == gjson.JSON {
		value.ForEach(func(_, inner gjson.Result) bool {
			last = firstDigest(inner)
			return last == 0
		})
	}
	return last
}
