package mirror

var signatureStates = []string{"VERIFIED", "FAILED", uncheckable}

// The capsule holds no card, key or signature, and its verify_results only
// repeat the state. Package agentcard settles these controls.
func init() {
	register("measurement.a2a_card_signature", mirror{
		version:  1,
		derive:   func(inputs) verdict { return needs("needs the card and its keys", signatureStates) },
		sentence: "The state changes if the card, its signature or its key changes.",
	})
}
