#include "engine/base/machine_memory.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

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

int64_t machine_memory_available(int64_t reserved)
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
