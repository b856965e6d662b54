/*
 * library_thread.c: does the work of pg_query_init. That function makes a new pthread key for each
 * thread and never deletes one, so a thousand connections would leave the process without keys.
 */
#include "planner/parse/library_thread.h"

#include "engine/base/identifiers.h"

#include <pg_query.h>
#include <pthread.h>

/* The library exports these, but its header does not declare them. */
extern _Thread_local int pg_query_initialized;
void MemoryContextInit(void);
void SetDatabaseEncoding(int encoding);

enum {
    ENCODING_UTF8 = 6,
};

/* Like the library's state, the key belongs to the process rather than to an engine. */
static pthread_once_t key_creation = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_exit_key;

static void free_state(void *value UNUSED)
{
    pg_query_exit();
    pg_query_initialized = false;
}

static void create_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_state) == 0;
}

void library_thread_prepare(void)
{
    if (pg_query_initialized) {
        return;
    }
    pg_query_initialized = true;
    MemoryContextInit();
    SetDatabaseEncoding(ENCODING_UTF8);

    pthread_once(&key_creation, create_key);
    if (has_exit_key) {
        pthread_setspecific(exit_key, &exit_key);
    }
}
