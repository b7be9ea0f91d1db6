-- One row per observation that the capsule with key $1 met and refused.
SELECT capsule_id AS observation_id, observed_at, cutoff, reason
FROM store.refusals
JOIN store.known_runs USING (run_id)
JOIN store.capsules ON capsules.capsule_key = observation_key
WHERE refusals.capsule_key = $1
ORDER BY cutoff, observation_id
