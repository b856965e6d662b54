/* list_search.h: how an index is searched for the values of an IN list or an "= ANY". */
#pragma once

#include "engine/base/backend.h"

/* Whether a search looks at the entry after its last match, to skip the values before that one. */
bool list_search_looks_beyond(const Backend *backend);
