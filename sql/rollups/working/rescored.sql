-- One row per prediction scored on a day that these runs touch, by them or by an earlier run of that day.
WITH same_day AS (
    SELECT run_id, utc_date(cutoff) AS day FROM earlier_runs WHERE day = (SELECT utc_date(min(cutoff)) FROM runs)
),
earlier AS (
    SELECT capsule_key, run_id, day, outcome FROM earlier_outcomes JOIN same_day USING (run_id) WHERE status = 'scored'
)
SELECT earlier.run_id, day, subject_key, prediction_key, outcome, is_warm(kind_n) AS is_warm FROM earlier_reactions JOIN earlier USING (capsule_key)
UNION ALL
SELECT run_id, utc_date(cutoff), subject_key, prediction_key, outcome, is_warm FROM scored_cases JOIN runs USING (run_id);
