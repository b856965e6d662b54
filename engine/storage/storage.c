/*
 * storage.c: claiming the data directory, and starting this folder's parts in order. In PostgreSQL:
 * miscinit.c, initdb and StartupXLOG.
 */
#include "engine/storage/storage.h"

#include "engine/storage/buffer_pool.h"
#include "engine/storage/checkpointer.h"
#include "engine/storage/recovery.h"
#include "engine/storage/status.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/sync_queue.h"
#include "engine/storage/system_file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Raise it with any change to pages, rows, system tables, log records or the checkpoint file. */
enum {
    DATA_FORMAT = 2
};

static const char FORMAT_PREFIX[] = "execlab data format ";

static void close_directory(void *resource)
{
    close(((Storage *)resource)->directory);
}

static void open_descriptor(Backend *boot)
{
    Storage *storage = boot->engine->storage;
    storage->directory = open(storage->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (storage->directory < 0) {
        system_file_raise(boot, errno, "open directory", storage->path);
    }
    arena_on_reset(boot->engine->arena, close_directory, storage);
}

static void create_folder(Backend *boot, int parent, const char *name)
{
    if (mkdirat(parent, name, S_IRWXU) != 0 && errno != EEXIST) {
        system_file_raise(boot, errno, "create directory", name);
    }
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

static void remove_tree(void *path)
{
    nftw(path, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

void storage_open_temporary_directory(Backend *boot)
{
    const char *parent = getenv("TMPDIR");
    if (parent == NULL || parent[0] == '\0') {
        parent = "/tmp";
    }
    char *path = arena_format(boot->engine->arena, "%s/execlab-XXXXXX", parent);
    if (mkdtemp(path) == NULL) {
        system_file_raise(boot, errno, "create a temporary directory in", parent);
    }
    arena_on_reset(boot->engine->arena, remove_tree, path);
    boot->engine->storage->path = path;
    open_descriptor(boot);
    create_folder(boot, boot->engine->storage->directory, "base");
}

/* The lock lasts as long as the descriptor is open, so a crash leaves none behind. */
static void lock_directory(Backend *boot)
{
    const Storage *storage = boot->engine->storage;
    if (flock(storage->directory, LOCK_EX | LOCK_NB) == 0) {
        return;
    }
    if (errno == EWOULDBLOCK) {
        error_raise(boot, SQLSTATE_OBJECT_IN_USE,
                    "data directory \"%s\" is in use by another execlab", storage->path);
    }
    system_file_raise(boot, errno, "lock directory", storage->path);
}

/* A new file system has the first, and a server may keep its socket beside its data. */
static bool is_harmless(const char *name)
{
    static const char socket_prefix[] = ".s.PGSQL.";
    return strcmp(name, "lost+found") == 0 ||
           strncmp(name, socket_prefix, strlen(socket_prefix)) == 0;
}

/* Empty, or holding only what lay_out had made when it was cut short. */
static bool is_unused(Backend *boot)
{
    static const char *const OWN_NAMES[] = {"format.new", "base", "log", "checkpoint.new",
                                            "checkpoint"};
    bool is_begun = faccessat(boot->engine->storage->directory, "format.new", F_OK, 0) == 0;
    List names = system_file_list(boot, ".");
    list_for_each (const char, name, &names) {
        bool is_own = is_begun && name_is_among(name, OWN_NAMES, ARRAY_LENGTH(OWN_NAMES));
        if (!is_own && !is_harmless(name)) {
            return false;
        }
    }
    return true;
}

static void create_format_file(Backend *boot)
{
    const char *format = arena_format(boot->arena, "%s%d\n", FORMAT_PREFIX, DATA_FORMAT);
    system_file_create(boot, "format.new", format, strlen(format));
}

/* The format file is made first and named last, so a crash in between is recognised. */
static void lay_out(Backend *boot)
{
    create_format_file(boot);
    system_file_sync_folder(boot, ".");

    create_folder(boot, boot->engine->storage->directory, "base");
    create_folder(boot, boot->engine->storage->directory, "log");
    TextBuffer checkpoint = recovery_gather_checkpoint(boot, 0);
    recovery_write_checkpoint(boot, &checkpoint);

    /* The parent may be unreadable, and was then hardly changed by us. */
    system_file_sync_by_name(boot->engine, "..");
    system_file_install(boot, "format.new", "format");
}

static long read_format(Backend *boot)
{
    const char *path = boot->engine->storage->path;
    TextBuffer text = text_buffer(boot->arena);
    int error = system_file_load(boot->engine, "format", &text);
    if (error != ENOENT && error != EISDIR) {
        system_file_check(boot, error, "read file", "format");
    }
    if (strncmp(text.data, FORMAT_PREFIX, strlen(FORMAT_PREFIX)) != 0) {
        error_raise(boot, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "directory \"%s\" is not empty, and is not an execlab data directory", path);
    }
    long format = strtol(text.data + strlen(FORMAT_PREFIX), NULL, 10);
    if (format < 1 || format > DATA_FORMAT) {
        error_raise(
            boot, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
            "data directory \"%s\" has %s format version %ld; this execlab reads up to version %d",
            path, format > DATA_FORMAT ? "the newer" : "the unknown", format, DATA_FORMAT);
    }
    return format;
}

static void open_durable_database(Backend *boot, const char *directory)
{
    boot->engine->storage->path = arena_copy_string(boot->engine->arena, directory);
    create_folder(boot, AT_FDCWD, directory);
    open_descriptor(boot);
    lock_directory(boot);
    if (is_unused(boot)) {
        lay_out(boot);
    }
    long format = read_format(boot);
    disk_start(boot);

    /* Made before the checkpointer, so that it is still there for the last checkpoint. */
    Log *log = log_create(boot);
    checkpointer_start(boot);
    storage_attach(boot);
    checkpointer_allow_checkpoints(boot->engine, recovery_run(boot, log));

    /* Older programs must refuse it from here on, but one that proved damaged stays as it was. */
    if (format < DATA_FORMAT) {
        create_format_file(boot);
        system_file_install(boot, "format.new", "format");
    }
}

void storage_start(Backend *boot, const char *directory)
{
    Storage *storage = ARENA_NEW(boot->engine->arena, Storage);
    storage->next_oid = FIRST_USER_OID;
    storage->next_file = FIRST_NORMAL_FILE;
    boot->engine->storage = storage;

    status_start(boot);
    file_table_start(boot);
    buffer_pool_start(boot);
    sync_queue_start(boot, checkpointer_wake);
    if (directory != NULL) {
        open_durable_database(boot, directory);
    } else {
        storage_open_temporary_directory(boot);
        disk_start(boot);
        checkpointer_start(boot);
        checkpointer_allow_checkpoints(boot->engine, 0);
    }
}

void storage_attach(Backend *backend)
{
    backend->storage = ARENA_NEW(backend->connection_arena, BackendStorage);
    backend->storage->pool = backend->engine->storage->pool;
    backend->storage->log = backend->engine->storage->log;
    page_change_attach(backend);
}

bool storage_has_log(const Backend *backend)
{
    return backend->storage->log != NULL;
}

uint32_t storage_take_number(Backend *backend, _Atomic uint32_t *next, const char *what)
{
    uint32_t number = atomic_load(next);
    do {
        if (number == UINT32_MAX) {
            error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "out of %s", what);
        }
    } while (!atomic_compare_exchange_weak(next, &number, number + 1));
    return number;
}

Oid storage_next_oid(Backend *backend)
{
    return storage_take_number(backend, &backend->engine->storage->next_oid, "OIDs");
}
