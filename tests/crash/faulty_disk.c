/* faulty_disk.c: the calls that the linker's --wrap puts between the engine and the C library. */
#include "tests/crash/faulty_disk.h"

#include "engine/storage/sync_queue.h"
#include "tests/support/testing.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utlist.h>

int __real_openat(int directory, const char *name, int flags, mode_t mode);
ssize_t __real_pread(int descriptor, void *bytes, size_t length, off_t offset);
ssize_t __real_pwrite(int descriptor, const void *bytes, size_t length, off_t offset);
int __real_posix_fallocate(int descriptor, off_t offset, off_t length);
int __real_ftruncate(int descriptor, off_t length);
int __real_renameat(int directory, const char *name, int new_directory, const char *new_name);
int __real_unlinkat(int directory, const char *name, int flags);

int __wrap_openat(int directory, const char *name, int flags, mode_t mode);
ssize_t __wrap_pread(int descriptor, void *bytes, size_t length, off_t offset);
ssize_t __wrap_pwrite(int descriptor, const void *bytes, size_t length, off_t offset);
int __wrap_posix_fallocate(int descriptor, off_t offset, off_t length);
int __wrap_ftruncate(int descriptor, off_t length);
int __wrap_fdatasync(int descriptor);
int __wrap_renameat(int directory, const char *name, int new_directory, const char *new_name);
int __wrap_unlinkat(int directory, const char *name, int flags);
int faulty_disk_request_sync(Backend *backend, Segment segment);

enum {
    SECTOR_BYTES = 512
};

typedef enum UndoKind {
    UNDO_WRITE,
    UNDO_GROWTH,
    UNDO_CREATE,
    UNDO_RENAME,
} UndoKind;

/* Something that is not durable yet. Unlinks and truncations count as durable at once. */
typedef struct Undo {
    UndoKind kind;
    ino_t synced_by; /* The file or folder whose fsync makes it durable. */
    ino_t file;
    char name[32];
    char old_name[32];
    off_t offset; /* For a growth, the size before. */
    size_t length;
    struct Undo *next;
    char old_bytes[]; /* What was overwritten, or the file that a rename replaced. */
} Undo;

/* The wrapped calls have no argument that could carry this. */
static struct {
    pthread_mutex_t mutex; /* Held for each whole call, so a crash falls between calls. */
    atomic_bool is_watching;
    const char *directory;
    uint64_t seed;
    Fault fault;
    int calls_left;
    Undo *undos; /* Newest first. */
    _Atomic FileNumber unlucky_file;
} disk = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static struct stat status_of(int directory, const char *name)
{
    struct stat status = {0};
    fstatat(directory, name, &status, AT_EMPTY_PATH);
    return status;
}

static ino_t parent_of(int directory, const char *name)
{
    char parent[32];
    const char *slash = strchr(name, '/');
    snprintf(parent, sizeof(parent), "%.*s", slash == NULL ? 0 : (int)(slash - name), name);
    return status_of(directory, parent).st_ino;
}

static Undo *remember(UndoKind kind, ino_t synced_by, ino_t file, size_t length)
{
    Undo *undo = calloc(1, sizeof(Undo) + length);
    undo->kind = kind;
    undo->synced_by = synced_by;
    undo->file = file;
    undo->length = length;
    LL_PREPEND(disk.undos, undo);
    return undo;
}

/* Forgets what syncing `inode` makes durable. For a file that is going, also its name changes. */
static void forget(ino_t inode, bool is_going)
{
    for (Undo **link = &disk.undos; *link != NULL;) {
        Undo *undo = *link;
        if (undo->synced_by == inode || (is_going && undo->file == inode)) {
            *link = undo->next;
            free(undo);
        } else {
            link = &undo->next;
        }
    }
}

/* Opens afresh, since the engine's descriptor may be for writing only. */
static void read_old_bytes(Undo *undo, int directory, const char *name)
{
    int descriptor = __real_openat(directory, name, O_RDONLY, 0);
    UNUSED ssize_t length = __real_pread(descriptor, undo->old_bytes, undo->length, undo->offset);
    close(descriptor);
}

static void remember_contents(UndoKind kind, int descriptor, off_t offset, size_t length)
{
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof(link), "/proc/self/fd/%d", descriptor);
    UNUSED ssize_t path_length = readlink(link, path, sizeof(path) - 1);

    ino_t inode = status_of(descriptor, "").st_ino;
    Undo *undo = remember(kind, inode, inode, length);
    undo->offset = offset;
    snprintf(undo->name, sizeof(undo->name), "%.31s", path + strlen(disk.directory) + 1);
    read_old_bytes(undo, AT_FDCWD, path);
}

