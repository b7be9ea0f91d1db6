-- One row per step that a built-in predictor takes for the capsule with key $1, by the predictors' own macro.
WITH priors AS (
    SELECT
        *,
        shrink_v1(all_s, all_n, 0.5, 2) AS of_all,
        shrink_v1(kind_s, kind_n, of_all, 10) AS of_kind,
        coalesce(stand_in_v1(stand_in_s, stand_in_n), shrink_v1(state_s, state_n, of_kind, 10)) AS of_state
    FROM store.reactions
    WHERE capsule_key = $1
)
SELECT step.* EXCLUDE (place), shrink_v1(s, n, prior, weight) AS value
FROM priors, (VALUES
    (1, 'all kinds', all_s, all_n, 0.5::DOUBLE, 2, NULL),
    (2, 'this kind', kind_s, kind_n, of_all, 10, NULL),
    (3, 'kind and state', state_s, state_n, of_kind, 10, 'climatology-hier/0.2'),
    (4, 'stand-in', stand_in_s, stand_in_n, 0.5, 2, 'climatology-hier/0.2'),
    (5, 'this subject', subject_s, subject_n, of_state, 10, 'subject-hier/0.3'),
    (6, 'kind and state', state_s, state_n, 0.5, 2, 'persistence-laplace/0.1'),
    (7, 'this kind', kind_s, kind_n, 0.5, 2, 'kind-base-rate/1')
) AS step (place, "group", s, n, prior, weight, gives)
WHERE n IS NOT NULL
ORDER BY place
