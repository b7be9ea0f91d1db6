-- Which predictor is published from which cutoff on, and which are retired. `definitions publish` and `retire` write its later versions.
SELECT predictor, status, since::TIMESTAMPTZ AS since FROM (VALUES
    ('persistence-laplace', 'published', '0001-01-01T00:00:00Z'),
    ('climatology-hier', 'published', '2026-09-28T00:00:00Z')
) AS schedule (predictor, status, since);
