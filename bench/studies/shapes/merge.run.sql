\set id random(1, :rows)
MERGE INTO events e USING (VALUES (:id::bigint)) wanted (id) ON e.id = wanted.id
WHEN MATCHED THEN UPDATE SET hits = hits + 1
WHEN NOT MATCHED THEN INSERT VALUES (wanted.id, 0, 1);
