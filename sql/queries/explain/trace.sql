-- Sets a connection up so that predictors answer for one capsule, and report each shrinkage that they make.
-- It takes the capsule's key, the statement that makes shrink under the name untraced, and the Go function that is told.
CREATE TEMP TABLE explained AS
FROM (FROM store.known_forecasts WHERE capsule_key = %[1]d)
JOIN (SELECT subject_key, subject_id, facet FROM store.subjects) USING (subject_key)
CROSS JOIN (SELECT * EXCLUDE (capsule_key, run_id) FROM store.contexts WHERE capsule_key = %[1]d);
%[2]s
CREATE TEMP MACRO shrink_v1(s, n, prior, weight) AS
untraced(s, n, %[3]s(prior::DOUBLE::VARCHAR, alias(s), s::VARCHAR, n::VARCHAR, weight::VARCHAR)::DOUBLE, weight);
