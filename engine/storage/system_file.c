/* system_file.c: system calls on files in the data directory. In PostgreSQL: parts of fd.c. */
#include "engine/storage/system_file.h"

#include "engine/storage/storage_state.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int system_file_open(const Engine *engine, const char *name, int flags)
{
    return openat(engine->storage->directory, name, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

int system_file_write(int descriptor, const void *bytes, size_t length, off_t offset)
{
    for (size_t done = 0; done < length;) {
        const char *rest = (const char *)bytes + done;
        ssize_t count = TEMP_FAILURE_RETRY(pwrite(descriptor, rest, length - done, offset + done));
        if (count <= 0) {
            return count == 0 ? ENOSPC : errno;
        }
        done += count;
    }
    return 0;
}

ssize_t system_file_read(int descriptor, void *bytes, size_t length, off_t offset)
{
    size_t done = 0;
    while (done < length) {
        ssize_t count = pread(descriptor, (char *)bytes + done, length - done, offset + done);
        if (count > 0) {
            done += count;
        } else if (count == 0) {
            break;
        } else if (errno != EINTR) {
            return -1;
        }
    }
    return done;
}

static void sync_descriptor(const Engine *engine, int descriptor, const char *name)
{
    if (engine->settings.fsync && TEMP_FAILURE_RETRY(fdatasync(descriptor)) != 0) {
        error_panic("could not fsync \"%s/%s\": %s", engine->storage->path, name, strerror(errno));
    }
}

int system_file_sync_by_name(const Engine *engine, const char *name)
{
    if (!engine->settings.fsync) {
        return 0;
    }
    int descriptor = system_file_open(engine, name, O_RDONLY);
    if (descriptor < 0) {
        return errno;
    }
    sync_descriptor(engine, descriptor, name);
    close(descriptor);
    return 0;
}

int system_file_load(const Engine *engine, const char *name, TextBuffer *contents)
{
    int descriptor = system_file_open(engine, name, O_RDONLY);
    if (descriptor < 0) {
        return errno;
    }
    char piece[32 * 1024];
    off_t offset = 0;
    ssize_t length;
    while ((length = system_file_read(descriptor, piece, sizeof(piece), offset)) > 0) {
        text_buffer_append_bytes(contents, piece, length);
        offset += length;
    }
    int error = length < 0 ? errno : 0;
    close(descriptor);
    return error;
}

void system_file_sync_folder(Backend *backend, const char *folder)
{
    int error = system_file_sync_by_name(backend->engine, folder);
    system_file_check(backend, error, "open directory", folder);
}

void system_file_create(Backend *backend, const char *name, const void *bytes, size_t length)
{
    int descriptor = system_file_open(backend->engine, name, O_WRONLY | O_CREAT | O_TRUNC);
    if (descriptor < 0) {
        system_file_raise(backend, errno, "create file", name);
    }
    int error = system_file_write(descriptor, bytes, length, 0);
    if (error == 0) {
        sync_descriptor(backend->engine, descriptor, name);
    }
    close(descriptor);
    system_file_check(backend, error, "write to file", name);
}

void system_file_install(Backend *backend, const char *name, const char *final_name)
{
    int directory = backend->engine->storage->directory;
    if (renameat(directory, name, directory, final_name) != 0) {
        system_file_raise(backend, errno, "rename file", name);
    }
    sync_descriptor(backend->engine, directory, ".");
}

void system_file_shorten(Backend *backend, const char *name, off_t length)
{
    int descriptor = system_file_open(backend->engine, name, O_WRONLY);
    if (descriptor < 0) {
        system_file_raise(backend, errno, "open file", name);
    }
    int error = 0;
    if (lseek(descriptor, 0, SEEK_END) > length) {
        error = TEMP_FAILURE_RETRY(ftruncate(descriptor, length)) == 0 ? 0 : errno;
    }
    sync_descriptor(backend->engine, descriptor, name);
    close(descriptor);
    system_file_check(backend, error, "truncate file", name);
}

List system_file_list(Backend *backend, const char *folder)
{
    struct dirent **entries;
    int count = scandirat(backend->engine->storage->directory, folder, &entries, NULL, NULL);
    if (count < 0) {
        system_file_raise(backend, errno, "read directory", folder);
    }
    List names = {0};
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            list_append(backend->arena, &names, arena_copy_string(backend->arena, name));
        }
        free(entries[i]);
    }
    free(entries);
    return names;
}

static const char *sqlstate_of(int error)
{
    switch (error) {
    case ENOSPC:
    case EDQUOT:
        return SQLSTATE_DISK_FULL;
    case EMFILE:
    case ENFILE:
        return SQLSTATE_INSUFFICIENT_RESOURCES;
    case EACCES:
    case EPERM:
    case EROFS:
        return SQLSTATE_INSUFFICIENT_PRIVILEGE;
    case ENOENT:
        return SQLSTATE_UNDEFINED_FILE;
    default:
        return SQLSTATE_IO_ERROR;
    }
}

void system_file_raise(Backend *backend, int error, const char *action, const char *name)
{
    error_raise(backend, sqlstate_of(error), "could not %s \"%s\": %s", action, name,
                strerror(error));
}

void system_file_check(Backend *backend, int error, const char *action, const char *name)
{
    if (error != 0) {
        system_file_raise(backend, error, action, name);
    }
}
