-- One row per stored list of probabilities and predictor.
--
--   level: the probability to four decimals, at which the isotonic fit and the AUC pool capsules.
--   reference: what kind-base-rate said.
CREATE MACRO answers_of_v1(predictions_table, runs_table) AS TABLE
SELECT *, round(probability, 4) AS level
FROM (
    SELECT
        prediction_key, roster, seat, seats.predictor,
        coalesce(probabilities[seat], published.probability) AS probability,
        probabilities[reference_seat] AS reference
    FROM query_table(predictions_table) AS published
    JOIN seats(runs_table) AS seats USING (run_id)
);
