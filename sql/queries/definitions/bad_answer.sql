-- The first of a predictor's answers that is no probability, if there is one.
SELECT capsule_id, coalesce(probability::VARCHAR, 'null') AS probability
FROM %s AS answers
WHERE (answers.probability::DOUBLE BETWEEN 0 AND 1) IS NOT TRUE
ORDER BY capsule_id
LIMIT 1
