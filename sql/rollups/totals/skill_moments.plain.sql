SELECT * EXCLUDE (part)
FROM plain_skill_moments
WHERE part = (SELECT max(run_id) FROM runs);
