-- The weights exp(-tau x brier) of a list of members, scaled so that the best has 1: then they cannot all underflow.
CREATE MACRO relative_weights_v1(members, tau) AS
[[exp(-tau * (member.brier - best)) FOR member IN members] FOR best IN [list_min([member.brier FOR member IN members])]][1];
