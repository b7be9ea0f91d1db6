-- One row per forecast set and ordered pair of predictors, on the questions that both answered; for capsules, the warm ones.
--
--   predictor_a: The predictor that is judged.
--   predictor_b: The predictor that it is compared with.
--   n: The number of scored questions that both answered; for capsules, the warm ones.
--   brier_difference: SCORED: a's mean Brier score minus b's. Below 0, a did better.
--   ci_low: The lower end of its 95% Student-t interval, clustered by subject and day for capsules. Null below two clusters, or with no variance.
--   ci_high: The upper end of that interval.
--   verdict: `better` if the interval is wholly below 0, `worse` if wholly above, and otherwise `undecided`.
CREATE VIEW comparisons AS
FROM (
    -- The rolled-up sums are those of the latest run. For an earlier time they are derived again.
    WITH answers AS NOT MATERIALIZED (FROM answers_of('store.predictions', 'store.runs')),
    seats AS (FROM seats('store.runs') WHERE run_id = roster),
    warm AS NOT MATERIALIZED (FROM store.known_scored WHERE is_warm(kind_n)),
    no_sums AS (FROM rollup.subject_briers WHERE false),
    sums AS (
        FROM rollup.subject_briers WHERE getvariable('as_of') IS NULL
        UNION ALL
        FROM subject_sums('warm', 'answers', 'no_sums') WHERE getvariable('as_of') IS NOT NULL
    ),
    moments AS (
        SELECT 'capsules' AS part, * FROM (
            FROM subject_moments('sums', 'seats')
            UNION ALL BY NAME
            FROM rollup.day_moments WHERE getvariable('as_of') IS NULL
            UNION ALL BY NAME
            FROM day_moments_of('warm', 'answers') WHERE getvariable('as_of') IS NOT NULL
        )
    )
    SELECT 'capsules' AS forecast_set, * EXCLUDE (part) FROM comparisons('moments')
)
UNION ALL
FROM question_comparisons('forecast.imported_scores')
WHERE part <> 'capsules';
