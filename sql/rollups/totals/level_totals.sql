-- One row per predictor, warm flag, level and bin: the sums of all that was scored.
SELECT named.predictor, running_levels.* EXCLUDE (part, predictor)
FROM running_levels
JOIN predictor_numbers AS named ON number = running_levels.predictor
WHERE part = (SELECT max(part) FROM day_ends);
