-- The weighted mean of the probabilities of a list of members; null for none.
CREATE MACRO blend_v1(members, tau) AS
CASE WHEN len(members) > 0 THEN least(1, list_dot_product(softmax_v1(members, tau), [member.probability FOR member IN members])) END;
