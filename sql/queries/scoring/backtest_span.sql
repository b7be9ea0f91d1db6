-- Puts the candidate's answers in the shape of frozen ones, so that the same macros score both.
-- It takes the last seat, in a roster of its own wherever it answered.
INSERT INTO tried_probabilities
SELECT capsule_key, run_id, probability
FROM store.reactions
SEMI JOIN span USING (run_id)
JOIN store.capsules USING (capsule_key)
JOIN candidate USING (capsule_id);

CREATE OR REPLACE TEMP TABLE tried AS
WITH recent AS (
    SELECT run_id FROM rollup.run_tallies WHERE meets_until >= (SELECT min(cutoff) FROM span)
)
SELECT day, subject_key, outcome, is_warm(kind_n) AS is_warm, prediction_key AS frozen_key, probability
FROM store.known_scored
LEFT JOIN (FROM tried_probabilities SEMI JOIN recent USING (run_id)) USING (capsule_key)
WHERE day BETWEEN getvariable('first_day') AND getvariable('last_day');

CREATE OR REPLACE TEMP TABLE tried_keys AS
SELECT row_number() OVER () AS prediction_key, * FROM (SELECT DISTINCT frozen_key, probability FROM tried);

CREATE OR REPLACE TEMP TABLE tried_scored AS
SELECT day, subject_key, outcome, is_warm, prediction_key
FROM tried
JOIN tried_keys ON tried_keys.frozen_key = tried.frozen_key AND tried_keys.probability IS NOT DISTINCT FROM tried.probability;

CREATE OR REPLACE TEMP TABLE tried_answers AS
WITH needed AS (
    FROM store.predictions SEMI JOIN tried_keys ON frozen_key = predictions.prediction_key
),
built_in AS (
    SELECT
        frozen.* REPLACE (tried_keys.prediction_key AS prediction_key, 2 * roster + (tried_keys.probability IS NOT NULL)::INTEGER AS roster),
        tried_keys.probability AS own
    FROM tried_keys
    JOIN answers_of('needed', 'store.runs') AS frozen ON frozen.prediction_key = frozen_key
)
SELECT * EXCLUDE (own) FROM built_in
UNION ALL
SELECT * EXCLUDE (own) REPLACE (seat + 1 AS seat, getvariable('candidate') AS predictor, own AS probability, round(own, 4) AS level)
FROM built_in
WHERE predictor = 'published' AND own IS NOT NULL;

INSERT INTO tried_seats SELECT DISTINCT roster, seat, predictor FROM tried_answers;

CREATE OR REPLACE TEMP VIEW tried_warm AS FROM tried_scored WHERE is_warm;

INSERT INTO tried_moments BY NAME FROM day_moments_of('tried_warm', 'tried_answers');

CREATE OR REPLACE TEMP TABLE tried_sums AS FROM subject_sums('tried_warm', 'tried_answers', 'tried_sums');

CREATE OR REPLACE TEMP TABLE tried_levels AS
WITH forecasts AS (
    FROM (SELECT is_warm AS part, prediction_key, outcome, count(*) AS n FROM tried_scored GROUP BY ALL) JOIN tried_answers USING (prediction_key)
),
tallies AS (FROM tried_levels UNION ALL BY NAME FROM levels_of('forecasts'))
FROM pooled_levels('tallies');
