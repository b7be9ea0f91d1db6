-- One row per forecast set and predictor: its scores over all that it answered and that has resolved.
CREATE VIEW scoreboard AS
FROM store.known_scoreboard
UNION ALL
FROM (
    WITH imported AS NOT MATERIALIZED (FROM levels_of('forecast.imported_scores'))
    FROM scoreboard('imported')
)
-- Saying so lets a query for the capsules skip this half.
WHERE part <> 'capsules';
