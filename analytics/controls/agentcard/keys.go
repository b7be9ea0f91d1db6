package agentcard

import (
	"context"
	"crypto"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/tidwall/gjson"
)

// keyTypes gives the JWK type of each algorithm that is accepted.
var keyTypes = map[string]string{
	"ES256": "EC", "ES384": "EC", "ES512": "EC",
	"RS256": "RSA", "RS384": "RSA", "RS512": "RSA",
	"PS256": "RSA", "PS384": "RSA", "PS512": "RSA",
	"EdDSA": "OKP", "Ed25519": "OKP",
}

var errKeyMissing = errors.New("key missing")

// findKeys follows the first pointer that the header has: jwk, jku, or a did:web kid.
func findKeys(ctx context.Context, h header, keyType string, source Source) ([]crypto.PublicKey, error) {
	jwk, jku, kid := h.get("jwk"), h.get("jku").Str, h.get("kid")
	var address string
	var pick func(document gjson.Result) []gjson.Result
	switch {
	case jwk.IsObject():
		if keys := usableKeys([]gjson.Result{jwk}, keyType); keys != nil {
			return keys, nil
		}
		return nil, errors.New("the embedded key is unusable")
	case strings.HasPrefix(jku, "https://"):
		address, pick = jku, func(set gjson.Result) []gjson.Result { return keysOfSet(set, kid) }
	case strings.HasPrefix(kid.Str, "did:web:"):
		did, fragment, _ := strings.Cut(kid.Str, "#")
		address, pick = didURL(did), func(document gjson.Result) []gjson.Result { return keysOfDID(document, fragment) }
	default:
		return nil, errors.New("a signature points to no key")
	}

	body, err := source.Fetch(ctx, Request{URL: address})
	if err != nil {
		return nil, fmt.Errorf("%w: %.200q: %w", errKeyMissing, address, err)
	}
	keys := usableKeys(pick(gjson.ParseBytes(withoutBOM(body))), keyType)
	if keys == nil {
		return nil, fmt.Errorf("%w: %.200q has no usable %s key with the signature's kid", errKeyMissing, address, keyType)
	}
	return keys, nil
}

func keysOfSet(set, kid gjson.Result) []gjson.Result {
	return slices.DeleteFunc(set.Get("keys").Array(), func(jwk gjson.Result) bool {
		return kid.Type != gjson.Null && jwk.Get("kid").String() != kid.String()
	})
}

func keysOfDID(document gjson.Result, fragment string) (jwks []gjson.Result) {
	for _, method := range document.Get("verificationMethod").Array() {
		jwk := method.Get("publicKeyJwk")
		if jwk.IsObject() && (fragment == "" || strings.HasSuffix(method.Get("id").Str, "#"+fragment)) {
			jwks = append(jwks, jwk)
		}
	}
	return jwks
}

// didURL is where the did:web method keeps a DID's document.
func didURL(did string) string {
	host, folder, hasPath := strings.Cut(strings.TrimPrefix(did, "did:web:"), ":")
	if !hasPath {
		folder = ".well-known"
	}
	if withPort, err := url.PathUnescape(host); err == nil {
		host = withPort
	}
	return "https://" + host + "/" + strings.ReplaceAll(folder, ":", "/") + "/did.json"
}

// maxModulus is the base64url length of a 16,384-bit RSA key. A longer one
// would only serve to make verification slow.
const maxModulus = 2731

func usableKeys(jwks []gjson.Result, keyType string) (keys []crypto.PublicKey) {
	for _, jwk := range jwks[:min(len(jwks), maxTried)] {
		// Only the public numbers are read, so that a stray certificate or
		// private part does not make a good key unusable.
		public := object{"kty": keyType, "crv": jwk.Get("crv").Str}
		for _, name := range []string{"x", "y", "n", "e"} {
			if number := jwk.Get(name); number.Type == gjson.String && len(number.Str) <= maxModulus {
				public[name] = base64URL(number.Str)
			}
		}
		var key jose.JSONWebKey
		if jwk.Get("kty").Str == keyType && key.UnmarshalJSON(canonical(public)) == nil && key.Valid() {
			keys = append(keys, key.Key)
		}
	}
	return keys
}
