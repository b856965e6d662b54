/*
 * cascade_lookup.c: the strategies of execlab.cascade_lookup. In PostgreSQL: the loop in
 * ExecuteTruncateGuts, which passes the whole list.
 */

#include "engine/base/strategies.h"
#include "executor/commands/maintenance/truncate.h"

/* Finds the keys of every earlier level again, so a chain costs the square of its length. */
static OidList look_up_whole_list(Backend *backend, const OidList *gathered)
{
    return fk_lookup(backend, backend->arena, gathered);
}

/* The earlier tables were locked when they were looked up, so they have gained no key since. */
static OidList look_up_new_only(Backend *backend, const OidList *gathered, int first_new)
{
    OidList newest = {.items = gathered->items + first_new, .count = gathered->count - first_new};
    return fk_lookup(backend, backend->arena, &newest);
}

OidList cascade_lookup(Backend *backend, const OidList *gathered, int first_new)
{
    OidList found = {0};
    switch (strategy_cascade_lookup(&backend->settings)) {
    case CASCADE_LOOKUP_WHOLE_LIST:
        found = look_up_whole_list(backend, gathered);
        break;
    case CASCADE_LOOKUP_NEW_ONLY:
        found = look_up_new_only(backend, gathered, first_new);
        break;
    }
    return found;
}
