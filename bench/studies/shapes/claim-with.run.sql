\set id random(1, :rows)
WITH next AS (SELECT id FROM events WHERE id >= :id ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED),
     claimed AS (UPDATE events e SET hits = hits + 1 FROM next WHERE e.id = next.id RETURNING e.id)
SELECT id FROM claimed;
