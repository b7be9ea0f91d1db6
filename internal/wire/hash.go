// Package wire is the publisher's format and every check on it: capsules and
// their RFC 8785 ids, RFC 6962 roots, batch records, indexes and Ed25519
// sidecars. It opens no file and no connection.
package wire

import (
	"bytes"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
)

// Hash is a SHA-256 digest. Its text form is 64 lower-case hex digits.
type Hash [sha256.Size]byte

// Sum hashes data.
func Sum(data []byte) Hash { return sha256.Sum256(data) }

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Short is enough of the hash to tell batches apart in a message.
func (h Hash) Short() string { return h.String()[:12] }

// Compare orders hashes as their text is ordered.
func (h Hash) Compare(other Hash) int { return bytes.Compare(h[:], other[:]) }

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != 2*len(h) || !isLowerHex(text) {
		return fmt.Errorf("found %.80q, wanted 64 lower-case hex digits", text)
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Value implements driver.Valuer: the warehouse holds hashes as text.
func (h Hash) Value() (driver.Value, error) { return h.String(), nil }

// Scan implements sql.Scanner.
func (h *Hash) Scan(value any) error { return h.UnmarshalText(fmt.Append(nil, value)) }

func isLowerHex(text []byte) bool {
	for _, c := range text {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return true
}
