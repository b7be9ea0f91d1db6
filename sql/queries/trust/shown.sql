-- The subjects that a projection shows: the one called $1, or the $2 with the highest index so far.
CREATE TABLE shown AS
SELECT subject, index_value AS rank
FROM (SELECT DISTINCT subject FROM evidence WHERE $1 = '' OR subject = $1)
LEFT JOIN earlier_trust_scores USING (subject)
ORDER BY rank DESC NULLS LAST, subject
LIMIT $2
