-- Of the states that are figures, such as 48 or 48.5 ms: how many follow another of their subject, and how many differ from that or are less.
WITH figures AS (
    SELECT kind, subject, observed_at, try_cast(replace(regexp_extract(state, '^([-+]?\d+([.,]\d+)?) ?[\pL%°/]*$', 1), ',', '.') AS DOUBLE) AS figure
    FROM incoming
),
steps AS (
    SELECT figure, lag(figure) OVER (PARTITION BY kind, subject ORDER BY observed_at, figure) AS previous
    FROM figures
    WHERE figure IS NOT NULL
)
SELECT
    count(DISTINCT figure) AS n_figures,
    count(previous) AS n_steps,
    count(*) FILTER (figure <> previous) AS n_changes,
    count(*) FILTER (figure < previous) AS n_falls
FROM steps
