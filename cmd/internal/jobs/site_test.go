package jobs_test

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"almanac/exports/site"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// TestTheSiteNamesShownSubjectsAlone has its third day withheld, and crosses into a second month.
func TestTheSiteNamesShownSubjectsAlone(t *testing.T) {
	t.Parallel()
	o, days := newOperator(t, ""), generate(t, 3, 7)
	o.isShown = false
	_, err := o.Ingest(t.Context(), o.options(days[2]).Ingest)
	testkit.Check(t, err)
	o.isShown = true
	o.daily(slices.Concat(days[:2], days[3:6])...)
	september := testkit.Tree(t, o.out, "lookup/2026-09-26")
	o.daily(days[6])
	testkit.SameFiles(t, "a volume that has closed", testkit.Tree(t, o.out, "lookup/2026-09-26"), september)

	s, err := site.Read(testkit.ReadFile(t, o.out+"/api/latest.json"))
	testkit.Check(t, err)
	var changes, likeliest, bins []string
	for _, c := range s.LatestChanges {
		changes = append(changes, fmt.Sprintf("%s %s %s %s %.6f", c.TimelineID, c.CapsuleID, c.From, c.To, c.Probability))
	}
	for _, p := range s.LikeliestChanges {
		likeliest = append(likeliest, fmt.Sprintf("%s %s %.6f", p.TimelineID, p.State, p.Probability))
	}
	for _, p := range s.CalibrationByKind {
		bins = append(bins, fmt.Sprintf("%s %.1f %.6f %.6f %d", p.Kind, p.From, p.Probability, p.Observed, p.N))
	}
	o.with(func(db *schema.DB) {
		testkit.Check(t, db.Exec(t.Context(), `
			CREATE TEMP VIEW shown AS
			WITH ids AS (SELECT capsule_id FROM capsules JOIN batches USING (batch_root) WHERE is_shown)
			SELECT history.*, outcomes.observation_id AS next_id, next_id IN (FROM ids) AS is_next_shown
			FROM history JOIN outcomes USING (capsule_id) WHERE capsule_id IN (FROM ids)`))
		require := func(what string, found []string, query string, args ...any) {
			wanted, err := schema.Rows[string](t.Context(), db, query, args...)
			testkit.Check(t, err)
			testkit.Equal(t, "there are "+what, len(wanted) > 2, true)
			testkit.Equal(t, what, strings.Join(found, "\n"), strings.Join(wanted, "\n"))
		}
		require("changes", changes, `SELECT printf('%s %s %s %s %.6f', timeline_id, next_id, state, next_state, probability)
			FROM shown WHERE outcome = 0 AND is_next_shown ORDER BY scored_at DESC, probability DESC, timeline_id LIMIT 50`)
		require("likeliest changes", likeliest, `SELECT printf('%s %s %.6f', timeline_id, state, probability) FROM shown WHERE status = 'open'
			QUALIFY observed_at = max(observed_at) OVER (PARTITION BY timeline_id) ORDER BY probability, timeline_id LIMIT 50`)
		require("bins", bins, `SELECT printf('%s %.1f %.6f %.6f %d', kind, floor(10 * probability) / 10, avg(probability), avg(outcome), count(*))
			FROM history WHERE status = 'scored' GROUP BY kind, floor(10 * probability) ORDER BY 1`)

		// The latest volume has the last word on a reading.
		readings, err := schema.Rows[string](t.Context(), db, `
			SELECT arg_max(concat_ws(' ', item ->> 0, item ->> 1, item ->> 3, item ->> 7, item ->> 8), filename)
			FROM (SELECT filename, unnest(content::JSON::JSON[]) AS item FROM read_text(?))
			WHERE json_type(item) = 'ARRAY' GROUP BY item ->> 0 ORDER BY 1`, o.out+"/lookup/*/*.json")
		testkit.Check(t, err)
		require("readings", readings, `SELECT concat_ws(' ', left(capsule_id, 8), epoch_ms(observed_at), state, outcome, CASE WHEN is_next_shown THEN next_state END) FROM shown ORDER BY 1`)
		testkit.Equal(t, "a withheld observation scored a shown prediction", schematest.Value[bool](t, db, "SELECT bool_or(NOT is_next_shown) FROM shown"), true)
	})

	var feed struct {
		IDs []string `xml:"http://www.w3.org/2005/Atom entry>id"`
	}
	testkit.Check(t, xml.Unmarshal(testkit.ReadFile(t, o.out+"/feed.xml"), &feed))
	testkit.Equal(t, "entries in the feed", len(slices.Compact(slices.Sorted(slices.Values(feed.IDs)))), len(changes))
}
