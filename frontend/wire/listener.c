/* listener.c: claims the socket's name without ever taking it from a running server. */
#include "frontend/wire/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LOCK_ATTEMPTS = 100,
    LOCK_PAUSE_MICROSECONDS = 10 * 1000
};

static int create_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* Only a refused connection proves that. A full backlog or a lack of rights does not. */
static bool is_abandoned(const struct sockaddr_un *address)
{
    int probe = create_socket();
    bool is_refused = connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
                      errno == ECONNREFUSED;
    close(probe);
    return is_refused;
}

static void close_listener(void *resource)
{
    Listener *listener = resource;
    unlink(listener->path);
    close(listener->descriptor);
}

static const char *claim_name(Arena *arena, Listener *listener, const struct sockaddr_un *address)
{
    const char *path = listener->path;
    struct stat status;
    if (lstat(path, &status) == 0) {
        if (!S_ISSOCK(status.st_mode)) {
            return arena_format(arena, "%s exists and is not a socket", path);
        }
        if (!is_abandoned(address)) {
            return arena_format(
                arena, "another server is running on %s; choose another --port or --socket-dir",
                path);
        }
        unlink(path);
    }

    listener->descriptor = create_socket();
    if (bind(listener->descriptor, (const struct sockaddr *)address, sizeof *address) != 0) {
        const char *reason = arena_format(arena, "could not create %s: %s", path, strerror(errno));
        close(listener->descriptor);
        return reason;
    }
    arena_on_reset(arena, close_listener, listener);

    /* Nobody can connect before listen, so nobody gets in under the looser mode. */
    if (chmod(path, S_IRWXU) != 0 || listen(listener->descriptor, SOMAXCONN) != 0) {
        return arena_format(arena, "could not listen on %s: %s", path, strerror(errno));
    }
    return NULL;
}

/* Keeps two servers that start at once apart. Anybody can hold this lock, so the wait is short. */
static int lock_directory(const char *directory)
{
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int attempt = 0; descriptor >= 0 && attempt < LOCK_ATTEMPTS; attempt++) {
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
            break;
        }
        usleep(LOCK_PAUSE_MICROSECONDS);
    }
    return descriptor;
}

const char *listener_open(Arena *arena, const char *directory, int port, Listener **listener)
{
    char absolute[PATH_MAX];
    if ((mkdir(directory, S_IRWXU) != 0 && errno != EEXIST) || !realpath(directory, absolute)) {
        return arena_format(arena, "socket directory %s: %s", directory, strerror(errno));
    }
    const char *path = arena_format(arena, "%s/.s.PGSQL.%d", absolute, port);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path) {
        return arena_format(arena, "the socket's path %s is longer than %zu bytes", path,
                            sizeof address.sun_path - 1);
    }
    memcpy(address.sun_path, path, strlen(path));

    *listener = ARENA_NEW(arena, Listener);
    **listener =
        (Listener){.directory = arena_copy_string(arena, absolute), .path = path, .port = port};
    int lock = lock_directory(absolute);
    const char *failure = claim_name(arena, *listener, &address);
    if (lock >= 0) {
        close(lock);
    }
    return failure;
}
