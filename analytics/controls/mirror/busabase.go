package mirror

// The state is always MEASURED, so nothing in the capsule could give another.
func init() {
	register("measurement.busabase_state", mirror{
		version:  1,
		derive:   func(inputs) verdict { return needs("needs the store's snapshot", []string{measured}) },
		sentence: "There is no measurement if the store cannot be read.",
	})
}
