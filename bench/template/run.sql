\set id random(1, :rows)
SELECT note FROM events WHERE id = :id;
