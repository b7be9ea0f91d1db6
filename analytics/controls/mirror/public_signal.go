package mirror

func init() {
	register("measurement.public_signal", mirror{
		version:  1,
		derive:   publicSignal,
		sentence: "The state changes if more or less of the source can be read.",
	})
}

var signalStates = []string{measured, "PARTIAL"}

// publicSignal can tell only whether there was a value.
func publicSignal(in inputs) verdict {
	const reason = "needs the source's response to tell a whole read from a partial one"
	value := in.observed.Get("value")
	switch {
	case !value.Exists():
		return unexpected("observed has no value")
	case value.IsNull():
		return gives(uncheckable, change{}).unless(reason, []string{"PARTIAL"})
	}
	v := needs(reason, signalStates)
	v.change = change{"observed.value", "null", "The state changes if the source gives no value."}
	return v
}
