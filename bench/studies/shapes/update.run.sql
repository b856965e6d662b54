\set id random(1, :rows)
UPDATE events SET hits = hits + 1 WHERE id = :id;
