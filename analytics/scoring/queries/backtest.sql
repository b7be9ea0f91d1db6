-- Puts the candidate's answers in the shape of frozen ones, so that the same macros score both.
-- It takes the last seat, in a roster of its own wherever it answered.
CREATE OR REPLACE TEMP TABLE tried AS
SELECT day, subject_key, outcome, prediction_key AS frozen_key, candidate.probability
FROM store.known_scored
JOIN (SELECT capsule_key, capsule_id FROM store.capsules) USING (capsule_key)
LEFT JOIN candidate USING (capsule_id);

CREATE OR REPLACE TEMP TABLE tried_keys AS
SELECT row_number() OVER () AS prediction_key, * FROM (SELECT DISTINCT frozen_key, probability FROM tried);

CREATE OR REPLACE TEMP TABLE tried_scored AS
SELECT day, subject_key, outcome, prediction_key
FROM tried
JOIN tried_keys ON tried_keys.frozen_key = tried.frozen_key AND tried_keys.probability IS NOT DISTINCT FROM tried.probability;

CREATE OR REPLACE TEMP TABLE tried_answers AS
WITH built_in AS (
    SELECT
        frozen.* REPLACE (tried_keys.prediction_key AS prediction_key, 2 * roster + (tried_keys.probability IS NOT NULL)::INTEGER AS roster),
        tried_keys.probability AS own
    FROM tried_keys
    JOIN answers_of_v1('store.predictions', 'store.runs') AS frozen ON frozen.prediction_key = frozen_key
)
SELECT * EXCLUDE (own) FROM built_in
UNION ALL
SELECT * EXCLUDE (own) REPLACE (seat + 1 AS seat, getvariable('candidate') AS predictor, own AS probability, round(own, 4) AS level)
FROM built_in
WHERE predictor = 'published' AND own IS NOT NULL;

CREATE OR REPLACE TEMP VIEW tried_scoreboard AS
WITH forecasts AS (
    SELECT '' AS part, * FROM (SELECT prediction_key, outcome, count(*) AS n FROM tried_scored GROUP BY ALL) JOIN tried_answers USING (prediction_key)
),
tallies AS (FROM levels_of_v1('forecasts'))
SELECT * EXCLUDE (part) FROM scoreboard_v1('tallies');

CREATE OR REPLACE TEMP VIEW tried_comparisons AS
WITH seats AS (SELECT DISTINCT roster, seat, predictor FROM tried_answers),
no_sums AS (FROM carry.subject_briers WHERE false),
sums AS (FROM subject_sums_v1('tried_scored', 'tried_answers', 'no_sums')),
moments AS (
    SELECT '' AS part, * FROM (FROM subject_moments_v1('sums', 'seats') UNION ALL BY NAME FROM day_moments_of_v1('tried_scored', 'tried_answers'))
)
SELECT * EXCLUDE (part) FROM comparisons_v1('moments');
