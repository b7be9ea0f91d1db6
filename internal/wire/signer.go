package wire

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Signer writes what Signed verifies.
type Signer struct {
	Key     Key
	private ed25519.PrivateKey
}

// NewSigner signs under keyID.
func NewSigner(keyID string, private ed25519.PrivateKey) Signer {
	return Signer{Key{ID: keyID, X: base64.RawURLEncoding.EncodeToString(private[ed25519.SeedSize:])}, private}
}

// Sign gives any document a sidecar.
func (s Signer) Sign(document []byte, payload Payload) Signed {
	payload.Schema, payload.Artifact.SHA256 = PayloadSchema, Sum(document)
	payload.Artifact.Schema = strings.ToValidUTF8(gjson.GetBytes(document, "schema").Str, "?")
	message, _ := SignedBytes(Indented(payload)) // our own JSON is valid
	signature := Signature{KeyID: s.Key.ID, Algorithm: "Ed25519", PayloadSHA256: Sum(message), Hex: hex.EncodeToString(ed25519.Sign(s.private, message))}
	return Signed{Document: document, Sidecar: Indented(Sidecar{Schema: SidecarSchema, Payload: message, Signature: signature})}
}

// Indented writes one of this package's documents, or a struct around one.
func Indented[T any](document T) []byte {
	text, err := json.Marshal(document, jsontext.WithIndent(" "), json.Deterministic(true))
	if err != nil {
		panic(err) // these types always marshal
	}
	return append(text, '\n')
}

// SignedBatch is a record with its signature, and the ids of its capsules in ascending order.
type SignedBatch struct {
	Signed
	Record Record
	IDs    []Hash
}

// List fills in an index's batches, its total and its roots.
func (x *Index) List(batches []SignedBatch) {
	x.Batches, x.Capsules = nil, 0
	var ids, roots []Hash
	for _, batch := range batches {
		x.Batches = append(x.Batches, IndexEntry{Summary: batch.Record.Summary, RecordSHA256: Sum(batch.Document), CapsulesSHA256: batch.Record.File.SHA256})
		x.Capsules += len(batch.IDs)
		ids, roots = append(ids, batch.IDs...), append(roots, batch.Record.Root)
	}
	slices.SortFunc(ids, Hash.Compare)
	slices.SortFunc(roots, Hash.Compare)
	x.Root, x.RootOfRoots = Root(ids), Root(roots)
}
