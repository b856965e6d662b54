-- Checks wait for the end of the statement, so rows may refer to each other.
CREATE TABLE node (id int PRIMARY KEY, up int REFERENCES node ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO node VALUES (4, 3), (3, 2), (2, 1), (1, 1), (9, NULL);
INSERT INTO node VALUES (5, 6);
UPDATE node SET id = id + 10;
SELECT * FROM node ORDER BY id;
UPDATE node SET id = 21, up = 77 WHERE id = 11;
DELETE FROM node WHERE id = 12;
SELECT * FROM node ORDER BY id;

-- NO ACTION accepts a row that takes over the key, and RESTRICT does not.
CREATE TABLE code (id int PRIMARY KEY);
CREATE TABLE lenient (code int REFERENCES code);
CREATE TABLE strict (code int REFERENCES code ON UPDATE RESTRICT ON DELETE RESTRICT);
INSERT INTO code VALUES (1), (2);
INSERT INTO lenient VALUES (1);
UPDATE code SET id = id - 1;
INSERT INTO strict VALUES (0);
UPDATE code SET id = id - 1;
UPDATE code SET id = id;
DELETE FROM code WHERE id = 0;
DELETE FROM code WHERE id = 1;

-- SET NULL and SET DEFAULT obey the other constraints.
CREATE TABLE shelf (id int PRIMARY KEY);
CREATE TABLE book (shelf int DEFAULT 0 REFERENCES shelf ON DELETE SET DEFAULT ON UPDATE SET NULL);
CREATE TABLE lamp (shelf int NOT NULL REFERENCES shelf ON DELETE SET NULL);
INSERT INTO shelf VALUES (1), (2), (3);
INSERT INTO book VALUES (1), (2);
INSERT INTO lamp VALUES (3);
DELETE FROM shelf WHERE id = 1;
INSERT INTO shelf VALUES (0);
DELETE FROM shelf WHERE id = 1;
DELETE FROM shelf WHERE id = 0;
UPDATE shelf SET id = 5 WHERE id = 2;
DELETE FROM shelf WHERE id = 3;
SELECT * FROM book ORDER BY shelf;

-- Keys of several columns, in another order than the index's, with NULLs.
CREATE TABLE seat (line text, number int, PRIMARY KEY (line, number));
CREATE TABLE ticket (number int, line text, FOREIGN KEY (number, line) REFERENCES seat (number, line));
CREATE TABLE pass (line text, number int, FOREIGN KEY (line, number) REFERENCES seat MATCH FULL);
INSERT INTO seat VALUES ('a', 1), ('', 2);
INSERT INTO ticket VALUES (1, 'a'), (7, NULL), (2, '');
INSERT INTO ticket VALUES (2, 'a');
INSERT INTO pass VALUES (NULL, NULL), ('a', 1);
INSERT INTO pass VALUES ('a', NULL);
UPDATE seat SET line = '' WHERE number = 2;
DELETE FROM seat WHERE number = 2;

-- The two ends may differ in type.
CREATE TABLE price (amount numeric PRIMARY KEY, tag char(3) UNIQUE, serial bigint UNIQUE);
CREATE TABLE sale (amount int REFERENCES price ON UPDATE CASCADE, tag varchar(3) REFERENCES price (tag) ON DELETE CASCADE, serial smallint REFERENCES price (serial) ON UPDATE CASCADE);
INSERT INTO price VALUES (1.0, 'a', 1), (2.5, 'b', 2);
INSERT INTO sale VALUES (1, NULL, 1), (NULL, 'b', NULL);
INSERT INTO sale VALUES (2, NULL, NULL);
UPDATE price SET amount = 7 WHERE amount = 1;
UPDATE price SET amount = 7.5 WHERE amount = 7;
UPDATE price SET serial = 100000 WHERE serial = 1;
DELETE FROM price WHERE tag = 'b';
SELECT * FROM sale;

-- Both ends partitioned, with partitions whose columns are in another order.
CREATE TABLE owner (id bigint PRIMARY KEY, name text) PARTITION BY HASH (id);
CREATE TABLE owner_0 PARTITION OF owner FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE owner_1 (name text, id bigint NOT NULL);
ALTER TABLE owner ATTACH PARTITION owner_1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE pet (kind text, owner int) PARTITION BY LIST (kind);
CREATE TABLE cat PARTITION OF pet FOR VALUES IN ('cat');
CREATE TABLE other_pet (gone int, owner int, kind text);
ALTER TABLE other_pet DROP COLUMN gone;
ALTER TABLE pet ATTACH PARTITION other_pet DEFAULT;
CREATE INDEX ON other_pet (owner, kind);
INSERT INTO owner SELECT n, 'o' || n FROM generate_series(1, 6) AS n;
INSERT INTO pet SELECT CASE WHEN n % 2 = 0 THEN 'cat' ELSE 'dog' END, n / 2 FROM generate_series(2, 14) AS n;
ALTER TABLE pet ADD FOREIGN KEY (owner) REFERENCES owner ON UPDATE CASCADE ON DELETE CASCADE;
DELETE FROM pet WHERE owner = 7;
ALTER TABLE pet ADD FOREIGN KEY (owner) REFERENCES owner ON UPDATE CASCADE ON DELETE CASCADE;
UPDATE owner SET id = id + 100;
DELETE FROM owner WHERE id > 103;
SELECT * FROM pet ORDER BY owner, kind;
ALTER TABLE owner DETACH PARTITION owner_0;
ALTER TABLE owner DETACH PARTITION owner_1;

-- For a key that names a partition itself, a row that moves out is deleted.
CREATE TABLE stage (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE early PARTITION OF stage FOR VALUES FROM (0) TO (10);
CREATE TABLE late PARTITION OF stage FOR VALUES FROM (10) TO (30) PARTITION BY RANGE (id);
CREATE TABLE late_1 PARTITION OF late FOR VALUES FROM (10) TO (20);
CREATE TABLE late_2 PARTITION OF late FOR VALUES FROM (20) TO (30);
CREATE TABLE early_note (stage int REFERENCES early ON DELETE SET NULL ON UPDATE CASCADE);
CREATE TABLE late_note (stage int REFERENCES late ON UPDATE CASCADE);
CREATE TABLE any_note (stage int REFERENCES stage ON UPDATE CASCADE);
INSERT INTO stage VALUES (1), (11);
INSERT INTO early_note VALUES (1);
INSERT INTO late_note VALUES (11);
INSERT INTO any_note VALUES (1), (11);
UPDATE stage SET id = 12 WHERE id = 1;
UPDATE stage SET id = 21 WHERE id = 11;
UPDATE late SET id = 21 WHERE id = 11;
SELECT * FROM early_note;
SELECT * FROM late_note;
SELECT * FROM any_note ORDER BY stage;
