package schematest

import (
	"fmt"
	"testing"

	"almanac/internal/testkit"
	"almanac/schema"
)

// RequireScenario compares a warehouse, row for row, with the results that another program gave for the scenario. That program has no context-mix.
func RequireScenario(t testing.TB, db *schema.DB) {
	t.Helper()
	for _, c := range []struct{ file, ours, keys, agree string }{
		{"reactions", "(FROM reactions JOIN outcomes USING (capsule_id))", "capsule_id",
			`abs(a.probability - b.probability) < 1e-9
			AND (a.batch_root, a.cutoff, a.predictor, a.opens_at, a.closes_at, a.status, a.observation_id, a.outcome, a.scored_at)
			IS NOT DISTINCT FROM (b.batch_root, b.cutoff, b.predictor, b.opens_at, b.closes_at, b.status, b.observation_id, b.outcome, b.scored_at)`},
		{"predictions", "(FROM predictions WHERE predictor <> 'context-mix/1')", "capsule_id, predictor", "abs(a.probability - b.probability) < 1e-9"},
		{"refusals", "refusals", "capsule_id, observation_id, cutoff", "a.reason = b.reason"},
		{"scoreboard", "(FROM scoreboard WHERE predictor <> 'context-mix/1')", "predictor",
			"a.n = b.n AND abs(a.brier - b.brier) < 1e-9 AND (a.log_loss = b.log_loss OR abs(a.log_loss - b.log_loss) < 1e-9)"},
	} {
		counts := Value[struct{ Expected, Joined, Agreeing int }](t, db, fmt.Sprintf(`
			SELECT (SELECT count(*) FROM read_csv($1)) AS expected, count(*) AS joined, count(*) FILTER (%s) AS agreeing
			FROM %s AS a FULL JOIN read_csv($1) AS b USING (%s)`, c.agree, c.ours, c.keys), testkit.Data(t, "scenario/expected/"+c.file+".csv"))
		if counts.Expected == 0 || counts.Joined != counts.Expected || counts.Agreeing != counts.Expected {
			t.Errorf("%s: found %d rows of which %d agree, wanted %d", c.file, counts.Joined, counts.Agreeing, counts.Expected)
		}
	}
}
