/* scratch.c: a folder for one test's database, and child processes that may die in it. */
#include "tests/crash/scratch.h"

#include "engine/base/lifetime.h"
#include "engine/storage/storage_state.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHILD_SECONDS = 120
};

int set_up_scratch(void **state)
{
    /* Borrows the folder of a temporary database, which is removed whole along with its engine. */
    Backend *owner = backend_create(engine_create(), 0);
    owner->engine->storage = ARENA_NEW(owner->engine->arena, Storage);
    storage_open_temporary_directory(owner);
    char *parent = realpath(owner->engine->storage->path, NULL);

    Scratch *scratch = ARENA_NEW(owner->arena, Scratch);
    scratch->owner = owner;
    scratch->arena = owner->arena;
    scratch->path = arena_format(owner->arena, "%s/data", parent);
    free(parent);
    *state = scratch;
    return 0;
}

int tear_down_scratch(void **state)
{
    void *owner = ((Scratch *)*state)->owner;
    return tear_down_bare_backend(&owner);
}

const char *scratch_path(const Scratch *scratch, const char *name)
{
    return arena_format(scratch->arena, "%s/%s", scratch->path, name);
}

int scratch_count_files(const Scratch *scratch, const char *folder)
{
    struct dirent **entries;
    int count = scandir(scratch_path(scratch, folder), &entries, NULL, NULL);
    assert_true(count >= 2);
    for (int i = 0; i < count; i++) {
        free(entries[i]);
    }
    free(entries);
    return count - 2;
}

pid_t scratch_fork(void)
{
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", true);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        alarm(CHILD_SECONDS);
    }
    return child;
}

void scratch_expect_death(pid_t child, int signal_number)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), signal_number);
}
