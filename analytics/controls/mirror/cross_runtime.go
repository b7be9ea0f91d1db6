package mirror

func init() {
	register("measurement.cross_runtime_reproduction", mirror{
		version:  1,
		derive:   crossRuntime,
		sentence: "The state changes if a runtime grades the items otherwise.",
	})
}

const notReproduced = "NOT_REPRODUCED"

var threeWayStates = []string{"REPRODUCED_3_RUNTIMES", "REPRODUCED_2_OF_3", notReproduced}

func crossRuntime(in inputs) verdict {
	// A three-way comparison overrides the pair's, and all that is known of it repeats the state.
	if in.differential.Get("three_way").Get("state").IsString() {
		return needs("needs the third runtime's grades", threeWayStates)
	}
	const path = "differential.grade_equal_items"
	items, equal := in.differential.Get("n_items"), in.differential.Get("grade_equal_items")
	if !items.IsNumber() || !equal.IsNumber() || items.Num() < 1 {
		return unexpected("n_items and grade_equal_items are not counts of items")
	}
	if equal.Num() == items.Num() {
		return gives("REPRODUCED_ITEMWISE", change{path, number(int64(items.Num()) - 1),
			"The state changes if the runtimes grade one item differently."})
	}
	allEqual := change{path, items.Raw(), "The state changes if the runtimes grade every item alike."}
	switch in.differential.Get("aggregate_equal").Raw() {
	case "true":
		return gives("REPRODUCED_AGGREGATE_ONLY", allEqual)
	case "false":
		return gives(notReproduced, allEqual)
	}
	return unexpected("aggregate_equal is not a boolean")
}
