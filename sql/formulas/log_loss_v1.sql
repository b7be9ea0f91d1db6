-- The log loss of one forecast, unclipped: a certain miss is infinite.
CREATE MACRO log_loss_v1(probability, outcome) AS
CASE
    WHEN probability = 1 - outcome THEN 'infinity'::DOUBLE
    WHEN outcome = 1 THEN 0 - ln(probability)
    WHEN outcome = 0 THEN 0 - ln(1 - probability)
END;
