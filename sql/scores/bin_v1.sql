-- Which of the ten bins [k/10, (k+1)/10) holds a probability, with 1 in the last.
-- It compares with the edges, since multiplying puts 0.7999999999999999 in bin 8.
CREATE MACRO bin_v1(p) AS
CASE
    WHEN p < 1e-1 THEN 0 WHEN p < 2e-1 THEN 1 WHEN p < 3e-1 THEN 2 WHEN p < 4e-1 THEN 3 WHEN p < 5e-1 THEN 4
    WHEN p < 6e-1 THEN 5 WHEN p < 7e-1 THEN 6 WHEN p < 8e-1 THEN 7 WHEN p < 9e-1 THEN 8 ELSE 9
END;
