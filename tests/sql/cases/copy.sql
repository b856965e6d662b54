-- What goes in comes out, in both formats.
CREATE TABLE note (id serial, gone int, body text, due date DEFAULT '2020-01-02');
ALTER TABLE note DROP COLUMN gone;
COPY note (body) FROM STDIN;
tab\there\\
\N
line\nbreak \x41\102\q

\.
COPY note (due, body) FROM STDIN (FORMAT csv, HEADER);
due,body
2021-03-04,"say ""a,b"""
,""
,"two
lines"
,
\.
COPY note (body) FROM STDIN (FORMAT csv, QUOTE '''', ESCAPE '\', NULL 'none');
'it\'s \\ \x'
none
'none'
\.
COPY note TO STDOUT;
COPY note TO STDOUT (FORMAT csv, HEADER);
COPY note (body, id) TO STDOUT (DELIMITER ',', NULL '?', HEADER);
COPY note (body) TO STDOUT (FORMAT csv, QUOTE '''', ESCAPE '\', NULL 'none');
COPY (SELECT '\.' AS marker) TO STDOUT csv;
COPY (DELETE FROM note WHERE id = 1 RETURNING id, due) TO STDOUT;
COPY (DELETE FROM note) TO STDOUT;

-- Rows are routed and checked, and one bad row loads nothing.
CREATE TABLE kind (id int PRIMARY KEY);
INSERT INTO kind VALUES (1);
CREATE TABLE item (id int PRIMARY KEY CHECK (id <> 7), kind int REFERENCES kind) PARTITION BY RANGE (id);
CREATE TABLE item_low PARTITION OF item FOR VALUES FROM (0) TO (10);
CREATE TABLE item_high (kind int, id int NOT NULL CONSTRAINT item_id_check CHECK (id <> 7));
ALTER TABLE item ATTACH PARTITION item_high FOR VALUES FROM (10) TO (20);
COPY item FROM STDIN csv;
1,1
11,
\.
COPY item FROM STDIN csv;
2,1
21,1
\.
COPY item_low FROM STDIN csv;
12,1
\.
COPY item FROM STDIN csv;
7,1
\.
COPY item FROM STDIN csv;
11,1
\.
COPY item FROM STDIN csv;
3,2
\.
COPY item FROM STDIN csv;
3
\.
COPY item FROM STDIN csv;
3,1,1
\.
SELECT tableoid::regclass, * FROM item ORDER BY id;

-- Mistakes in the statement.
COPY item TO STDOUT;
COPY note (id, id) TO STDOUT;
COPY note (gone) TO STDOUT;
COPY note TO STDOUT (FORMAT xml);
COPY note TO STDOUT (HEADER, HEADER);
COPY note TO STDOUT (QUOTE '"');
COPY note TO STDOUT (DELIMITER 'ab');
COPY note TO STDOUT (DELIMITER 'a');
COPY note TO STDOUT (FORMAT csv, DELIMITER '"');
COPY note TO STDOUT (FORMAT csv, NULL 'a,b');
COPY note TO STDOUT (FREEZE);
