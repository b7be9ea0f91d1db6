package agentcard

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/tidwall/gjson"
)

// maxTried bounds the signatures of a card, and the keys of a signature.
const maxTried = 5

// signature is one entry of a card's signatures, with its keys. It has either
// keys or a problem.
type signature struct {
	jws       *jose.JSONWebSignature
	keys      []crypto.PublicKey
	unencoded bool // RFC 7797, which neither A2A rule allows
	problem   error
}

type signatures []signature

func readSignatures(ctx context.Context, entries []gjson.Result, source Source) signatures {
	var all signatures
	for _, entry := range entries[:min(len(entries), maxTried)] {
		s, err := readSignature(ctx, entry, source)
		s.problem = err
		all = append(all, s)
	}
	return all
}

// header is a signature's JOSE header. Protected values override the others.
type header struct{ protected, unprotected gjson.Result }

func (h header) get(name string) gjson.Result {
	if value := h.protected.Get(name); value.Exists() {
		return value
	}
	return h.unprotected.Get(name)
}

func readSignature(ctx context.Context, entry gjson.Result, source Source) (signature, error) {
	protected, value := entry.Get("protected"), entry.Get("signature")
	decoded, err := base64.RawURLEncoding.DecodeString(protected.Str)
	if err != nil || !gjson.ValidBytes(decoded) || value.Type != gjson.String {
		return signature{}, errors.New("a signature entry is malformed")
	}
	h := header{gjson.ParseBytes(decoded), entry.Get("header")}
	algorithm := h.get("alg").Str
	keyType, ok := keyTypes[algorithm]
	if !ok {
		return signature{}, fmt.Errorf("no public key verifies the algorithm %.20q", algorithm)
	}
	// Only alg is passed on from the unprotected header; the keys are chosen here.
	jws, err := jose.ParseSignedJSON(string(canonical(object{
		"protected": protected.Str, "header": object{"alg": algorithm}, "payload": "", "signature": base64URL(value.Str),
	})), []jose.SignatureAlgorithm{jose.SignatureAlgorithm(algorithm)})
	if err != nil {
		return signature{}, fmt.Errorf("a signature entry is malformed: %w", err)
	}
	keys, err := findKeys(ctx, h, keyType, source)
	return signature{jws: jws, keys: keys, unencoded: h.protected.Get("b64").Type == gjson.False}, err
}

// base64URL forgives padding and the standard alphabet, which signers often use.
var base64URL = strings.NewReplacer("=", "", "+", "-", "/", "_").Replace

func (s signature) accepts(payload []byte) bool {
	return slices.ContainsFunc(s.keys, func(key crypto.PublicKey) bool {
		if edwards, ok := key.(ed25519.PublicKey); ok && s.jws.Signatures[0].Header.Algorithm == "Ed25519" {
			key = fullySpecified(edwards)
		}
		return s.jws.DetachedVerify(payload, key) == nil
	})
}

// fullySpecified lets go-jose verify alg Ed25519, which it knows only as EdDSA.
type fullySpecified ed25519.PublicKey

func (key fullySpecified) VerifyPayload(input, signature []byte, _ jose.SignatureAlgorithm) error {
	return ed25519.VerifyWithOptions(ed25519.PublicKey(key), input, signature, &ed25519.Options{})
}

// state needs a usable key that rejects to say FAILED.
func (s signature) state(payload []byte) string {
	switch {
	case s.problem != nil:
		return uncheckable
	case !s.unencoded && s.accepts(payload):
		return verified
	}
	return failed
}

// covers finds the serialisation that was signed.
func (s signature) covers(candidates []serialisation) (serialisation, bool) {
	for _, candidate := range candidates {
		if s.accepts(candidate.text) {
			if s.unencoded {
				candidate.name += ", not base64url-encoded"
			}
			return candidate, true
		}
	}
	return serialisation{}, false
}

// state is FAILED if any signature is, or else VERIFIED if any is.
func (all signatures) state(payload []byte) string {
	state := uncheckable
	for _, s := range all {
		switch s.state(payload) {
		case failed:
			return failed
		case verified:
			state = verified
		}
	}
	return state
}

// problems returns one that another source might cure, and one that none can.
func (all signatures) problems() (missing, unusable error) {
	for _, s := range slices.Backward(all) {
		if errors.Is(s.problem, errKeyMissing) {
			missing = s.problem
		} else if s.problem != nil {
			unusable = s.problem
		}
	}
	return missing, unusable
}
