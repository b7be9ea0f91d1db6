package wire

import "bytes"

// Tamper changes one hex character of the first source digest, in the very bytes
// that the capsule was parsed from. It reports whether there was a digest.
func (c *Capsule) Tamper() bool {
	digest := firstDigest(c.sources)
	if digest == nil {
		return false
	}
	if last := &digest[len(digest)-1]; *last == '0' {
		*last = '1'
	} else {
		*last = '0'
	}
	return true
}

func firstDigest(value Value) []byte {
	if text := value.bytes(); value.IsString() {
		digest := bytes.TrimPrefix(text[1:len(text)-1], []byte("sha256:"))
		if len(digest) >= 40 && len(digest) <= 128 && isLowerHex(digest) {
			return digest
		}
	}
	for _, inner := range value.Items() {
		if digest := firstDigest(inner); digest != nil {
			return digest
		}
	}
	return nil
}
