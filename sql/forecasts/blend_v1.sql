-- The weighted mean of the probabilities of a list of members; null for none.
CREATE MACRO blend_v1(members, tau) AS
[
    ordered_sum_v1(list_transform(weights, lambda weight, i: weight * members[i].probability)) / ordered_sum_v1(weights)
    FOR weights IN [relative_weights_v1(members, tau)]
][1];
