#include "engine/base/memory_budget.h"

#include "engine/base/backend.h"

#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SETTING_UNIT = 8192,
    MEGABYTE = 1024 * 1024,
    STEP = MEGABYTE / 4,
    ROOM_FOR_THE_UNREFUSABLE = 32 * MEGABYTE,
    WORTH_RETURNING = 64 * MEGABYTE,
};

static int64_t least(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

/* The number that the file begins with. A missing file, or the word "max", gives `otherwise`. */
static int64_t read_number(const char *path, int64_t otherwise)
{
    FILE *file = fopen(path, "re");
    int64_t number;
    bool has_number = file != NULL && fscanf(file, "%" SCNd64, &number) == 1;
    if (file != NULL) {
        fclose(file);
    }
    return has_number ? number : otherwise;
}

/* A limit on any group above binds too. */
static int64_t limit_of_group(const char *mount, char *group, const char *file)
{
    int64_t limit = INT64_MAX;
    for (char *end = group + strcspn(group, "\n"); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
        limit = least(limit, read_number(path, INT64_MAX));
    }
    return limit;
}

/* A line is "0::GROUP" under cgroup v2, and "N:memory:GROUP" under v1. */
static int64_t cgroup_limit(void)
{
    int64_t limit = INT64_MAX;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (groups == NULL) {
        return limit;
    }
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups) != NULL;) {
        char *group = strchr(line, '/');
        if (group != NULL && strncmp(line, "0::", 3) == 0) {
            limit = least(limit, limit_of_group("/sys/fs/cgroup", group, "memory.max"));
        } else if (group != NULL && strstr(line, ":memory:") != NULL) {
            limit = least(limit,
                          limit_of_group("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
        }
    }
    fclose(groups);
    return limit;
}

int64_t machine_address_limit(void)
{
    struct rlimit limit;
    bool is_limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < INT64_MAX;
    return is_limited ? (int64_t)limit.rlim_cur : 0;
}

/* The least that the machine, the cgroup and ulimit -v leave. `reserved` is mapped already. */
static int64_t machine_memory_available(int64_t reserved)
{
    int64_t page_size = sysconf(_SC_PAGESIZE);
    int64_t memory = least(sysconf(_SC_PHYS_PAGES) * page_size, cgroup_limit());

    /* A pool that is larger than the memory works for as long as most of it stays unused. */
    int64_t available = memory - least(reserved, memory / 4 * 3);
    if (machine_address_limit() > 0) {
        int64_t mapped = read_number("/proc/self/statm", 0) * page_size;
        available = least(available, machine_address_limit() - mapped);
    }
    return available;
}

bool machine_has_addresses(int64_t size)
{
    void *trial = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (trial == MAP_FAILED) {
        return false;
    }
    munmap(trial, size);
    return true;
}

void memory_budget_start(Engine *engine)
{
    SettingValues *settings = &engine->settings;
    if (settings->memory_limit == 0) {
        int64_t available =
            machine_memory_available((int64_t)settings->shared_buffers * SETTING_UNIT);
        int64_t units = available / 4 * 3 / SETTING_UNIT;
        settings->memory_limit = units < 1 ? 1 : (int)least(units, INT32_MAX);
    }
    engine->memory.limit = (int64_t)settings->memory_limit * SETTING_UNIT;
    engine->memory.has_address_limit = machine_address_limit() > 0;

    /* Each of malloc's heaps for threads takes 64 MB of addresses, however little is in it. */
    if (engine->memory.has_address_limit) {
        mallopt(M_ARENA_MAX, 1);
    }
}

bool memory_can_refuse(const Backend *backend)
{
    return backend->memory.is_client && !backend->memory.is_critical && backend->trap != NULL;
}

void memory_raise(Backend *backend)
{
    if (backend == NULL || backend->trap == NULL || backend->memory.is_critical) {
        error_panic("out of memory");
    }
    char hint[160];
    snprintf(hint, sizeof hint,
             "All connections share execlab.memory_limit, which is %" PRId64
             "MB and is set at start.",
             backend->engine->memory.limit / MEGABYTE);
    ErrorReport report = {
        .sqlstate = SQLSTATE_OUT_OF_MEMORY, .message = "out of memory", .hint = hint};
    error_raise_report(backend, &report);
}

/*
 * The last eighth is kept for modest connections, so that a greedy one cannot starve them. Threads'
 * stacks take addresses too, so under ulimit -v only the kernel knows what is left.
 */
static bool can_afford(const MemoryBudget *budget, int64_t own, int64_t total, int64_t more)
{
    bool is_modest = own <= budget->limit / 32;
    if (total > (is_modest ? budget->limit : budget->limit / 8 * 7)) {
        return false;
    }
    int64_t room = is_modest ? ROOM_FOR_THE_UNREFUSABLE / 2 : ROOM_FOR_THE_UNREFUSABLE;
    return !budget->has_address_limit ||
           machine_has_addresses(more + atomic_load(&budget->promised) + room);
}

OUT_OF_LINE static void draw(Backend *backend, int64_t needed)
{
    MemoryAccount *account = &backend->memory;
    MemoryBudget *budget = &backend->engine->memory;
    int64_t more = needed - account->drawn + STEP;
    int64_t total = atomic_fetch_add(&budget->drawn, more) + more;
    if (memory_can_refuse(backend) && !can_afford(budget, account->drawn + more, total, more)) {
        atomic_fetch_sub(&budget->drawn, more);
        memory_raise(backend);
    }
    account->drawn += more;
    account->peak = account->drawn > account->peak ? account->drawn : account->peak;
}

void memory_charge(Backend *backend, size_t size)
{
    assert(size <= INT64_MAX / 2);
    int64_t needed = backend->memory.used + (int64_t)size;
    if (UNLIKELY(needed > backend->memory.drawn)) {
        draw(backend, needed);
    }
    backend->memory.used = needed;
}

/* malloc keeps small pieces for itself, so after a large statement it is asked to return them. */
OUT_OF_LINE static void give_back(Backend *backend, int64_t kept)
{
    MemoryAccount *account = &backend->memory;
    atomic_fetch_sub(&backend->engine->memory.drawn, account->drawn - kept);
    account->drawn = kept;
    if (account->peak > WORTH_RETURNING && kept < account->peak / 4) {
        account->peak = kept;
        malloc_trim(0);
    }
}

void memory_refund(Backend *backend, size_t size)
{
    MemoryAccount *account = &backend->memory;
    account->used -= (int64_t)size;
    assert(account->used >= 0);
    if (UNLIKELY(account->drawn - account->used > 2 * STEP)) {
        give_back(backend, account->used + STEP);
    }
}

void memory_promise(Backend *backend, size_t estimate)
{
    memory_charge(backend, estimate);
    atomic_fetch_add(&backend->engine->memory.promised, estimate);
}

void memory_end_promise(Backend *backend, size_t estimate)
{
    atomic_fetch_sub(&backend->engine->memory.promised, estimate);
    memory_refund(backend, estimate);
}

void *memory_allocate(Backend *backend, size_t size)
{
    if (backend != NULL) {
        memory_charge(backend, size);
    }
    void *memory = malloc(size);
    if (memory == NULL) {
        memory_free(backend, NULL, size);
        memory_raise(backend);
    }
    return memory;
}

void memory_free(Backend *backend, void *memory, size_t size)
{
    free(memory);
    if (backend != NULL) {
        memory_refund(backend, size);
    }
}

void memory_close_account(Backend *backend)
{
    assert(backend->memory.used == 0);
    give_back(backend, 0);
}
