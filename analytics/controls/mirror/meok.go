package mirror

func init() {
	register("measurement.meok_state", mirror{
		version:  1,
		derive:   meok,
		sentence: "The state changes if the base or the files appear or disappear.",
	})
}

func meok(in inputs) verdict {
	switch in.subject {
	case "meok/busabase-base":
		return needs("needs the store's snapshot", []string{measured, uncheckable})
	case "meok/gateway", "meok/fixtures":
	default:
		return unmirrored("no mirror for this subject")
	}
	const path = "declared.n_files"
	files := in.declared.Get("n_files")
	switch {
	case !files.IsNumber() && !isBlank(files):
		return unexpected(path + " is not a number")
	case files.Num() > 0:
		return gives(measured, change{path, "0", "The state changes if there are no files."})
	}
	return gives(uncheckable, change{path, "1", "The state changes if there is a file."})
}
