package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Tamper changes, in place, one hex character of the first source digest of a
// canonical capsule. It reports whether there was a digest.
func Tamper(line []byte) bool {
	last := firstDigest(gjson.Get(borrow(line), "sources"))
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
