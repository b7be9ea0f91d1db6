-- A prediction that counted an outcome which was not yet scored.
WITH known AS (
    SELECT runs.run_id, coalesce(sum(n_scored), 0) AS n
    FROM runs
    LEFT JOIN almanac.rollup.run_tallies ON run_tallies.run_id < runs.run_id
    GROUP BY runs.run_id
)
SELECT run_id, capsule_key, concat('counted ', all_n, ' outcomes, the latest from run ', latest_outcome_run_id, '; ', n, ' were known') AS detail
FROM reactions
JOIN known USING (run_id)
WHERE all_n <> n OR latest_outcome_run_id >= run_id OR greatest(subject_n, state_n) > kind_n OR kind_n > all_n;
