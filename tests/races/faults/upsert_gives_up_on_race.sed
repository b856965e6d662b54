# Changes: executor/modify/upsert.c
# Area: result relations
# Written: blind
# Caught by: --statement upsert --command insert-same-row:items --depth plain
# An upsert that loses the race to insert its key counts that as a handled conflict, which is right
# only for DO NOTHING. The DO UPDATE is lost.
/^void on_conflict_insert/,/^}/ s/^        if (!has_conflict && row_writer_try_insert(\(.*\))) {/        if (!has_conflict) {\n            if (!row_writer_try_insert(\1)) { return; }/
