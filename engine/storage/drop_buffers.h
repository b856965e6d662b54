/* drop_buffers.h: removing files' pages from the pool. In PostgreSQL: DropRelationsAllBuffers. */
#pragma once

#include "engine/base/backend.h"

/* Writes nothing, never raises, and may reorder `files`. Counts: buffer_headers_scanned. */
void drop_buffers(Backend *backend, FileNumber *files, int count);
