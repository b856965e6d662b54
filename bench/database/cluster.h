/* cluster.h: a throwaway PostgreSQL server, started from an installation's folder of programs. */
#pragma once

#include "engine/base/list.h"

#include <sys/types.h>

typedef struct Cluster {
    Arena *arena;
    const char *folder; /* Private. Holds its data, its log and its socket. */
    const char *log_path;
    const char *conninfo;
    pid_t postmaster;
} Cluster;

/* Fails the program unless the folder has the programs, and the server's user can run them. */
void cluster_check_programs(Arena *arena, const char *programs);

/*
 * Returns once it accepts connections, or NULL with a problem. `settings` are Definitions. It is
 * stopped and removed when `owner` is reset.
 */
Cluster *cluster_start(Arena *owner, const char *programs, const List *settings,
                       bool is_under_callgrind, const char **problem);

/* Gives one of callgrind's monitor commands to a backend. */
void cluster_tell_callgrind(const Cluster *cluster, int process_id, const char *order);
