-- The rows of the day's JSON files, each after its kind's place in the list: the predictions, then the scores.
WITH lines AS (
    SELECT 'p' AS section, kind, json_object(
        'label', 'PREDICTED', 'capsule_id', capsule_id, 'timeline_id', timeline_id, 'subject_id', subject_id, 'facet', facet, 'state', state,
        'observed_at', rfc3339(observed_at), 'cutoff', rfc3339(cutoff), 'predictor', predictor, 'probability', probability,
        'basis', basis, 'opens_at', rfc3339(opens_at), 'closes_at', rfc3339(closes_at),
        'integrity_control', integrity_control, 'negative_control', negative_control, 'counterfactual', counterfactual
    ) AS line
    FROM day_reactions
    UNION ALL
    SELECT 's', kind, json_object(
        'label', 'SCORED', 'capsule_id', capsule_id, 'timeline_id', timeline_id, 'observation_id', observation_id, 'cutoff', rfc3339(cutoff),
        'scored_at', rfc3339(scored_at), 'predictor', predictor, 'probability', probability, 'outcome', outcome,
        'brier', brier(probability, outcome),
        'log_loss', nullif(log_loss(probability, outcome), 'infinity'),
        'certain_misses', (probability = 1 - outcome)::INTEGER
    )
    FROM day_outcomes
    POSITIONAL JOIN (SELECT cutoff, predictor, probability FROM store.known_statuses)
    WHERE status = 'scored'
)
SELECT concat(section, list_position(getvariable('kinds'), kind), line)
FROM lines
