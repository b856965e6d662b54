/*
 * workload.h: concurrent transactions whose whole effect follows from how many each writer has
 * committed. They move money, append rows, truncate, create and drop tables, and roll back.
 */
#pragma once

#include "tests/support/database.h"

enum {
    WRITER_COUNT = 3
};

/* In memory shared with the parent process, so that it outlives a crash. */
typedef struct Progress {
    atomic_int acknowledged[WRITER_COUNT];
    atomic_int disk_errors;
} Progress;

void workload_create_tables(Client *client);

/* Starts the writers, and a connection that makes checkpoints. They never stop. */
void workload_start(Client *first, Progress *progress);

/* Fails the test if a commit is lost or partial, or an index disagrees. Updates `progress`. */
void workload_verify(Client *client, Progress *progress);
