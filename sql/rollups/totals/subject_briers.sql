-- One row per subject and roster: the sums of its warm Brier scores, in units of 1e-12, listed by seat.
WITH cases AS (FROM scored_cases WHERE is_warm), given AS (FROM scored_answers), earlier AS (FROM earlier_subject_briers)
FROM subject_sums('cases', 'given', 'earlier');
