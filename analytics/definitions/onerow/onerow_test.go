package onerow_test

import (
	"strings"
	"testing"

	"almanac/analytics/definitions/onerow"
	"almanac/schema"
)

func engine(t *testing.T) *schema.DB {
	t.Helper()
	db, err := schema.Scratch(t.Context(), schema.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if err := db.Exec(t.Context(), "CREATE MACRO half(x) AS x / 2; CREATE MACRO peek() AS (SELECT 1)"); err != nil {
		t.Fatal(err)
	}
	return db
}

func requireError(t *testing.T, query string, err error, wanted string) {
	t.Helper()
	if wanted == "" && err != nil || wanted != "" && (err == nil || !strings.Contains(err.Error(), wanted)) {
		t.Errorf("%s\n\tfound %v, wanted %q", query, err, wanted)
	}
}

func TestPredictor(t *testing.T) {
	db := engine(t)
	of := func(expression string) string {
		return "SELECT capsule_id, " + expression + " AS probability FROM prediction_inputs"
	}
	for query, wanted := range map[string]string{
		of("coalesce(half(subject_s) / nullif(subject_n, 0), 0.5)") + "; -- the end":                                                                    "",
		of("CASE WHEN dayofweek(cutoff) IN (0, 6) THEN 0.9 ELSE least(0.5, 1) END"):                                                                     "",
		of("0.5") + " AS i WHERE i.kind LIKE 'm%' ORDER BY 1":                                                                                           "",
		"FROM prediction_inputs SELECT *, 0.5 AS probability":                                                                                           "",
		"WITH a AS (SELECT *, counts_v1(kind, half_life := 3) AS c FROM prediction_inputs), b AS (FROM a) SELECT capsule_id, c.s AS probability FROM b": "",

		"WITH a AS (FROM scores) SELECT capsule_id, outcome AS probability FROM a":                                          "in WITH a: found a read of scores",
		"WITH a AS (SELECT *, lead(kind_s) OVER () AS p FROM prediction_inputs) SELECT capsule_id, p AS probability FROM a": "window function",
		"WITH a AS (FROM prediction_inputs LIMIT 1) SELECT capsule_id, 1 AS probability FROM a":                             "every row",
		"WITH a AS (SELECT subject_id AS capsule_id FROM prediction_inputs) SELECT capsule_id, 1 AS probability FROM a":     "the row's own",
		"WITH a (capsule_id) AS (SELECT kind, * FROM prediction_inputs) SELECT capsule_id, 1 AS probability FROM a":         "renames columns",
		"WITH a AS (FROM prediction_inputs) " + of("0.5"):                                                                   "other than plainly FROM a",
		"WITH RECURSIVE a AS (FROM prediction_inputs UNION ALL FROM a) SELECT capsule_id, 1 AS probability FROM a":          "set operation",

		of("counts_v1((SELECT max(outcome) FROM outcomes)).n"): "a subquery",
		of("counts_v1(counts_v1(kind).n).n"):                   "one count inside another",
		of("counts_v1(kind, half_life := kind_n).n"):           "a whole number of runs",
		of("counts_v1(kind, halflife := 3).n"):                 "wanted half_life or forecast",

		of("lead(last_outcome) OVER (ORDER BY cutoff)"):                         "window function lead()",
		of("(SELECT max(outcome) FROM outcomes)"):                               "a subquery",
		of("0.5") + " WHERE capsule_id IN (FROM scores)":                        "a subquery",
		of("0.5") + " ORDER BY (SELECT 1)":                                      "a subquery",
		of("peek()"):                                                            "in peek(): found a subquery",
		of("avg(last_outcome)"):                                                 "the aggregate avg()",
		of("geomean(all_n)"):                                                    "the aggregate",
		of("random()"):                                                          "volatile",
		of("epoch(now())"):                                                      "volatile",
		of("epoch(current_date)"):                                               "current_date",
		of("getvariable('x')"):                                                  "volatile",
		of("unnest([0.1, 0.9])"):                                                "not a scalar function",
		of("0.5") + " a JOIN prediction_inputs b USING (kind)":                  "a join",
		of("0.5") + ", outcomes":                                                "a join",
		of("0.5") + " LIMIT 5":                                                  "LIMIT",
		of("0.5") + " USING SAMPLE 5":                                           "sample",
		of("0.5") + " GROUP BY ALL":                                             "an aggregate",
		of("0.5") + " UNION " + of("1"):                                         "a set operation",
		of("0.5") + "; DROP TABLE x":                                            "exactly one SELECT",
		"WITH prediction_inputs AS (FROM scores) " + of("0.5"):                  "WITH",
		"SELECT capsule_id, outcome AS probability FROM scores":                 "a read of scores",
		"SELECT capsule_id, 1 probability FROM x.prediction_inputs":             "a read of x.prediction_inputs",
		"SELECT capsule_id, 1 AS probability FROM read_csv('answers.csv')":      "a table function",
		"SELECT capsule_id, 1 AS probability FROM 'answers.csv'":                "a read of answers.csv",
		"SELECT subject_id AS capsule_id, 1 probability FROM prediction_inputs": "the row's own",
		"SELECT capsule_id FROM prediction_inputs":                              "capsule_id and probability",
		"SELECT capsule_id,, FROM":                                              "syntax error",
	} {
		requireError(t, query, onerow.CheckPredictor(t.Context(), db, query, true), wanted)
	}
	filtered := of("0.5") + " WHERE all_n > 0"
	requireError(t, filtered, onerow.CheckPredictor(t.Context(), db, filtered, false), "cannot abstain")
}

func TestConstant(t *testing.T) {
	db := engine(t)
	for query, wanted := range map[string]string{
		"SELECT 'a' AS kind, NULL AS facet":           "",
		"FROM (VALUES ('a', 1)) AS t (kind, period)":  "",
		"FROM (FROM capsules)":                        "constants only",
		"FROM (FROM read_text('secret'))":             "constants only",
		"FROM (VALUES ((SELECT 1 FROM capsules))) t":  "a subquery",
		"FROM (SELECT 1 UNION FROM read_text('x')) t": "a set operation",
	} {
		requireError(t, query, onerow.CheckConstant(t.Context(), db, query), wanted)
	}
}
