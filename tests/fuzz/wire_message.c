/* wire_message.c: a libFuzzer target whose input is all that a client sends. */
#include "frontend/wire/protocol.h"
#include "frontend/wire/startup.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static ExeclabEngine *engine;

static void close_engine(void)
{
    execlab_close(engine);
}

static void open_engine(void)
{
    const char *settings[] = {"statement_timeout=100", "shared_buffers=4MB", NULL};
    engine = execlab_open(NULL, settings, NULL);
    ExeclabConnection *connection = execlab_connect(engine, NULL, NULL, NULL);
    execlab_query(connection, "CREATE TABLE t (a int, b text)", NULL, NULL);
    execlab_disconnect(connection);
    atexit(close_engine);
}

/* A start-up packet begins with a zero byte. Other input is spared having to get past one. */
static ExeclabConnection *connect_client(Channel *channel, bool has_startup_packet)
{
    StartupRequest request = {0};
    if (has_startup_packet && (!startup_read(channel, &request) || request.is_cancel)) {
        return NULL;
    }
    return startup_connect(channel, engine, &request, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (engine == NULL) {
        open_engine();
    }
    int input = memfd_create("input", 0);
    int output = open("/dev/null", O_WRONLY);
    if (pwrite(input, data, size, 0) != (ssize_t)size) {
        abort();
    }

    Arena *arena = arena_create(NULL);
    Channel *channel = channel_create(arena, input, output);
    ExeclabConnection *connection = connect_client(channel, size > 0 && data[0] == 0);
    if (connection != NULL) {
        protocol_serve(channel, connection);
        execlab_disconnect(connection);
    }
    arena_destroy(arena);
    close(input);
    close(output);
    return 0;
}
