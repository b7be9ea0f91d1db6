package mirror

import (
	"strings"

	"almanac/internal/wire"
)

func init() {
	register("measurement.cross_ledger_supply", mirror{
		version:   1,
		derive:    crossLedger,
		sentence:  "The state changes if the issuer's list or the ledger gives other evidence.",
		unchecked: []string{listedNotRead, listUnavailable, permissioned, "NOT_A_SUPPLY_CLAIM"},
	})
}

const (
	proofVerified   = "STATE_PROOF_VERIFIED"
	proofRecorded   = "STATE_PROOF_RECORDED"
	operatorAPI     = "OPERATOR_API"
	listedNotRead   = "LISTED_NOT_READ"
	listUnavailable = "ISSUER_LIST_UNAVAILABLE"
	permissioned    = "PERMISSIONED_NOT_READABLE"
)

// crossLedger grades a read by its proof as recorded; checking the proof itself
// takes its file. observed.evidence_kind and issuer_list_state repeat the state
// and are not read.
func crossLedger(in inputs) verdict {
	units, decimal := in.observed.Get("supply_base_units"), in.observed.Get("supply_decimal")
	switch {
	case strings.Contains(in.claim.Raw(), `:"issuer_claim_parity"`), strings.Contains(in.claim.Raw(), `:"product_total"`):
		return unmirrored("no mirror for this claim type")
	case strings.HasSuffix(in.subject, ":issuer-deployment-list"):
		return needs("needs the issuer's pages", []string{listUnavailable, permissioned, uncheckable})
	case in.observed.Get("read").IsNull():
		return gives(listedNotRead, change{})
	case !units.Exists() && !decimal.Exists():
		return unmirrored("no mirror for a capsule without a ledger read")
	case isBlank(units) && isBlank(decimal):
		return needs("needs a live read of the token's identity", []string{"REJECTED", uncheckable})
	}
	return gradeProof(in.differential.Get("proof"), in.observed)
}

func gradeProof(proof, observed wire.Value) verdict {
	const (
		path       = "differential.proof"
		headerPath = "height.header_hash_recomputed"
		needsFile  = "needs the proof file"
	)
	flip := change{path, `{"verified":true}`, "The state changes if the read comes with a proof that verifies."}
	if isBlank(proof) {
		return gives(operatorAPI, flip)
	}
	// A sound proof is only recorded when its root could not be tied to the block.
	unbound := follow(observed, headerPath).Raw() == "false"
	if unbound {
		flip = change{path, "null", "The state changes if the read comes without a proof."}
	}
	if !proof.IsObject() {
		return unexpected(path + " is not an object")
	}
	flag, verified := "verified", proof.Get("verified")
	ok := verified.Raw() == "true"
	if !verified.Exists() {
		flag, verified = "storage_proof_verified", proof.Get("storage_proof_verified")
		ok = verified.Raw() == "true" && proof.Get("account_proof_verified").Raw() == "true"
	}
	switch failure := proof.Get("error"); {
	case !verified.Exists():
		// Nothing says whether the node returned a proof at all.
		return gives(proofRecorded, flip).unless(needsFile, []string{operatorAPI})
	case !ok || !isBlank(failure) && failure.Raw() != `""`:
		return gives(proofRecorded, flip)
	case unbound:
		return gives(proofRecorded, change{"observed." + headerPath, "true",
			"The state changes if the block header's hash recomputes."}).unless(needsFile, []string{proofVerified})
	}
	return gives(proofVerified, change{path + "." + flag, "false", "The state changes if the proof does not verify."})
}
