/* machine_memory.h: how much memory the machine, the cgroup and ulimit -v leave this process. */
#pragma once

#include "engine/base/identifiers.h"

/* The least of the three, in bytes. `reserved` is mapped already, but may not be resident yet. */
int64_t machine_memory_available(int64_t reserved);

/* ulimit -v in bytes, or 0 if there is none. */
int64_t machine_address_limit(void);

/* Whether that much more could be mapped now. */
bool machine_has_addresses(int64_t size);
