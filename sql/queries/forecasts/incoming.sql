-- The rows of all files, with ids and names spelled as the set has them. The caller fills in their query.
CREATE OR REPLACE TEMP VIEW given_rows AS %s;
CREATE OR REPLACE TEMP TABLE incoming AS SELECT * EXCLUDE (row_number) FROM given_rows;

CREATE OR REPLACE TEMP TABLE question_spellings AS
FROM held_spellings((SELECT list(DISTINCT question_id) FROM incoming WHERE EXISTS (FROM held)), (SELECT list(DISTINCT question_id) FROM held));
CREATE OR REPLACE TEMP TABLE forecaster_spellings AS
FROM held_spellings((SELECT list(DISTINCT forecaster) FROM incoming WHERE EXISTS (FROM held)), (SELECT list(DISTINCT forecaster) FROM held));

UPDATE incoming SET question_id = held FROM question_spellings WHERE question_id = given;
UPDATE incoming SET forecaster = held FROM forecaster_spellings WHERE forecaster = given;

CREATE OR REPLACE TEMP VIEW numbered_incoming AS
SELECT given_rows.* REPLACE (coalesce(question.held, question_id) AS question_id, coalesce(name.held, forecaster) AS forecaster)
FROM given_rows
LEFT JOIN question_spellings AS question ON question.given = question_id
LEFT JOIN forecaster_spellings AS name ON name.given = forecaster
