-- A prediction is warm once its kind has 30 outcomes. Until then the reference says little more than 0.5, and any guess beats it.
CREATE MACRO is_warm_v1(kind_n) AS kind_n >= 30;
