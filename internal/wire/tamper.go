package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Tamper changes one hex character of the first source digest, in the very bytes
// that the capsule was parsed from. It reports whether there was a digest.
func (c *Capsule) Tamper() bool {
	sources := c.sources.value
	last := firstDigest(gjson.Parse(borrow(sources)))
	if last == 0 {
		return false
	}
	if sources[last] == '0' {
		sources[last] = '1'
	} else {
		sources[last] = '0'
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
