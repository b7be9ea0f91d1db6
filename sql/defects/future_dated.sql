-- A capsule observed after the cutoff of the run in which it arrived, or at an unreadable time.
SELECT capsule_id || coalesce(': observed at ' || rfc3339(reactions.observed_at), ': its time is unreadable') AS detail
FROM store.reactions
JOIN store.runs USING (run_id)
JOIN store.capsules USING (capsule_key)
WHERE reactions.observed_at IS NULL OR reactions.observed_at > cutoff;
