-- One row per prediction that these runs could resolve: those that still wait from earlier runs, and their own.
SELECT capsule_key, cutoff, subject_key, kind, state, observed_at, opens_at, closes_at, meets_until
FROM earlier_waiting
UNION ALL
SELECT capsule_key, cutoff, subject_key, kind, state, observed_at, opens_at, closes_at, meets_until
FROM windows
WHERE status IS NULL;
