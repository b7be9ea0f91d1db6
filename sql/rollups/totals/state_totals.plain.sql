SELECT kind, state, count(*) AS n, sum(outcome) AS s, max(resolving_run_id) AS latest_run_id
FROM store.known_statuses
WHERE resolution = 'scored'
GROUP BY kind, state;
