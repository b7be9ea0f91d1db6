-- One row for the council, the plain mean and each member: how it did on the evaluation part.
CREATE MACRO council_scores(set_name, split, tau := 20) AS TABLE
WITH phases AS MATERIALIZED (FROM forecast_phases(set_name, split))
FROM council_scores('phases', tau);
