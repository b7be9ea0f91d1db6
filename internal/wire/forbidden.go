package wire

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A capsule measures and decides nothing, so the format bans the words of a
// decision from its keys and values.

// checkKey refuses a forbidden member name, in any case.
func checkKey(name []byte) error {
	var lower [len("recommended_action")]byte
	if len(name) < len("gate") || len(name) > len(lower) {
		return nil
	}
	switch name[0] | 0x20 {
	case 'a', 'd', 'e', 'g', 'h', 'p', 'r':
	default:
		return nil
	}
	for i, c := range name {
		if 'A' <= c && c <= 'Z' {
			c |= 0x20
		}
		lower[i] = c
	}
	switch string(lower[:len(name)]) {
	case "decision", "decisions", "decided", "allow", "allowed", "allowlist", "hold", "held", "reject", "rejection",
		"approve", "approved", "approval", "admit", "admitted", "admission", "authority", "authorisation",
		"authorization", "authorized_action", "permit", "permitted", "permission", "grant", "granted", "enforce",
		"enforcement", "action", "recommended_action", "gate", "gate_result":
		return fmt.Errorf("forbidden key %q: a capsule records no decision", name)
	}
	return nil
}

// checkValue refuses a forbidden string, given with its quotes, however it is padded.
func checkValue(quoted []byte) error {
	text := quoted[1 : len(quoted)-1]
	if len(text) < len("HOLD") {
		return nil
	}
	if first := text[0]; first > ' ' && first < 'A' || first > 'R' && first != '\\' && first < utf8.RuneSelf {
		return nil // neither padding nor the first letter of any such word
	}
	switch word := strings.TrimSpace(unquote(quoted)); word {
	case "ALLOW", "HOLD", "REJECT", "DENY", "APPROVE", "APPROVED", "ADMIT", "ADMITTED", "BLOCK", "PERMIT", "GRANT":
		return fmt.Errorf("forbidden value %q: a capsule records no decision", word)
	}
	return nil
}
