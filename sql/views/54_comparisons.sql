-- One row per forecast set and ordered pair of predictors, on the questions that both answered.
--
--   predictor_a: The predictor that is judged.
--   predictor_b: The predictor that it is compared with.
--   n: The number of scored questions that both answered.
--   brier_difference: SCORED: a's mean Brier score minus b's. Below 0, a did better.
--   ci_low: The lower end of its 95% Student-t interval, clustered by subject and day for capsules. Null below two clusters, or with no variance.
--   ci_high: The upper end of that interval.
--   verdict: `better` if the interval is wholly below 0, `worse` if wholly above, and otherwise `undecided`. A predictor has shown skill if it is `better` than kind-base-rate.
CREATE VIEW comparisons AS
FROM (
    -- The carried sums are those of the latest run. For an earlier time they are derived again.
    WITH answers AS NOT MATERIALIZED (FROM answers_of_v1('store.predictions', 'store.runs')),
    seats AS (FROM seats_v1('store.runs') WHERE run_id = roster),
    no_sums AS (FROM carry.subject_briers WHERE false),
    sums AS (
        FROM carry.subject_briers WHERE getvariable('as_of') IS NULL
        UNION ALL
        FROM subject_sums_v1('store.known_scored', 'answers', 'no_sums') WHERE getvariable('as_of') IS NOT NULL
    ),
    moments AS (
        SELECT 'capsules' AS part, * FROM (
            FROM subject_moments_v1('sums', 'seats')
            UNION ALL BY NAME
            FROM carry.day_moments WHERE getvariable('as_of') IS NULL
            UNION ALL BY NAME
            FROM day_moments_of_v1('store.known_scored', 'answers') WHERE getvariable('as_of') IS NOT NULL
        )
    )
    SELECT 'capsules' AS forecast_set, * EXCLUDE (part) FROM comparisons_v1('moments')
)
UNION ALL
FROM question_comparisons_v1('forecast.imported_scores')
WHERE part <> 'capsules';
