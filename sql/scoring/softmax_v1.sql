-- The weights softmax(-tau x brier) of a list of members. Measuring from the best keeps them from all underflowing.
CREATE MACRO softmax_v1(members, tau) AS
[
    [weight / list_sum(weights) FOR weight IN weights]
    FOR weights IN [[[exp(-tau * (member.brier - best)) FOR member IN members] FOR best IN [list_min([member.brier FOR member IN members])]][1]]
][1];
