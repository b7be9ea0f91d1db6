-- Whether the start of some JSON ends inside its outermost object, and outside any string.
CREATE MACRO store.json_top_level(before) AS
list_transform([regexp_replace(before, '"(?:[^"\\]|\\.)*"|[^"{}\[\]]', '', 'g')], lambda marks:
    NOT contains(marks, '"') AND length(translate(marks, '}]', '')) - length(translate(marks, '{[', '')) = 1
)[1];
