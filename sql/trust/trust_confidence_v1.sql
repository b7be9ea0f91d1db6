-- How broad a subject's evidence is, from 0 to 1, given the shares of the set's families and sources that it covers.
CREATE MACRO trust_confidence_v1(family_share, source_share) AS 0.6 * family_share + 0.4 * source_share;
