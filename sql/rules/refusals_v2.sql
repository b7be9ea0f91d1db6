-- One row per refused observation of a prediction.
SELECT capsule_key, run_id, observation_key, reason
FROM candidates
WHERE reason IS NOT NULL;
