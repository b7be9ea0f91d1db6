-- Skill is shown by beating the reference, and by scoring below the uncertainty of the same questions.
-- The uncertainty is the score of the best constant in hindsight, so no constant passes. The margin is for rounding.
CREATE MACRO shows_skill_v1(verdict, brier, uncertainty) AS (verdict = 'better' AND brier < uncertainty - 1e-9) IS TRUE;
