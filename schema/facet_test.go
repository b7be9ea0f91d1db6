package schema_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// awkwardJSON is full of what could pass for the member "axis".
func awkwardJSON(random *rand.Rand, depth int) string {
	pieces := []string{"", "axis", `\"axis\":\"`, `a\"axis`, "{", "]", `\\`, `\n\t\u001f`, `\\u0041`, "é😀", ","}
	text := func() string {
		return `"` + pieces[random.IntN(len(pieces))] + pieces[random.IntN(2)*random.IntN(len(pieces))] + `"`
	}
	switch kind := random.IntN(6); {
	case depth == 0 || depth < 3 && kind < 2:
		var members []string
		for seen := map[string]bool{}; random.IntN(4) > 0; {
			if name := []string{`"axis"`, text()}[random.IntN(2)]; !seen[name] {
				seen[name], members = true, append(members, name+":"+awkwardJSON(random, depth+1))
			}
		}
		return "{" + strings.Join(members, ",") + "}"
	case depth < 3 && kind == 2:
		return "[" + awkwardJSON(random, depth+1) + "," + text() + "]"
	case kind == 3:
		return "7"
	}
	return text()
}

func TestTheViewsFindTheSameFacetAsTheRules(t *testing.T) {
	random, claims := rand.New(rand.NewPCG(1, 2)), make([]string, 5000)
	for i := range claims {
		claim := jsontext.Value(awkwardJSON(random, 0))
		testkit.Check(t, claim.Canonicalize())
		claims[i] = string(claim)
	}
	db := schematest.Warehouse(t, schema.Options{})
	found, err := schema.One[struct {
		Facets    int
		Differing *string
	}](t.Context(), db, `
		SELECT count(facet_v1(claim, member)) AS facets, min(claim) FILTER (store.facet_of(claim, member) IS DISTINCT FROM facet_v1(claim, member)) AS differing
		FROM unnest(?::VARCHAR[]) AS claims (claim), (VALUES ('axis'), (NULL)) AS members (member)`, claims)
	testkit.Check(t, err)
	testkit.Equal(t, "many claims have a facet", found.Facets > 500, true)
	if found.Differing != nil {
		t.Errorf("the two differ on %s", *found.Differing)
	}
}
