-- One row per subject and roster: the sums of all its Brier scores, in units of 1e-12, listed by seat.
WITH scored AS (FROM scored_v1), answers AS (FROM answers_v1), earlier AS (FROM carried_subject_briers)
FROM subject_sums_v1('scored', 'answers', 'earlier');
