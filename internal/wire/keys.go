package wire

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Key is an Ed25519 public key under its DID URL.
type Key struct {
	ID string `json:"id"`
	// X is the key as a JWK holds it: unpadded base64url.
	X string `json:"x"`
}

// BoardKey is the key that councilof.ai signs with.
var BoardKey = Key{ID: "did:web:csoai.org#board-attestation-1", X: "k2fPWb6ctyu8l5at8FYgHsHFit_qoT-DssW3VNbCAXA"}

// Publisher is the DID that a key id belongs to.
func Publisher(keyID string) string {
	did, _, _ := strings.Cut(keyID, "#")
	return did
}

// IsSynthetic reports whether a publisher lives under .example, where no real one can.
func IsSynthetic(did string) bool { return strings.HasSuffix(did, ".example") }

// Keys are the keys that are trusted. Several may have one id.
type Keys []Key

// Find gives the first key with that id.
func (keys Keys) Find(id string) (Key, bool) {
	i := slices.IndexFunc(keys, func(k Key) bool { return k.ID == id })
	if i < 0 {
		return Key{}, false
	}
	return keys[i], true
}

func (keys Keys) String() string {
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = key.ID
	}
	return strings.Join(slices.Compact(ids), " or ")
}

func (k Key) public() (ed25519.PublicKey, error) {
	raw, err := base64.RawURLEncoding.DecodeString(k.X)
	if err != nil || len(raw) != ed25519.PublicKeySize {
		return nil, fmt.Errorf("key %s is not 32 bytes of base64url", k.ID)
	}
	return raw, nil
}

// DIDDocument is the part of a DID document that holds keys.
type DIDDocument struct {
	ID      string               `json:"id"`
	Methods []verificationMethod `json:"verificationMethod"`
}

type verificationMethod struct {
	ID  string `json:"id"`
	JWK struct {
		Type  string `json:"kty"`
		Curve string `json:"crv"`
		X     string `json:"x"`
	} `json:"publicKeyJwk"`
}

// DIDDocumentOf is the document that ParseKeys reads keys of one publisher from.
func DIDDocumentOf(keys ...Key) DIDDocument {
	document := DIDDocument{ID: Publisher(keys[0].ID), Methods: make([]verificationMethod, len(keys))}
	for i, key := range keys {
		method := &document.Methods[i]
		method.ID, method.JWK.Type, method.JWK.Curve, method.JWK.X = key.ID, "OKP", "Ed25519", key.X
	}
	return document
}

// ParseKeys takes the key with that fragment from a DID document. Without a fragment it takes all
// of an observer's keys; a publisher's must then leave no choice, since its other keys serve other purposes.
func ParseKeys(data []byte, fragment string) (Keys, error) {
	var document DIDDocument
	if err := decode(data, &document); err != nil {
		return nil, err
	}
	var keys Keys
	for _, method := range document.Methods {
		if strings.HasPrefix(method.ID, "#") {
			method.ID = document.ID + method.ID
		}
		if method.JWK.Curve == "Ed25519" {
			keys = append(keys, Key{ID: method.ID, X: method.JWK.X})
		}
	}
	key, found := keys.Find(document.ID + "#" + fragment)
	switch {
	case len(keys) == 0:
		return nil, errors.New("found no Ed25519 publicKeyJwk under verificationMethod, wanted a DID document")
	case fragment == "" && len(keys) > 1 && !IsObserver(document.ID):
		return nil, fmt.Errorf("the document has %d keys; name one as FILE#FRAGMENT: %s", len(keys), keys)
	case fragment != "" && !found:
		return nil, fmt.Errorf("no such key: found #%s, wanted %s", fragment, keys)
	case fragment != "":
		keys = Keys{key}
	}
	for _, key := range keys {
		if _, err := key.public(); err != nil {
			return nil, err
		}
	}
	return keys, nil
}
