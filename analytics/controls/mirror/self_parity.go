package mirror

import (
	"maps"
	"strings"

	"almanac/internal/wire"
)

func init() {
	register("measurement.self_parity", mirror{
		version:   1,
		derive:    selfParity,
		sentence:  "The state changes if the listing or the offering says something else.",
		unchecked: []string{notDeclared},
	})
}

const notDeclared = "NOT_DECLARED"

var statesWithoutListing = []string{"NOT_LISTED", consistent, uncheckable}

func selfParity(in inputs) verdict {
	if strings.HasPrefix(in.subject, "own:") {
		return ownSurface(in)
	}
	return listing(in)
}

// listing sums up the comparisons of a directory's entry with the offering.
func listing(in inputs) verdict {
	fields := list{"differential.field_agreement", "agreement", in.differential.Get("field_agreement")}
	if !fields.array.IsArray() {
		return unexpected("differential.field_agreement is not a list")
	}
	var agreeing, differing []int
	for i, entry := range fields.array.Items() {
		switch entry.Get(fields.member).Str() {
		case "AGREES":
			agreeing = append(agreeing, i)
		case "DIFFERS":
			differing = append(differing, i)
		case "NOT_ADJUDICATED":
		default:
			return unexpected("a field's agreement is not AGREES, DIFFERS or NOT_ADJUDICATED")
		}
	}
	switch {
	case !fields.array.At(0).Exists():
		return needs("needs a read of the whole directory", statesWithoutListing)
	case differing != nil:
		return gives(inconsistent, fields.set(differing, `"AGREES"`,
			"The state changes if every listed field agrees with the offering."))
	case agreeing != nil:
		return gives(consistent, fields.setOne(agreeing[len(agreeing)-1], `"DIFFERS"`,
			"The state changes if one listed field differs from the offering."))
	}
	return gives(uncheckable, change{})
}

// ownSurface compares what the publisher says of itself with what it serves.
func ownSurface(in inputs) verdict {
	said, served := in.declared.Get("value"), in.observed.Get("value")
	agree := gives(inconsistent, change{"declared.value", served.Raw(),
		"The state changes if the surface declares what is served."})
	var same bool
	var other string
	switch {
	case said.IsNull() && served.IsNull():
		return gives(notDeclared, change{})
	case said.IsNull() && served.Exists():
		return agree.unless("needs the surface", []string{notDeclared})
	case served.IsNull() && said.Exists():
	case said.IsString() && served.IsString():
		same, other = plainVersion(said.Str()) == plainVersion(served.Str()), otherString(said.Raw())
	case said.IsNumber() && served.IsNumber():
		same, other = said.Num() == served.Num(), number(int64(said.Num())+1)
	case said.IsArray() && served.IsArray():
		declared, live := setOf(said), setOf(served)
		if strings.HasPrefix(in.declared.Get("field").Str(), "indexed_in[") {
			// More directories may list the offering than the surface names.
			maps.DeleteFunc(live, func(name string, _ bool) bool { return !declared[name] })
		}
		same, other = maps.Equal(declared, live), withStranger(said, setOf(served))
	default:
		return unexpected("the values are not two versions, two counts or two lists")
	}
	if same {
		return gives(consistent, change{"declared.value", other,
			"The state changes if the surface declares something that is not served."})
	}
	return agree
}

func setOf(array wire.Value) map[string]bool {
	set := map[string]bool{}
	for _, item := range array.Items() {
		set[item.Raw()] = true
	}
	return set
}

// withStranger returns array with one more name, which is not in known.
func withStranger(array wire.Value, known map[string]bool) string {
	name := `"other"`
	for known[name] {
		name = otherString(name)
	}
	if array.At(0).Exists() {
		name = "," + name
	}
	return strings.TrimSuffix(array.Raw(), "]") + name + "]"
}
