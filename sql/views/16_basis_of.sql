-- The group and counts behind a published probability, in words.
CREATE MACRO store.basis_of(predictor, r) AS
CASE
    WHEN r.stand_in_n IS NOT NULL THEN concat('stand-in: ', r.stand_in_s, ' of ', r.stand_in_n, ' registry versions unchanged')
    WHEN starts_with(predictor, 'persistence-laplace/') THEN concat('kind and state: ', r.state_s, ' of ', r.state_n, ' unchanged')
    ELSE concat(
        'kind and state: ', r.state_s, ' of ', r.state_n, ' unchanged; kind: ', r.kind_s, ' of ', r.kind_n,
        '; all: ', r.all_s, ' of ', r.all_n
    )
END;
