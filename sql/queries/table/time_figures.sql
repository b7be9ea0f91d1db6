-- What the cells of a column show about the order of day and month. The caller fills in the cell and the relation.
SELECT
    bool_or(cell_figure(text, 1) > 12) AS day_first,
    bool_or(cell_figure(text, 2) > 12) AS month_first,
    bool_or(cell_figure(text, 1) <> cell_figure(text, 2)) AS two_ways,
    bool_or(cell_time(text, cell_figure(text, 1) > 12) IS NULL) AS unread
FROM (SELECT DISTINCT %s AS text FROM %s) WHERE text IS NOT NULL
