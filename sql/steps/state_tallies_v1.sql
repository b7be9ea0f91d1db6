-- One row per run, kind and predicted state: how many predictions it scored, and how many stayed.
SELECT outcomes_v1.run_id, observation.kind, prediction.state, count(*) AS n, sum(outcome)::BIGINT AS s
FROM outcomes_v1
JOIN unresolved_v1 AS prediction USING (capsule_key)
JOIN readings_v1 AS observation ON observation.capsule_key = observation_key
GROUP BY ALL;
