package jobs_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"almanac/analytics/reports/reproduce"
	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

// forge edits files of the export, and mends its manifest.
func (o *operator) forge(edit func(path string, data []byte) []byte) {
	m, err := manifest.Read(o.out)
	testkit.Check(o, err)
	for i, file := range m.Files {
		data := edit(file.Path, testkit.ReadFile(o, filepath.Join(o.out, file.Path)))
		testkit.WriteFile(o, filepath.Join(o.out, file.Path), data)
		m.Files[i].SHA256, m.Files[i].Size = wire.Sum(data), int64(len(data))
	}
	mended, err := m.Bytes()
	testkit.Check(o, err)
	testkit.WriteFile(o, filepath.Join(o.out, manifest.Name), mended)
}

func (o *operator) reproduce(place string) reproduce.Report {
	o.Helper()
	report, err := o.Reproduce(o.Context(), "", place)
	testkit.Check(o, err)
	return report
}

var numberInJSON = regexp.MustCompile(`(?m)": -?\d[-+.e\d]*(,?)$`)

// forgeNumbers changes every number in api/latest.json, and gives how many those are.
func (o *operator) forgeNumbers() (n int) {
	o.forge(func(path string, data []byte) []byte {
		if path != manifest.LatestPath {
			return data
		}
		n = len(numberInJSON.FindAll(data, -1))
		return numberInJSON.ReplaceAll(data, []byte(`": 7777$1`))
	})
	return n
}

// derivedFaults counts, by file, the figures and lines that a report names.
func derivedFaults(r reproduce.Report) map[string]int {
	byFile := map[string]int{}
	for _, fault := range r.Faults {
		if strings.HasSuffix(fault.Cause, "not what the data give") {
			byFile[fault.File]++
		}
	}
	return byFile
}

func TestEveryForgedFigureIsNamed(t *testing.T) {
	t.Parallel()
	o := newOperator(t, "")
	o.daily(generate(t, 1, 9)...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/_headers" { // as on a static host
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(testkit.ReadFile(t, filepath.Join(o.out, r.URL.Path)))
	}))
	defer server.Close()
	honest := o.reproduce(server.URL)
	testkit.Equal(t, "an honest site", fmt.Sprint(honest.Verdict, honest.Faults, honest.Unchecked), "REPRODUCED[] []")

	wanted := map[string]int{manifest.LatestPath: o.forgeNumbers()}
	testkit.Equal(t, "numbers are many", wanted[manifest.LatestPath] > 500, true)
	o.forge(func(path string, data []byte) []byte {
		digit := bytes.IndexAny(data, "012345678")
		if digit < 0 || strings.Contains(path, "/") && !strings.HasPrefix(path, "lookup/") {
			return data
		}
		if path == "claims.toml" {
			digit = bytes.Index(data, []byte("stated = 0")) + len("stated = ")
		}
		data[digit]++
		wanted[path] = 1
		return data
	})
	forged := o.reproduce(o.out)
	testkit.Equal(t, "verdict", forged.Verdict, reproduce.Differs)
	testkit.Equal(t, "faults by file", fmt.Sprint(derivedFaults(forged)), fmt.Sprint(wanted))
	testkit.Equal(t, "the headline is named", strings.Contains(fmt.Sprint(forged.Faults), "headline.brier is not what the data give: found 7777, wanted 0."), true)
}

func TestOnlyFiguresThatNeedWithheldDataGoUnchecked(t *testing.T) {
	t.Parallel()
	o, days := newOperator(t, ""), generate(t, 1, 9)
	o.daily(days[:6]...)
	o.isShown = false
	o.daily(days[6:]...)
	honest := o.reproduce(o.out)
	testkit.Equal(t, "an honest export", fmt.Sprint(honest.Verdict, honest.Faults), "REPRODUCED[]")
	testkit.Equal(t, "it says what it left", strings.Contains(fmt.Sprint(honest.Unchecked), "comparisons[].ci_low"), true)

	o.forgeNumbers()
	faults := o.reproduce(o.out).Faults
	isNamed := func(figure string) bool {
		return slices.ContainsFunc(faults, func(f *wire.Fault) bool { return strings.HasPrefix(f.Cause, figure+" ") })
	}
	for figure, wanted := range map[string]bool{
		"headline.brier": true, "headline.n_warm": true, "comparisons[0].brier_difference": true, "coverage.withheld_batches": true, "coverage.hindcasts": false,
	} {
		testkit.Equal(t, figure, isNamed(figure), wanted)
	}
}
