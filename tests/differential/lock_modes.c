/*
 * lock_modes.c: reads pg_locks before a statement commits. What counts is whom the statement would
 * keep waiting, so the modes on one relation are reduced to the one that conflicts as they all do.
 *
 * PostgreSQL takes AccessShareLock wherever it fills a cache, which depends on what the connection
 * did before, and weak locks on whichever indexes its own queries read. Those are left out.
 */
#include "tests/differential/lock_modes.h"

#include "engine/transaction/lock_state.h"

#include <stdlib.h>
#include <string.h>

static Answer ask(Arena *arena, Peer peer, const char *sql)
{
    return peer.postgres != NULL ? postgres_answer(arena, peer.postgres, sql)
                                 : execlab_answer(arena, peer.execlab, sql);
}

/* Each row of `locks` is "oid|mode". */
static LockMode combined_mode(const List *locks, long relation)
{
    LockMask conflicts = 0;
    list_for_each (const char, row, locks) {
        char *rest;
        bool is_on_relation = strtol(row, &rest, 10) == relation;
        for (LockMode mode = LOCK_ACCESS_SHARE; is_on_relation && mode < LOCK_MODE_COUNT; mode++) {
            conflicts |= strcmp(rest + 1, lock_mode_name(mode)) == 0 ? lock_conflicts(mode) : 0;
        }
    }
    LockMode mode = LOCK_NONE;
    while (lock_conflicts(mode) != conflicts) {
        mode++;
    }
    return mode;
}

/* Stronger locks on an index that gets a parent, and on those above it, are cached_list's price. */
bool lock_modes_cover_indexes(ExeclabConnection *execlab)
{
    return strcmp(execlab_setting(execlab, "execlab.index_ancestors"), "cached_list") != 0;
}

Answer lock_modes_answer(Arena *arena, Peer peer, const char *sql, bool covers_indexes)
{
    Answer relations =
        ask(arena, peer,
            "SELECT oid, relkind IN ('i', 'I'), relname FROM pg_class "
            "WHERE oid >= 16384 AND relkind <> 't' AND relname NOT LIKE 'pg_toast%'");
    ask(arena, peer, "BEGIN");
    Answer answer = ask(arena, peer, sql);
    Answer locks = ask(arena, peer,
                       "SELECT relation, mode FROM pg_locks "
                       "WHERE locktype = 'relation' AND pid = pg_backend_pid()");
    ask(arena, peer, "COMMIT");

    list_for_each (const char, row, &relations.rows) {
        char *rest;
        LockMode mode = combined_mode(&locks.rows, strtol(row, &rest, 10));
        bool is_index = rest[1] == 't';
        if (is_index ? covers_indexes && mode > LOCK_ROW_EXCLUSIVE : mode > LOCK_ACCESS_SHARE) {
            const char *name = rest + strlen("|t|");
            list_append(arena, &answer.rows,
                        arena_format(arena, "%s: %s", name, lock_mode_name(mode)));
        }
    }
    return answer;
}