static void remember_growth(int descriptor, off_t end)
{
    off_t size = status_of(descriptor, "").st_size;
    if (end > size) {
        remember_contents(UNDO_GROWTH, descriptor, size, 0);
    }
}

static bool is_lost(int percent)
{
    return (int)random_below(&disk.seed, 100) < percent;
}

static void undo_write(const Undo *undo, int descriptor, int percent)
{
    off_t end = undo->offset + (off_t)undo->length;
    off_t size = status_of(descriptor, "").st_size;
    for (off_t start = undo->offset; start < end && start < size;) {
        off_t stop = start - start % SECTOR_BYTES + SECTOR_BYTES;
        stop = stop < end ? stop : end;
        if (is_lost(percent)) {
            __real_pwrite(descriptor, undo->old_bytes + (start - undo->offset), stop - start,
                          start);
        }
        start = stop;
    }
}

static void undo_rename(const Undo *undo, int directory)
{
    __real_renameat(directory, undo->name, directory, undo->old_name);
    if (undo->length > 0) {
        int descriptor = __real_openat(directory, undo->name, O_WRONLY | O_CREAT, S_IRWXU);
        __real_pwrite(descriptor, undo->old_bytes, undo->length, 0);
        close(descriptor);
    }
}

/* A file's earlier undos must find it under the name that it has ended up with. */
static void follow_rename(const Undo *rename)
{
    for (Undo *earlier = rename->next; earlier != NULL; earlier = earlier->next) {
        if (earlier->file == rename->file && earlier->kind != UNDO_CREATE) {
            memcpy(earlier->name, rename->name, sizeof(earlier->name));
        }
    }
}

static void undo_one(const Undo *undo, int directory, int percent)
{
    if (status_of(directory, undo->name).st_ino != undo->file) {
        return;
    }
    int descriptor = __real_openat(directory, undo->name, O_WRONLY, 0);
    if (undo->kind == UNDO_WRITE) {
        undo_write(undo, descriptor, percent);
    } else if (!is_lost(percent)) {
        if (undo->kind == UNDO_RENAME) {
            follow_rename(undo);
        }
    } else if (undo->kind == UNDO_GROWTH) {
        __real_ftruncate(descriptor, undo->offset);
    } else if (undo->kind == UNDO_CREATE) {
        __real_unlinkat(directory, undo->name, 0);
    } else {
        undo_rename(undo, directory);
    }
    close(descriptor);
}

static void lose_power(int percent)
{
    int directory = __real_openat(AT_FDCWD, disk.directory, O_RDONLY, 0);
    for (const Undo *undo = disk.undos; undo != NULL; undo = undo->next) {
        undo_one(undo, directory, percent);
    }
    close(directory);
}

static void crash_if_due(void)
{
    if (disk.calls_left > 0) {
        return;
    }
    if (disk.fault == FAULT_POWER_LOSS) {
        static const int percents[] = {2, 20, 50, 100};
        lose_power(percents[random_below(&disk.seed, ARRAY_LENGTH(percents))]);
    } else if (disk.fault == FAULT_TOTAL_LOSS) {
        lose_power(100);
    } else if (disk.fault != FAULT_KILL) {
        return;
    }
    kill(getpid(), SIGKILL);
}

/* False if nothing is watched. `weight` is what the call counts towards the scheduled fault. */
static bool begin_call(int weight)
{
    if (!atomic_load(&disk.is_watching)) {
        return false;
    }
    pthread_mutex_lock(&disk.mutex);
    disk.calls_left -= disk.calls_left > 0 ? weight : 0;
    return true;
}

/* Passes `result` on. A crash comes after the call's work, but before the engine hears of it. */
static ssize_t end_call(ssize_t result, int error)
{
    crash_if_due();
    pthread_mutex_unlock(&disk.mutex);
    errno = error;
    return result;
}

static int write_error(void)
{
    if (disk.calls_left == 0 && disk.fault == FAULT_FULL_DISK) {
        return ENOSPC;
    }
    return disk.calls_left == 0 && disk.fault == FAULT_WRITE_ERROR ? EIO : 0;
}

/* Opening and reading change nothing, but must not see a power loss being carried out. */
int __wrap_openat(int directory, const char *name, int flags, mode_t mode)
{
    if (!begin_call(0)) {
        return __real_openat(directory, name, flags, mode);
    }
    bool is_new = (flags & O_CREAT) != 0 && status_of(directory, name).st_ino == 0;
    int descriptor = __real_openat(directory, name, flags, mode);
    int error = errno;
    if (is_new) {
        ino_t file = status_of(descriptor, "").st_ino;
        Undo *undo = remember(UNDO_CREATE, parent_of(directory, name), file, 0);
        snprintf(undo->name, sizeof(undo->name), "%s", name);
    }
    return end_call(descriptor, error);
}

