\set id random(1, :rows)
UPDATE known_events SET hits = hits + 1 WHERE id = :id;
