run_id IN (SELECT run_id FROM earlier_runs WHERE utc_date(cutoff) = (SELECT min(day) FROM day_ends))