ssize_t __wrap_pread(int descriptor, void *bytes, size_t length, off_t offset)
{
    if (!begin_call(0)) {
        return __real_pread(descriptor, bytes, length, offset);
    }
    ssize_t result = __real_pread(descriptor, bytes, length, offset);
    return end_call(result, errno);
}

ssize_t __wrap_pwrite(int descriptor, const void *bytes, size_t length, off_t offset)
{
    if (!begin_call(1)) {
        return __real_pwrite(descriptor, bytes, length, offset);
    }
    if (disk.calls_left == 0 && disk.fault != FAULT_NONE && disk.fault != FAULT_SYNC_ERROR) {
        length /= 2;
    }
    remember_growth(descriptor, offset + (off_t)length);
    remember_contents(UNDO_WRITE, descriptor, offset, length);
    ssize_t result = __real_pwrite(descriptor, bytes, length, offset);
    return write_error() != 0 ? end_call(-1, write_error()) : end_call(result, errno);
}

int __wrap_posix_fallocate(int descriptor, off_t offset, off_t length)
{
    if (!begin_call(1)) {
        return __real_posix_fallocate(descriptor, offset, length);
    }
    if (write_error() != 0) {
        return end_call(write_error(), 0);
    }
    remember_growth(descriptor, offset + length);
    return end_call(__real_posix_fallocate(descriptor, offset, length), 0);
}

int __wrap_ftruncate(int descriptor, off_t length)
{
    if (!begin_call(1)) {
        return __real_ftruncate(descriptor, length);
    }
    if (length == 0) {
        forget(status_of(descriptor, "").st_ino, false);
    }
    int result = __real_ftruncate(descriptor, length);
    return end_call(result, errno);
}

/* The real disk need not be waited for: only the simulated one can lose power. */
int __wrap_fdatasync(int descriptor)
{
    if (!begin_call(1)) {
        return 0;
    }
    crash_if_due();
    if (disk.calls_left == 0 && disk.fault == FAULT_SYNC_ERROR) {
        return end_call(-1, EIO);
    }
    forget(status_of(descriptor, "").st_ino, false);
    return end_call(0, 0);
}

int __wrap_renameat(int directory, const char *name, int new_directory, const char *new_name)
{
    if (!begin_call(1)) {
        return __real_renameat(directory, name, new_directory, new_name);
    }
    struct stat replaced = status_of(new_directory, new_name);
    forget(replaced.st_ino, true);
    Undo *undo = remember(UNDO_RENAME, parent_of(new_directory, new_name),
                          status_of(directory, name).st_ino, replaced.st_size);
    snprintf(undo->name, sizeof(undo->name), "%s", new_name);
    snprintf(undo->old_name, sizeof(undo->old_name), "%s", name);
    read_old_bytes(undo, new_directory, new_name);
    int result = __real_renameat(directory, name, new_directory, new_name);
    return end_call(result, errno);
}

int __wrap_unlinkat(int directory, const char *name, int flags)
{
    if (!begin_call(1)) {
        return __real_unlinkat(directory, name, flags);
    }
    forget(status_of(directory, name).st_ino, true);
    int result = __real_unlinkat(directory, name, flags);
    return end_call(result, errno);
}

/* What this build of disk.c calls in place of sync_queue_request_sync. */
int faulty_disk_request_sync(Backend *backend, Segment segment)
{
    FileNumber file = segment.file;
    if (atomic_compare_exchange_strong(&disk.unlucky_file, &file, 0)) {
        return 0;
    }
    return sync_queue_request_sync(backend, segment);
}

void faulty_disk_lose_sync_request(FileNumber file)
{
    atomic_store(&disk.unlucky_file, file);
}

void faulty_disk_watch(const char *directory, uint64_t seed)
{
    disk.directory = directory;
    disk.seed = seed;
    atomic_store(&disk.is_watching, true);
}

void faulty_disk_schedule(Fault fault, int call_count)
{
    pthread_mutex_lock(&disk.mutex);
    disk.fault = fault;
    disk.calls_left = call_count;
    pthread_mutex_unlock(&disk.mutex);
}

void faulty_disk_strike(Fault fault)
{
    pthread_mutex_lock(&disk.mutex);
    disk.fault = fault;
    disk.calls_left = 0;
    end_call(0, 0);
}
