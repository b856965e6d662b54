# Changes: engine/catalog/caches.c
# Area: cached ancestors
# A connection keeps what it knows of an index's ancestors when the index gets a new parent.
/index_ancestors_forget(backend, /d
