-- What the cells of each column show about how its times are written. The caller fills in the rows of place and cell.
SELECT
    place,
    bool_or(cell_figure(text, 1) > 12) AS day_first,
    bool_or(cell_figure(text, 2) > 12) AS month_first,
    bool_or(cell_figure(text, 1) <> cell_figure(text, 2)) AS two_ways,
    bool_or(cell_time(text, cell_figure(text, 1) > 12) IS NULL) AS unread,
    bool_and(cell_is_iso(text) AND text = cell::VARCHAR) AS is_iso
FROM (SELECT place, cell, cell_value(cell) AS text FROM (SELECT DISTINCT place, cell FROM (%s)))
WHERE text IS NOT NULL
GROUP BY place
