-- A prediction's status: its resolution, or else whether the latest cutoff has closed it.
CREATE MACRO store.status_of(resolution, closes_at, meets_until, latest_cutoff) AS
coalesce(resolution, CASE WHEN latest_cutoff > least(closes_at, meets_until) THEN 'unscored' ELSE 'open' END);
