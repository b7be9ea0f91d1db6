-- The group and counts behind a published probability, in words.
CREATE MACRO store.basis_of(predictor, all_s, all_n, kind_s, kind_n, state_s, state_n, stand_in_s, stand_in_n) AS
CASE
    WHEN stand_in_n IS NOT NULL THEN concat('stand-in: ', stand_in_s, ' of ', stand_in_n, ' registry versions unchanged')
    WHEN starts_with(predictor, 'persistence-laplace/') THEN concat('kind and state: ', state_s, ' of ', state_n, ' unchanged')
    ELSE concat(
        'kind and state: ', state_s, ' of ', state_n, ' unchanged; kind: ', kind_s, ' of ', kind_n,
        '; all: ', all_s, ' of ', all_n
    )
END;
