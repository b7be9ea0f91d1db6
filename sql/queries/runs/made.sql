-- What a span's runs are about to freeze.
SELECT
    list({'run_id': run_id, 'cutoff': cutoff, 'commitment': commitments.commitment} ORDER BY run_id) AS runs,
    sum(n_reactions)::BIGINT AS reactions,
    sum(n_scored)::BIGINT AS scored
FROM runs
JOIN commitments USING (run_id)
JOIN run_tallies USING (run_id)
