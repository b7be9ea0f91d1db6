-- A backtest first takes its candidates' answers. It scores them in spans of whole days, and keeps only the temporary tables between those.
CREATE TABLE tried.candidates (number INTEGER, name VARCHAR);
CREATE TABLE tried.answers (capsule_key BIGINT, run_id INTEGER, number INTEGER, probability DOUBLE);
CREATE TEMP TABLE tried_seats (roster BIGINT, seat BIGINT, predictor VARCHAR);
CREATE TEMP TABLE tried_levels AS SELECT {'kind': '', 'is_warm': is_warm} AS part, * EXCLUDE (is_hindcast, is_warm) FROM rollup.level_totals WHERE false;
CREATE TEMP TABLE tried_sums AS SELECT * REPLACE (roster::BIGINT AS roster) FROM rollup.subject_briers WHERE false;
CREATE TEMP TABLE tried_moments AS FROM rollup.day_moments WHERE false;

CREATE TEMP VIEW span AS
SELECT run_id, cutoff FROM store.known_runs WHERE utc_date(cutoff) BETWEEN getvariable('first_day') AND getvariable('last_day');

CREATE TEMP VIEW tried_comparisons AS
WITH seats AS (SELECT DISTINCT * FROM tried_seats),
moments AS (
    SELECT '' AS part, * FROM (FROM subject_moments('tried_sums', 'seats') UNION ALL BY NAME FROM tried_moments)
)
SELECT * EXCLUDE (part) FROM comparisons('moments');

CREATE TEMP VIEW tried_scoreboard AS
WITH tallies AS (SELECT * REPLACE ('' AS part), part.is_warm AS is_warm FROM tried_levels),
verdicts AS (
    SELECT predictor_a AS predictor, min(verdict) AS verdict FROM tried_comparisons WHERE starts_with(predictor_b, 'kind-base-rate/') GROUP BY ALL
)
SELECT * EXCLUDE (part, verdict), shows_skill(verdict, warm_brier, warm_uncertainty) AS shows_skill
FROM warm_scoreboard('tallies')
LEFT JOIN verdicts USING (predictor);

CREATE TEMP VIEW tried_kinds AS
WITH tallies AS (SELECT * REPLACE (part.kind AS part), part.is_warm AS is_warm FROM tried_levels)
FROM warm_scoreboard('tallies');
