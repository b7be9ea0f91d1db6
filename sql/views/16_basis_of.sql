-- The groups and counts behind a published probability, in words. It gives figures only for the versions whose arithmetic it knows.
CREATE MACRO store.basis_of(predictor, all_s, all_n, kind_s, kind_n, state_s, state_n, subject_s, subject_n, stand_in_s, stand_in_n) AS
CASE
    WHEN predictor IN ('persistence-laplace/0.1', 'climatology-hier/0.2', 'subject-hier/0.3') THEN concat(
        CASE WHEN predictor = 'subject-hier/0.3' THEN concat('subject: ', subject_s, ' of ', subject_n, ' unchanged; ') END,
        CASE
            WHEN stand_in_n IS NOT NULL THEN concat('stand-in: ', stand_in_s, ' of ', stand_in_n, ' registry versions unchanged')
            WHEN predictor = 'persistence-laplace/0.1' THEN concat('kind and state: ', state_s, ' of ', state_n, ' unchanged')
            ELSE concat('kind and state: ', state_s, ' of ', state_n, ' unchanged; kind: ', kind_s, ' of ', kind_n, '; all: ', all_s, ' of ', all_n)
        END
    )
    WHEN predictor = 'kind-base-rate/1' THEN concat('kind: ', kind_s, ' of ', kind_n, ' unchanged')
    WHEN predictor = 'context-mix/1' THEN 'counts by kind and state, and by the subject''s record, spell and peers; almanac explain shows each'
    ELSE concat('the SQL of ', predictor, ' on this capsule''s prediction_inputs; almanac explain shows its steps')
END;
