SELECT
    run_id,
    (SELECT count(*) FROM store.reactions WHERE run_id = runs.run_id) AS n_reactions,
    (SELECT count(*) FROM store.outcomes WHERE run_id = runs.run_id AND status = 'scored') AS n_scored,
    (SELECT count(*) FROM store.outcomes WHERE run_id = runs.run_id AND status = 'superseded') AS n_superseded,
    (SELECT count(*) FROM store.outcomes WHERE run_id = runs.run_id AND status = 'ambiguous') AS n_ambiguous,
    (SELECT max(observed_at) FROM store.reactions WHERE run_id = runs.run_id AND observed_at <= cutoff) AS newest_observed_at,
    (SELECT max(meets_until) FROM store.reactions WHERE run_id = runs.run_id) AS meets_until,
    (SELECT any_value(predictor) FROM store.predictions WHERE run_id = runs.run_id) AS predictor
FROM runs;
