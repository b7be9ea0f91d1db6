-- The member of a claim that tells apart subjects with one id; null unless it is a string.
CREATE MACRO facet_v1(claim, member) AS
CASE
    WHEN member IS NULL THEN NULL
    WHEN json_type(claim, '/' || member) = 'VARCHAR' THEN json_extract_string(claim, '/' || member)
END;
