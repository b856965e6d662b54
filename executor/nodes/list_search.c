/*
 * list_search.c: the setting execlab.list_search. In PostgreSQL: _bt_advance_array_keys, which
 * descends the tree for every value up to 16, and from 17 passes over those that cannot be there.
 */
#include "executor/nodes/list_search.h"

#include "engine/base/strategies.h"

bool list_search_looks_beyond(const Backend *backend)
{
    bool looks_beyond = false;
    switch (strategy_list_search(&backend->settings)) {
    case LIST_SEARCH_EVERY_VALUE:
        break;
    case LIST_SEARCH_SKIP_ABSENT:
        looks_beyond = true;
        break;
    }
    return looks_beyond;
}
