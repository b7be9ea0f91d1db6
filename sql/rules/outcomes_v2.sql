-- One row per prediction that these runs resolve: scored, superseded or ambiguous.
WITH restated AS (
    SELECT DISTINCT capsule_key, run_id
    FROM candidates
    WHERE restates
),
-- The earliest candidate, then the lowest id. A restatement in the same run wins over it.
observed AS (
    SELECT candidate.capsule_key, arg_min(observation_key, observed_at) AS observation_key
    FROM candidates AS candidate
    JOIN readings AS reading ON reading.capsule_key = candidate.observation_key
    ANTI JOIN restated ON restated.capsule_key = candidate.capsule_key
    WHERE reason IS NULL AND has_lowest_id
    GROUP BY candidate.capsule_key
)
SELECT
    prediction.capsule_key,
    observation.run_id,
    'scored' AS status,
    observation_key,
    observation.observed_at AS observation_at,
    observation.state AS next_state,
    (observation.state = prediction.state)::TINYINT AS outcome
FROM observed
JOIN unresolved AS prediction USING (capsule_key)
JOIN readings AS observation ON observation.capsule_key = observation_key
UNION ALL BY NAME
SELECT capsule_key, run_id, 'superseded' AS status FROM restated
UNION ALL BY NAME
SELECT capsule_key, run_id, status FROM windows WHERE status IS NOT NULL;
