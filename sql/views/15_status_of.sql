-- A prediction's status: its resolution, or else whether the latest cutoff has closed it.
CREATE MACRO store.status_of(resolution, cutoff, closes_at, latest_cutoff) AS
coalesce(resolution, CASE WHEN latest_cutoff > open_until_v1(cutoff, closes_at) THEN 'unscored' WHEN cutoff IS NOT NULL THEN 'open' END);
