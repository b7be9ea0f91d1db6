-- A NaN in a scoreboard. An infinite log loss is a true result; a NaN never is.
SELECT run_id, NULL AS capsule_key, 'the scoreboard of ' || predictor || ' has a NaN' AS detail
FROM almanac.rollup.scoreboards AS board
SEMI JOIN runs USING (run_id)
WHERE regexp_matches(board::VARCHAR, ': -?nan[,}]');
