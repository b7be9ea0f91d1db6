package mirror

import (
	"cmp"
	"maps"
	"strings"

	"almanac/internal/wire"
)

func init() {
	register("measurement.tool_drift", mirror{
		version:  1,
		derive:   toolDrift,
		sentence: "The state changes if either read gives another tool list.",
	})
}

const perToolHashes = "per_tool_hashes"

func toolDrift(in inputs) verdict {
	before, after := in.declared, in.observed
	stateBefore, stateAfter := before.Get("state"), after.Get("state")
	grainBefore, grainAfter := before.Get("granularity").Str(), after.Get("granularity").Str()
	namesBefore, namesAfter := before.Get("tool_names_sha256"), after.Get("tool_names_sha256")
	switch {
	case !stateBefore.Exists() || !stateAfter.Exists():
		return unexpected("declared or observed has no state")
	case stateBefore.Str() != responded || stateAfter.Str() != responded, grainBefore == "" || grainAfter == "":
		return gives(uncheckable, change{})
	case !namesBefore.IsString() || !namesAfter.IsString():
		return unexpected("tool_names_sha256 is not a string")
	}

	var d drift
	unchanged := "UNCHANGED_AT_NAME_GRANULARITY"
	if grainBefore == perToolHashes && grainAfter == perToolHashes {
		var ok bool
		if d, ok = comparePerTool(before.Get("per_tool"), after.Get("per_tool")); !ok {
			return unexpected("per_tool is not a list of names with three hashes")
		}
		unchanged = "UNCHANGED"
	} else {
		// Only the differential keeps names. Its own state is never read.
		names := in.differential.Get("names")
		d.added, d.removed = names.Get("added").At(0).Exists(), names.Get("removed").At(0).Exists()
	}

	const path = "observed.tool_names_sha256"
	d.names = namesBefore.Str() != namesAfter.Str()
	c := change{path, namesBefore.Raw(), "The state changes if the later read gives the earlier tool names."}
	if !d.names {
		c = change{path, otherHash(namesAfter.Str()), "The state changes if the later read gives other tool names."}
	}
	return gives(cmp.Or(d.state(), unchanged), c)
}

// otherHash returns, as JSON, one of two constant digests that differs from hash.
func otherHash(hash string) string {
	if strings.Trim(hash, "0") == "" {
		return `"1111111111111111111111111111111111111111111111111111111111111111"`
	}
	return `"0000000000000000000000000000000000000000000000000000000000000000"`
}

// drift is what differs between two reads.
type drift struct {
	names, added, removed        bool
	description, wording, schema bool // wording: more than whitespace
}

func (d drift) state() string {
	flags := make([]string, 0, 4)
	add := func(when bool, flag string) {
		if when {
			flags = append(flags, flag)
		}
	}
	add(d.names && d.added, "TOOLS_ADDED")
	add(d.names && d.removed, "TOOLS_REMOVED")
	add(d.names && !d.added && !d.removed, "NAME_SET_CHANGED")
	add(d.wording, "DESCRIPTION_CHANGED")
	add(d.description && !d.wording, "DESCRIPTION_CHANGED_WHITESPACE_ONLY")
	add(d.schema, "SCHEMA_CHANGED")
	return strings.Join(flags, "+")
}

// tool gathers the rows of one name, which can repeat. How often it occurs is a
// matter of names; its hashes compare as sets.
type tool struct {
	count                            int
	descriptions, collapsed, schemas map[string]bool
}

func comparePerTool(before, after wire.Value) (d drift, ok bool) {
	if before.Raw() == after.Raw() {
		return drift{}, before.IsArray()
	}
	earlier, okBefore := toolsByName(before)
	later, okAfter := toolsByName(after)
	for name, was := range earlier {
		is := later[name]
		d.removed = d.removed || is.count < was.count
		if is.count == 0 {
			continue
		}
		if !maps.Equal(was.descriptions, is.descriptions) {
			d.description = true
			d.wording = d.wording || was.descriptions["null"] || is.descriptions["null"] ||
				!maps.Equal(was.collapsed, is.collapsed)
		}
		d.schema = d.schema || !maps.Equal(was.schemas, is.schemas)
	}
	for name, is := range later {
		d.added = d.added || is.count > earlier[name].count
	}
	return d, okBefore && okAfter
}

func toolsByName(rows wire.Value) (map[string]tool, bool) {
	tools := map[string]tool{}
	for _, row := range rows.Items() {
		if !row.At(3).Exists() || row.At(4).Exists() {
			return nil, false
		}
		t, ok := tools[row.At(0).Raw()]
		if !ok {
			t = tool{0, map[string]bool{}, map[string]bool{}, map[string]bool{}}
		}
		t.count++
		t.descriptions[row.At(1).Raw()], t.collapsed[row.At(2).Raw()], t.schemas[row.At(3).Raw()] = true, true, true
		tools[row.At(0).Raw()] = t
	}
	return tools, rows.IsArray()
}
