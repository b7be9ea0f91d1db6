-- Puts the candidates' answers in the shape of frozen ones, so that the same macros score both.
-- Those that answered for a capsule take the last seats, and each such choice of them makes a roster of its own.
CREATE OR REPLACE TEMP TABLE tried_cases AS
WITH recent AS (
    SELECT run_id FROM rollup.run_tallies WHERE meets_until >= (SELECT min(cutoff) FROM span)
),
answered AS (
    SELECT capsule_key, sum(1 << number)::INTEGER AS choice, list_sort(list({'number': number, 'probability': probability})) AS own
    FROM tried.answers
    SEMI JOIN recent USING (run_id)
    GROUP BY capsule_key
)
SELECT day, subject_key, kind, outcome, is_warm(kind_n) AS is_warm, prediction_key AS frozen_key, coalesce(choice, 0) AS choice, coalesce(own, []) AS own
FROM store.known_scored
SEMI JOIN (FROM store.runs WHERE cutoff >= getvariable('first_cutoff')) USING (run_id)
JOIN (SELECT subject_key, kind FROM store.subjects) USING (subject_key)
LEFT JOIN answered USING (capsule_key)
WHERE day BETWEEN getvariable('first_day') AND getvariable('last_day');

CREATE OR REPLACE TEMP TABLE tried_keys AS
SELECT row_number() OVER () AS prediction_key, * FROM (SELECT DISTINCT frozen_key, choice, own FROM tried_cases);

CREATE OR REPLACE TEMP TABLE tried_scored AS
SELECT day, subject_key, kind, outcome, is_warm, prediction_key FROM tried_cases JOIN tried_keys USING (frozen_key, own);

CREATE OR REPLACE TEMP TABLE tried_answers AS
WITH needed AS (
    FROM store.predictions SEMI JOIN tried_keys ON frozen_key = predictions.prediction_key
),
built_in AS (
    SELECT frozen.* REPLACE (tried_keys.prediction_key AS prediction_key, 65536::BIGINT * roster + choice AS roster)
    FROM tried_keys
    JOIN answers_of('needed', 'store.runs') AS frozen ON frozen.prediction_key = frozen_key
),
seated AS (
    SELECT prediction_key, unnest(own, recursive := true), generate_subscripts(own, 1) AS place FROM tried_keys
)
FROM built_in
UNION ALL BY NAME
SELECT prediction_key, roster, seat + place AS seat, name AS predictor, seated.probability, reference, round(seated.probability, 4) AS level
FROM built_in
JOIN seated USING (prediction_key)
JOIN tried.candidates USING (number)
WHERE predictor = 'published';

INSERT INTO tried_seats SELECT DISTINCT roster, seat, predictor FROM tried_answers;

CREATE OR REPLACE TEMP VIEW tried_warm AS FROM tried_scored WHERE is_warm;

INSERT INTO tried_moments BY NAME FROM day_moments_of('tried_warm', 'tried_answers');

CREATE OR REPLACE TEMP TABLE tried_sums AS FROM subject_sums('tried_warm', 'tried_answers', 'tried_sums');

CREATE OR REPLACE TEMP TABLE tried_levels AS
WITH forecasts AS (
    FROM (SELECT {'kind': kind, 'is_warm': is_warm} AS part, prediction_key, outcome, count(*) AS n FROM tried_scored GROUP BY ALL) JOIN tried_answers USING (prediction_key)
),
tallies AS (FROM tried_levels UNION ALL BY NAME FROM levels_of('forecasts'))
FROM pooled_levels('tallies');
