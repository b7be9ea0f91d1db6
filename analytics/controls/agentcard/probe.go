// Package agentcard settles the negative control of an A2A card-signature
// capsule, by verifying the card that the capsule names.
package agentcard

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Version rises whenever a finding could change.
const Version = 1

// The states of a card and of each of its signatures.
const (
	verified    = "VERIFIED"
	failed      = "FAILED"
	uncheckable = "UNCHECKABLE"
)

// Subject is a capsule's subject_id, sources.card_sha256 and measurement_state.
type Subject struct {
	CardURL, CardSHA256, State string
}

// Control is the result of a negative control.
type Control string

const (
	// CanFail: the card verifies, and fails once a signed field is altered.
	CanFail Control = "can_fail"
	// CanPass: the card fails, and its keys accept the bytes that were really signed.
	CanPass Control = "can_pass"
	// CannotConstruct: the card fails under every known serialisation.
	CannotConstruct Control = "cannot_construct"
	// Scheduled: the card or a key is still missing.
	Scheduled Control = "scheduled"
	// Gap: the verifier gives another state than the capsule records.
	Gap Control = "mirror_gap"
	// NotApplicable: the capsule says that no check ran.
	NotApplicable Control = "not_applicable"
)

// Finding is what a probe showed. Probing the subject again with Evidence as
// the source gives the same finding.
type Finding struct {
	Control        Control
	Reason         string
	Counterfactual Counterfactual
	Evidence       Evidence
}

// Counterfactual is a change that flips a state. Unless Checked, it is the
// sentence alone.
type Counterfactual struct {
	Path     string // card.MEMBER, or payload for all the bytes that are verified
	Old, New string // JSON text
	State    string // what the verifier gave once the change was applied
	Sentence string
	Checked  bool
}

// Probe verifies the subject's card with documents from source. A document that
// cannot be had, also because ctx ended, leaves the control Scheduled.
func Probe(ctx context.Context, subject Subject, source Source) Finding {
	reader := &recorder{source: source}
	finding := settle(ctx, subject, reader)
	finding.Evidence = reader.evidence
	return finding
}

func settle(ctx context.Context, subject Subject, source Source) Finding {
	wantHash := strings.TrimPrefix(subject.CardSHA256, "sha256:")
	switch {
	case subject.State == uncheckable:
		return unsettled(NotApplicable, "no check ran for this state")
	case subject.State != verified && subject.State != failed:
		return unsettled(Gap, "the capsule's state is not that of a signature")
	case wantHash == "":
		return unsettled(Gap, "the capsule has no card_sha256")
	}
	body, err := source.Fetch(ctx, Request{URL: subject.CardURL, SHA256: wantHash})
	if err != nil {
		return unsettled(Scheduled, "card not found: "+err.Error())
	}
	if hash := hashOf(body); hash != wantHash {
		return unsettled(Scheduled, "the card's hash is "+hash+", not card_sha256")
	}
	c, err := parseCard(body)
	if err != nil {
		return unsettled(Gap, "the card has no canonical form: "+err.Error())
	}

	signatures := readSignatures(ctx, c.signatures, source)
	state := signatures.state(c.payload())
	switch missing, unusable := signatures.problems(); {
	case state == verified && subject.State == verified:
		return alter(c, signatures)
	case state == failed && subject.State == failed:
		return findSignedBytes(c, signatures)
	case missing != nil && state != failed: // no further key undoes a failure
		return unsettled(Scheduled, missing.Error())
	case unusable != nil:
		return unsettled(Gap, "the verifier gives "+state+": "+unusable.Error())
	}
	return unsettled(Gap, "the verifier gives "+state)
}

// alter changes a signed field of a card that verifies, and verifies it again.
func alter(c card, signatures signatures) Finding {
	old, _ := c.members["name"].(string)
	flip := Counterfactual{
		Path: "card.name", New: string(canonical(old + "-changed")),
		Sentence: "The state changes if a signed field of the card is altered.", Checked: true,
	}
	if name, ok := c.members["name"]; ok {
		flip.Old = string(canonical(name))
	}
	c.members = with(c.members, "name", old+"-changed")
	if flip.State = signatures.state(c.payload()); flip.State != failed {
		return unsettled(Gap, "the altered card did not fail")
	}
	return Finding{Control: CanFail, Reason: "the card verifies, and fails once altered", Counterfactual: flip}
}

// findSignedBytes looks for what each failed signature really covers.
func findSignedBytes(c card, signatures signatures) Finding {
	payload, others := c.payload(), c.serialisations()
	var signed serialisation
	for _, s := range signatures {
		if s.state(payload) != failed {
			continue
		}
		var found bool
		if signed, found = s.covers(others); !found {
			return Finding{
				Control: CannotConstruct, Reason: "no known serialisation of the card verifies",
				Counterfactual: Counterfactual{Sentence: "The state changes if the holder of the private key signs the card again."},
			}
		}
	}
	flip := Counterfactual{Sentence: "The state changes if the verifier is given the bytes that were really signed."}
	// Signatures that cover different bytes have no one payload that passes them all.
	if signatures.state(signed.text) == verified {
		flip.Path, flip.Old, flip.New = "payload", string(payload), string(signed.text)
		flip.State, flip.Checked = verified, true
	}
	return Finding{Control: CanPass, Reason: "the signature covers " + signed.name, Counterfactual: flip}
}

func unsettled(control Control, reason string) Finding {
	return Finding{Control: control, Reason: reason, Counterfactual: Counterfactual{
		Sentence: "The state changes if the card, its signature or its key changes.",
	}}
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
