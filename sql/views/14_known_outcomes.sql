-- The resolutions of the known runs.
CREATE VIEW store.known_outcomes AS
SELECT outcomes.*, cutoff AS resolved_at, CASE WHEN outcome IS NOT NULL THEN cutoff END AS scored_at
FROM store.outcomes
JOIN store.known_runs USING (run_id);
