SELECT part AS run_id, predictor_a AS predictor, verdict
FROM comparisons_v1('plain_skill_moments')
WHERE predictor_b = 'reference';
