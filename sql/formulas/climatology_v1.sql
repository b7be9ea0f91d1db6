-- The rate of a kind and state, shrunk towards the kind's, which is shrunk towards everything's.
CREATE MACRO climatology_v1(state_s, state_n, kind_s, kind_n, all_s, all_n) AS
shrink_v1(state_s, state_n, shrink_v1(kind_s, kind_n, shrink_v1(all_s, all_n, 0.5, 2), 10), 10);
