package wire

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The schemas of a sidecar and of the payload in it.
const (
	SidecarSchema = "csoai.signed-run/0.1"
	PayloadSchema = "csoai.signed-artifact/0.1"
)

// Signed is a record or an index, as served, with its sidecar.
type Signed struct {
	// Name and SidecarName say where the two files were found, for messages.
	Name, SidecarName string
	Document, Sidecar []byte
}

// Sidecar is the file X.signed.json beside a signed file X.json.
type Sidecar struct {
	Schema    string         `json:"schema"`
	Payload   jsontext.Value `json:"payload"`
	Signature Signature      `json:"signature"`
}

// Signature signs the canonical form of a sidecar's payload.
type Signature struct {
	KeyID         string `json:"did"`
	Algorithm     string `json:"alg"`
	Hex           string `json:"sig_ed25519"`
	PayloadSHA256 Hash   `json:"payload_sha256"`
}

// Payload is what is signed: the document's hash, and some of its figures again.
type Payload struct {
	Schema   string `json:"schema"`
	Artifact struct {
		SHA256 Hash   `json:"sha256"`
		Schema string `json:"schema"`
	} `json:"artifact"`
	MerkleRoot Hash `json:"merkle_root,omitzero"`
	IndexRoot  Hash `json:"index_root,omitzero"`
	Capsules   int  `json:"n_capsules,omitzero"`
}

// SignedBytes is the message that a signature over payload covers.
func SignedBytes(payload jsontext.Value) ([]byte, error) {
	message := payload.Clone()
	// Numbers keep their text: the publisher sorts and compacts, and no more.
	err := message.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false))
	return message, err
}

// ClaimedRoot is the batch root that a sidecar states, if its payload is whole. It is not verified.
func (s Signed) ClaimedRoot() Hash {
	var sidecar Sidecar
	var payload Payload
	if decode(s.Sidecar, &sidecar) != nil {
		return Hash{}
	}
	message, err := SignedBytes(sidecar.Payload)
	if err != nil || Sum(message) != sidecar.Signature.PayloadSHA256 || decode(message, &payload) != nil {
		return Hash{}
	}
	return payload.MerkleRoot
}

// verify requires that one of keys signed the document, and says which.
func (s Signed) verify(keys Keys) (payload Payload, keyID string, err error) {
	if s.Sidecar == nil {
		return payload, "", At(s.Name, 0, errors.New("unsigned: there is no .signed.json file beside it"))
	}
	var sidecar Sidecar
	if err := decode(s.Sidecar, &sidecar); err != nil {
		return payload, "", At(s.SidecarName, 0, err)
	}
	if sidecar.Schema != SidecarSchema {
		return payload, "", At(s.SidecarName, 0, unknownSchema(sidecar.Schema, SidecarSchema))
	}
	message, err := SignedBytes(sidecar.Payload)
	if err == nil {
		err = decode(message, &payload)
	}
	if err = cmp.Or(err, expect("payload hash does not recompute", Sum(message), sidecar.Signature.PayloadSHA256)); err != nil {
		return payload, "", At(s.SidecarName, 0, err)
	}
	// The signer comes last, so that only a file that is otherwise whole waits for its key.
	if err := checkDocumentHash(s.Document, payload.Artifact.SHA256); err != nil {
		return payload, "", At(s.Name, 0, err)
	}
	if err := sidecar.Signature.check(message, keys); err != nil {
		return payload, "", At(s.SidecarName, 0, err)
	}
	if payload.Schema != PayloadSchema {
		return payload, "", At(s.SidecarName, 0, unknownSchema(payload.Schema, PayloadSchema))
	}
	return payload, sidecar.Signature.KeyID, nil
}

// check tries each key of the signer's id: a publisher may replace a key and keep its id.
func (s Signature) check(message []byte, keys Keys) error {
	if _, trusted := keys.Find(s.KeyID); !trusted {
		fault := Mismatch("unknown signer (to trust a key, pass --key DID.json)", s.KeyID, keys.String())
		fault.Retry = true
		return fault
	}
	if err := expect("signature algorithm", s.Algorithm, "Ed25519"); err != nil {
		return err
	}
	signature, malformed := hex.DecodeString(s.Hex)
	for _, key := range keys {
		if public, err := key.public(); key.ID == s.KeyID && err == nil && malformed == nil && ed25519.Verify(public, message, signature) {
			return nil
		}
	}
	return &Fault{Cause: "signature does not verify under " + s.KeyID + " (if the publisher has replaced that key, pass --key DID.json)", Retry: malformed == nil}
}

func checkDocumentHash(document []byte, signed Hash) error {
	cause := "not the file that was signed"
	asServed := bytes.ReplaceAll(bytes.TrimPrefix(document, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	if len(asServed) != len(document) && Sum(asServed) == signed {
		cause = "its line ends were converted to CRLF, or a byte order mark was added, so its signature fails (copy it again as binary; in git, set core.autocrlf=false)"
	}
	return expect(cause, Sum(document), signed)
}

// decode reads a JSON document, with or without a byte order mark. Duplicate keys are refused.
func decode[T any](data []byte, into *T) error {
	if len(data) > MaxDocumentBytes {
		return ErrDocumentTooLarge
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return err
	}
	return invalidJSON(json.Unmarshal(text, into))
}

// ErrDocumentTooLarge refuses a record, index or sidecar.
var ErrDocumentTooLarge = fmt.Errorf("document is over the limit of %d MiB", MaxDocumentBytes>>20)
