SELECT capsule_key, run_id, cutoff, recorded_at, subject_key, kind, state, observed_at, opens_at, closes_at, meets_until, prediction_key, kind_n >= 30 AS is_warm
FROM store.known_statuses
WHERE resolution IS NULL AND meets_until >= (SELECT max(cutoff) FROM runs);
