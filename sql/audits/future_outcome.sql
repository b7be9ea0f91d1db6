-- A prediction that counted an outcome which was not yet scored. Only a predictor that calls counts may use those of its own run.
WITH known AS (
    SELECT runs.run_id, coalesce(sum(n_scored), 0) AS n
    FROM runs
    LEFT JOIN almanac.rollup.run_tallies ON run_tallies.run_id < runs.run_id
    GROUP BY runs.run_id
)
SELECT run_id, capsule_key, concat('counted ', all_n, ' outcomes, the latest from run ', latest_outcome_run_id, '; ', n, ' were known') AS detail
FROM reactions
JOIN known USING (run_id)
JOIN (SELECT prediction_key, (run_id, predictor) IN (SELECT (run_id, predictor) FROM almanac.rollup.counts WHERE run_id >= first_run()) AS counts_own_run FROM predictions) USING (prediction_key)
WHERE all_n <> n OR latest_outcome_run_id >= run_id + counts_own_run::INTEGER OR greatest(subject_n, state_n) > kind_n OR kind_n > all_n;
