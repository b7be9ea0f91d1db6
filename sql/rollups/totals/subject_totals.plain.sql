SELECT
    subject_key,
    max(observed_at) FILTER (observed_at <= cutoff) AS latest_observed_at,
    count(outcome) AS n,
    coalesce(sum(outcome), 0) AS s,
    last(outcome ORDER BY resolving_run_id, observation_at, observed_at, capsule_id) FILTER (outcome IS NOT NULL) AS last_outcome
FROM store.known_statuses
GROUP BY subject_key;
