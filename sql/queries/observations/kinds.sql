-- Every kind of this history: a prediction is scored by its subject's next observation, whenever that comes within the window.
SELECT '*' AS kind, NULL AS facet, 0 AS period_days, DAYS AS window_days, DAYS AS meet_days;
