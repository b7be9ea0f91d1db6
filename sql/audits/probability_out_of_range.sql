-- A probability that is missing, or not from 0 to 1.
WITH bad AS (
    SELECT prediction_key, list_append(probabilities, probability) AS listed
    FROM predictions
    WHERE len([p FOR p IN listed IF p BETWEEN 0 AND 1]) < len(listed)
)
SELECT run_id, capsule_key, 'its probabilities are ' || listed::VARCHAR AS detail
FROM reactions
JOIN bad USING (prediction_key);
