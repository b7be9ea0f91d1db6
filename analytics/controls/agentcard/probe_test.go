package agentcard

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/tidwall/gjson"
)

// A synthetic card, and its payloads written out by hand.
const (
	cardURL      = "https://a.example/.well-known/agent-card.json"
	keysURL      = "https://a.example/.well-known/jwks.json"
	served       = `{"name": "é<", "x": {"n": 1.0, "s": ""}, "securitySchemes": {}}`
	withDefaults = `{"name":"é<","securitySchemes":{},"x":{"n":1,"s":""}}`
	bySpec       = `{"name":"é<","x":{"n":1,"s":""}}`
	byJKU        = `{"alg":"EdDSA","kid":"k","jku":"` + keysURL + `"}`
)

var (
	key      = ed25519.NewKeyFromSeed(make([]byte, 32))
	otherKey = ed25519.NewKeyFromSeed([]byte(strings.Repeat("o", 32)))
	keySet   = Document{URL: keysURL, Body: []byte(`{"keys":[` + jwk(otherKey, "old") + "," + jwk(key, "k") + `]}`)}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func jwk(key crypto.Signer, kid string) string {
	return string(must(jose.JSONWebKey{Key: key.Public(), KeyID: kid}.MarshalJSON()))
}

func encode(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

// sign makes a signature entry without go-jose.
func sign(key ed25519.PrivateKey, protected, payload string) string {
	return entry(protected, ed25519.Sign(key, []byte(encode(protected)+"."+encode(payload))))
}

func entry(protected string, signature []byte) string {
	return fmt.Sprintf(`{"protected":%q,"signature":%q}`, encode(protected), encode(string(signature)))
}

func signedCard(entries ...string) string {
	return strings.TrimSuffix(served, "}") + `, "signatures": [` + strings.Join(entries, ",") + "]}"
}

func probeCard(t *testing.T, card, state string, documents ...Document) Finding {
	t.Helper()
	source := append(Evidence{{URL: cardURL, Body: []byte(card)}}, documents...)
	return probeTwice(t, Subject{cardURL, hashOf([]byte(card)), state}, source)
}

// probeTwice also shows that the evidence alone gives the finding again.
func probeTwice(t *testing.T, subject Subject, source Source) Finding {
	t.Helper()
	finding := Probe(t.Context(), subject, source)
	if again := Probe(t.Context(), subject, finding.Evidence); !reflect.DeepEqual(again, finding) {
		t.Errorf("the evidence gives %+v, not %+v", again, finding)
	}
	return finding
}

func expect(t *testing.T, got Finding, control Control, reason string) {
	t.Helper()
	if got.Control != control || !strings.Contains(got.Reason, reason) || got.Counterfactual.Sentence == "" {
		t.Errorf("got %s (%s), want %s (%s)", got.Control, got.Reason, control, reason)
	}
}

// expectVerified pairs the acceptance with a tampered twin.
func expectVerified(t *testing.T, card string, documents ...Document) {
	t.Helper()
	got := probeCard(t, card, verified, documents...)
	expect(t, got, CanFail, "")
	flip := got.Counterfactual
	if !flip.Checked || flip.Path != "card.name" || flip.State != failed {
		t.Fatalf("got %+v", flip)
	}
	tampered := strings.Replace(card, flip.Old, flip.New, 1)
	expect(t, probeCard(t, tampered, verified, documents...), Gap, "the verifier gives FAILED")
	expect(t, probeCard(t, tampered, failed, documents...), CannotConstruct, "")
}

func TestRealCard(t *testing.T) {
	root := os.Getenv("ALMANAC_TEST_DATA")
	if root == "" {
		t.Skip("ALMANAC_TEST_DATA is not set")
	}
	capsules := must(os.ReadFile(filepath.Join(root, "real/capsules/measurement.a2a_card_signature.jsonl")))
	capsule := gjson.GetBytes(capsules, `..#(capsule_id%"894fc83f*")`)
	subject := Subject{capsule.Get("subject_id").Str, capsule.Get("sources.card_sha256").Str, capsule.Get("measurement_state").Str}
	got := probeTwice(t, subject, must(OpenFolder(filepath.Join(root, "real/agent-cards"))))
	expect(t, got, CanFail, "")
	if len(got.Evidence) != 2 {
		t.Fatalf("got %d documents, want the card and its keys", len(got.Evidence))
	}
	expectVerified(t, string(got.Evidence[0].Body), got.Evidence[1])
}

func TestAlgorithms(t *testing.T) {
	rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
	curve := func(c elliptic.Curve) crypto.Signer { return must(ecdsa.GenerateKey(c, rand.Reader)) }
	for algorithm, key := range map[jose.SignatureAlgorithm]crypto.Signer{
		jose.ES256: curve(elliptic.P256()), jose.ES384: curve(elliptic.P384()), jose.ES512: curve(elliptic.P521()),
		jose.RS256: rsaKey, jose.RS384: rsaKey, jose.RS512: rsaKey,
		jose.PS256: rsaKey, jose.PS384: rsaKey, jose.PS512: rsaKey, jose.EdDSA: key,
	} {
		t.Run(string(algorithm), func(t *testing.T) {
			signer := must(jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, &jose.SignerOptions{EmbedJWK: true}))
			expectVerified(t, signedCard(must(signer.Sign([]byte(bySpec))).FullSerialize()))
		})
	}
	expectVerified(t, signedCard(sign(key, strings.Replace(byJKU, "EdDSA", "Ed25519", 1), bySpec)), keySet)
}

func TestKeySources(t *testing.T) {
	did := func(url string) Document {
		return Document{URL: url, Body: []byte("\uFEFF" + `{"verificationMethod":[{"id":"#old","publicKeyJwk":` + jwk(otherKey, "") +
			`},{"id":"did:web:a.example#k","publicKeyJwk":` + jwk(key, "") + `}]}`)}
	}
	documents := []Document{keySet, did("https://a.example/.well-known/did.json"), did("https://b.example:8443/u/v/did.json")}
	for name, c := range map[string]struct{ protected, unprotected string }{
		"jku":                 {byJKU, `{}`},
		"jku without kid":     {`{"alg":"EdDSA","jku":"` + keysURL + `"}`, `{}`},
		"jwk before jku":      {`{"alg":"EdDSA","kid":"old","jku":"` + keysURL + `","jwk":` + jwk(key, "") + `}`, `{}`},
		"did:web":             {`{"alg":"EdDSA","kid":"did:web:a.example#k"}`, `{}`},
		"did:web with a path": {`{"alg":"EdDSA","kid":"did:web:b.example%3A8443:u:v#k","jku":"http://a.example"}`, `{}`},
		"unprotected pointer": {`{"typ":"JOSE"}`, byJKU},
		"protected wins":      {byJKU, `{"kid":"old","alg":"none"}`},
	} {
		t.Run(name, func(t *testing.T) {
			signature := `{"header":` + c.unprotected + "," + sign(key, c.protected, bySpec)[1:]
			expectVerified(t, signedCard(signature), documents...)
		})
	}
	for _, protected := range []string{strings.Replace(byJKU, `"k"`, `"old"`, 1), `{"alg":"EdDSA","kid":"did:web:a.example#old"}`} {
		expect(t, probeCard(t, signedCard(sign(key, protected, bySpec)), failed, documents...), CannotConstruct, "")
	}
}

func TestFailedCardsThatCanPass(t *testing.T) {
	for reason, signed := range map[string]string{
		"with its defaults":        withDefaults,
		"without any empty value":  `{"name":"é<","x":{"n":1}}`,
		"empty list of signatures": `{"name":"é<","securitySchemes":{},"signatures":[],"x":{"n":1,"s":""}}`,
		"sorted compact JSON":      `{"name":"é<","securitySchemes":{},"x":{"n":1.0,"s":""}}`,
		"in ASCII":                 `{"name":"\u00e9<","securitySchemes":{},"x":{"n":1.0,"s":""}}`,
		"in the served order":      `{"name":"é<","x":{"n":1.0,"s":""},"securitySchemes":{}}`,
	} {
		got := probeCard(t, signedCard(sign(key, byJKU, signed)), failed, keySet)
		expect(t, got, CanPass, reason)
		if flip := got.Counterfactual; !flip.Checked || flip.Old != bySpec || flip.New != signed || flip.State != verified {
			t.Errorf("%s: got %+v", reason, flip)
		}
	}
	protected := `{"b64":false,"crit":["b64"],` + byJKU[1:]
	unencoded := entry(protected, ed25519.Sign(key, []byte(encode(protected)+"."+bySpec)))
	expect(t, probeCard(t, signedCard(unencoded), failed, keySet), CanPass, "not base64url-encoded")
}

func TestSeveralSignatures(t *testing.T) {
	good, misencoded, forged := sign(key, byJKU, bySpec), sign(key, byJKU, withDefaults), sign(otherKey, byJKU, bySpec)
	expectVerified(t, signedCard("7", good), keySet)
	expectVerified(t, signedCard(append(slices.Repeat([]string{good}, 5), forged)...), keySet)
	expect(t, probeCard(t, signedCard(good, misencoded, forged), failed, keySet), CannotConstruct, "")
	keyless := sign(key, `{"alg":"EdDSA","kid":"did:web:absent.example"}`, bySpec)
	expect(t, probeCard(t, signedCard(good, keyless), failed, keySet), Scheduled, "key missing")
	expect(t, probeCard(t, signedCard(forged, keyless), verified, keySet), Gap, "the verifier gives FAILED")
	got := probeCard(t, signedCard(good, misencoded), failed, keySet)
	expect(t, got, CanPass, "")
	if got.Counterfactual.Checked || len(got.Evidence) != 2 {
		t.Errorf("want no one payload that passes both, and the keys read once: %+v", got)
	}
}

func TestUnsettledControls(t *testing.T) {
	good := signedCard(sign(key, byJKU, bySpec))
	signedAs := func(protected string) string { return signedCard(sign(key, protected, bySpec)) }
	expect(t, probeTwice(t, Subject{cardURL, "aa", verified}, Evidence{}), Scheduled, "card not found")
	expect(t, probeTwice(t, Subject{cardURL, "aa", verified}, Evidence{{URL: cardURL, Body: []byte(good)}, keySet}), Scheduled, "not card_sha256")
	expect(t, probeTwice(t, Subject{cardURL, "", verified}, Evidence{}), Gap, "no card_sha256")
	expect(t, probeCard(t, good, verified), Scheduled, "key missing")
	expect(t, probeCard(t, good, failed, Document{URL: keysURL, Body: []byte("<html>")}), Scheduled, "key missing")
	expect(t, probeCard(t, signedAs(strings.Replace(byJKU, "EdDSA", "ES256", 1)), failed, keySet), Scheduled, "no usable EC key")
	expect(t, probeCard(t, good, failed, keySet), Gap, "the verifier gives VERIFIED")
	expect(t, probeCard(t, good, uncheckable, keySet), NotApplicable, "")
	expect(t, probeCard(t, good, "SIGNED", keySet), Gap, "state")
	expect(t, probeCard(t, served, verified), Gap, "the verifier gives UNCHECKABLE")
	expect(t, probeCard(t, signedAs(`{"alg":"none"}`), verified), Gap, `algorithm "none"`)
	expect(t, probeCard(t, signedAs(`{"alg":"HS256","jwk":{"kty":"oct","k":"AA"}}`), verified), Gap, `algorithm "HS256"`)
	expect(t, probeCard(t, signedAs(`{"alg":"EdDSA"}`), verified), Gap, "points to no key")
	for _, text := range []string{"null", "[]", `{"a":1,"a":2}`, "<html>"} {
		expect(t, probeCard(t, text, verified), Gap, "no canonical form")
	}
}

func TestPayloads(t *testing.T) {
	for card, want := range map[string]string{
		// The 0.x rule needs every declared version to be 0.x.
		`{"protocolVersion":"0.3.0","securitySchemes":{}}`:                                           `{"protocolVersion":"0.3.0","securitySchemes":{}}`,
		`{"supportedInterfaces":[{"protocolVersion":"v0.3","tenant":""}]}`:                           `{"supportedInterfaces":[{"protocolVersion":"v0.3","tenant":""}]}`,
		`{"supportedInterfaces":[{"protocolVersion":"0.3","tenant":""},{"protocolVersion":"1.0"}]}`:  `{"supportedInterfaces":[{"protocolVersion":"0.3"},{"protocolVersion":"1.0"}]}`,
		`{"name":null,"description":"","iconUrl":"","provider":null,"skills":[],"unknown":[]}`:       `{"description":"","iconUrl":"","name":null,"skills":[],"unknown":[]}`,
		`{"security_requirements":[],"skills":[{"input_modes":[],"tags":[],"examples":""}]}`:         `{"skills":[{"examples":"","tags":[]}]}`,
		`{"capabilities":{"streaming":false,"extensions":[{"required":false,"params":{"uri":""}}]}}`: `{"capabilities":{"extensions":[{"params":{"uri":""}}],"streaming":false}}`,
		`{"securityRequirements":[{"schemes":{"k":{"list":[]}}},{"schemes":{}}]}`:                    `{"securityRequirements":[{"schemes":{"k":{}}},{}]}`,

		`{"securitySchemes":{"k":{"oauth2_security_scheme":{"description":"","flows":{"implicit":{"scopes":{}},"deviceCode":{"scopes":{}}}}}}}`: `{"securitySchemes":{"k":{"oauth2_security_scheme":{"flows":{"deviceCode":{"scopes":{}},"implicit":{}}}}}}`,
	} {
		if got := string(must(parseCard([]byte(card))).payload()); got != want {
			t.Errorf("%s: got %s, want %s", card, got, want)
		}
	}
}

func FuzzProbe(f *testing.F) {
	f.Add(signedCard(sign(key, byJKU, bySpec)), keySet.Body, true)
	f.Add(signedCard(sign(key, byJKU, withDefaults)), keySet.Body, false)
	f.Fuzz(func(t *testing.T, card string, keys []byte, passed bool) {
		state := map[bool]string{true: verified, false: failed}[passed]
		if got := probeCard(t, card, state, Document{URL: keysURL, Body: keys}); got.Reason == "" {
			t.Errorf("no reason: %+v", got)
		}
	})
}
