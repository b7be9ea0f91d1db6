-- Sets a connection up so that predictors answer for one capsule, and report each shrinkage that they make.
-- It takes the capsule's key, the statement that makes shrink under the name untraced, and the Go function that is told.
CREATE TEMP TABLE prediction_inputs AS
FROM store.known_forecasts JOIN (SELECT subject_key, subject_id, facet FROM store.subjects) USING (subject_key) WHERE capsule_key = %d;
%s
CREATE TEMP MACRO shrink_v1(s, n, prior, weight) AS
untraced(s, n, %s(prior::DOUBLE::VARCHAR, alias(s), s::VARCHAR, n::VARCHAR, weight::VARCHAR)::DOUBLE, weight);
