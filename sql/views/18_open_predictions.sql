-- The published predictions that are still open. The rolled-up ones are those of the latest run.
CREATE MACRO store.open_predictions() AS TABLE
SELECT capsule_key, probability, closes_at
FROM (
    SELECT capsule_key, probability, closes_at, meets_until
    FROM rollup.waiting JOIN store.predictions USING (run_id, prediction_key)
    WHERE getvariable('as_of') IS NULL
    UNION ALL
    SELECT capsule_key, probability, closes_at, meets_until
    FROM store.known_published ANTI JOIN store.known_outcomes USING (capsule_key)
    WHERE getvariable('as_of') IS NOT NULL
)
WHERE store.status_of(NULL, closes_at, meets_until, (SELECT max(cutoff) FROM store.known_runs)) = 'open';
