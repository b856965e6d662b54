/* scratch.h: a folder for one test's database, and child processes that may die in it. */
#pragma once

#include "tests/support/database.h"

#include <sys/types.h>

typedef struct Scratch {
    Backend *owner;
    Arena *arena;
    const char *path; /* Where the data directory goes. It does not exist at first. */
} Scratch;

/* A cmocka fixture whose state is a Scratch. */
int set_up_scratch(void **state);
int tear_down_scratch(void **state);

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_scratch, tear_down_scratch)

/* The path of something inside the data directory. */
const char *scratch_path(const Scratch *scratch, const char *name);

/* How many entries a folder inside the data directory has. */
int scratch_count_files(const Scratch *scratch, const char *folder);

/* As fork. In the child a failed assertion ends the process, and an abort leaves no core. */
pid_t scratch_fork(void);

/* Waits for the child, and fails the test unless that signal ended it. */
void scratch_expect_death(pid_t child, int signal_number);
