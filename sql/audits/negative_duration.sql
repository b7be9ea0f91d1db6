-- Something that ends before it begins: a window, the wait for an observation, or the time between two runs.
SELECT run_id, capsule_key, 'its window opens before its cutoff, or closes before it opens' AS detail
FROM reactions
JOIN runs USING (run_id)
WHERE opens_at < cutoff OR closes_at < coalesce(opens_at, cutoff)
UNION ALL
SELECT scored.run_id, capsule_key, 'it was scored by an observation or a run that is not later than its cutoff'
FROM outcomes AS scored
JOIN almanac.store.reactions USING (capsule_key)
JOIN almanac.store.runs ON runs.run_id = reactions.run_id
WHERE status = 'scored' AND (observation_at <= cutoff OR scored.run_id <= reactions.run_id)
UNION ALL
SELECT run.run_id, NULL, 'its cutoff is after it was recorded, or not after the run before'
FROM runs AS run
LEFT JOIN almanac.store.runs AS previous ON previous.run_id = run.run_id - 1
WHERE run.cutoff > run.recorded_at OR run.cutoff <= previous.cutoff;
