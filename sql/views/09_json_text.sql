-- The value of the string in canonical JSON whose opening quote came just before text.
CREATE MACRO store.json_text(text) AS
CASE WHEN text[1] = '"' THEN '' ELSE list_aggregate(list_transform(
    regexp_extract_all(regexp_extract(text, '^(?:[^"\\]|\\.)*'), '\\u....|\\.|[^\\]+'),
    lambda piece: CASE
        WHEN piece[1] <> '\' THEN piece
        WHEN piece[2] = 'u' THEN chr(('0x' || piece[3:])::INTEGER)
        ELSE translate(piece[2], 'bfnrt', chr(8) || chr(12) || chr(10) || chr(13) || chr(9))
    END), 'string_agg', '')
END;
