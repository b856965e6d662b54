# Changes: engine/catalog/cache_receiver.c
# Area: cached ancestors
# Caught by: --statement upsert-other-root --command move-middle --depth plain
# A connection keeps what it knows of an index's ancestors when the index gets a new parent.
/index_ancestors_forget(backend, /d
