-- A prediction that counted an outcome which was not yet scored.
WITH known AS (
    SELECT audited_runs.run_id, coalesce(sum(n), 0) AS n
    FROM audited_runs
    LEFT JOIN store.state_tallies ON state_tallies.run_id < audited_runs.run_id
    GROUP BY audited_runs.run_id
)
SELECT run_id, capsule_key, concat('counted ', all_n, ' outcomes, the latest from run ', latest_outcome_run_id, '; ', n, ' were known') AS detail
FROM audited_reactions
JOIN known USING (run_id)
WHERE all_n <> n OR latest_outcome_run_id >= run_id OR greatest(subject_n, state_n) > kind_n OR kind_n > all_n;
