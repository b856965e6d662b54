/* truncate.h: what TRUNCATE shares with ON COMMIT DELETE ROWS. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"

/* Raises 0A000 if another table references one of these. In PostgreSQL: heap_truncate_check_FKs. */
void truncate_check_references(Backend *backend, const OidList *tables, bool is_on_commit);
