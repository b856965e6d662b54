/* protocol.c: one function for each message that a client sends. */
#include "frontend/wire/protocol.h"

#include "engine/base/list.h"
#include "engine/base/sqlstate.h"
#include "frontend/wire/results.h"

/* The library reuses its portals, so there are only as many of these as were ever open at once. */
typedef struct PortalRecord {
    const ExeclabPortal *portal;
    Arena *arena;
    Formats formats;
    bool is_spent; /* It returns no rows, and has been run. */
} PortalRecord;

typedef struct Protocol {
    Channel *channel;
    ExeclabConnection *connection;
    Arena *scratch; /* Reset after each message. */
    List portal_records;
    bool skips_to_sync;
} Protocol;

static void send_ready(Protocol *protocol)
{
    channel_begin(protocol->channel, 'Z');
    channel_put_number(protocol->channel, execlab_transaction_status(protocol->connection), 1);
    channel_end(protocol->channel);
    channel_flush(protocol->channel);
}

static void send_error(Protocol *protocol)
{
    channel_send_report(protocol->channel, 'E', execlab_error(protocol->connection));
}

/* After an error in an extended query, all up to the next Sync is dropped. */
static void fail_extended(Protocol *protocol)
{
    send_error(protocol);
    protocol->skips_to_sync = true;
}

/* The same for a fault that the library cannot see. */
static void refuse_extended(Protocol *protocol, const char *sqlstate, const char *message)
{
    ExeclabReport report = {.severity = "ERROR", .sqlstate = sqlstate, .message = message};
    execlab_abort(protocol->connection);
    channel_send_report(protocol->channel, 'E', &report);
    protocol->skips_to_sync = true;
}

static void send_query_result(void *context, ExeclabPortal *portal)
{
    Protocol *protocol = context;
    const ExeclabColumn *columns = NULL;
    int count = execlab_describe_portal(portal, &columns);
    if (count >= 0) {
        results_describe(protocol->channel, columns, count, (Formats){0});
    }
    results_send(protocol->channel, protocol->connection, portal, (Formats){0}, 0);
}

static void handle_query(Protocol *protocol, Message *message)
{
    /* A copy, since a COPY reads further messages while the text is in use. */
    const char *sql = arena_copy_string(protocol->scratch, message_string(message));
    if (!channel_check_message(protocol->channel, message)) {
        return;
    }
    if (!execlab_query(protocol->connection, sql, send_query_result, protocol)) {
        send_error(protocol);
    }
    send_ready(protocol);
}

static void handle_parse(Protocol *protocol, Message *message)
{
    const char *name = message_string(message);
    const char *sql = message_string(message);
    int count = (int)message_number(message, 2);
    uint32_t *types = ARENA_NEW_ARRAY(protocol->scratch, uint32_t, count);
    for (int i = 0; i < count; i++) {
        types[i] = message_number(message, 4);
    }
    if (!channel_check_message(protocol->channel, message)) {
        return;
    }
    if (execlab_prepare(protocol->connection, name, sql, types, count) == NULL) {
        fail_extended(protocol);
        return;
    }
    channel_send_signal(protocol->channel, '1');
}

/* Sets `bad_code` if it meets a code that is neither text nor binary. */
static Formats read_formats(Arena *arena, Message *message, int16_t *bad_code)
{
    Formats formats = {.count = (int)message_number(message, 2)};
    formats.each = arena_allocate(arena, formats.count * sizeof(ExeclabFormat));
    for (int i = 0; i < formats.count; i++) {
        uint32_t code = message_number(message, 2);
        if (code > EXECLAB_BINARY) {
            *bad_code = (int16_t)code;
        }
        formats.each[i] = code == 0 ? EXECLAB_TEXT : EXECLAB_BINARY;
    }
    return formats;
}

static bool formats_fit(Formats formats, int count)
{
    return formats.count <= 1 || formats.count == count;
}

static PortalRecord *find_record(Protocol *protocol, const ExeclabPortal *portal)
{
    list_for_each (PortalRecord, entry, &protocol->portal_records) {
        if (entry->portal == portal) {
            return entry;
        }
    }
    Arena *arena = protocol->channel->arena;
    PortalRecord *entry = ARENA_NEW(arena, PortalRecord);
    *entry = (PortalRecord){.portal = portal, .arena = arena_create_child(arena)};
    list_append(arena, &protocol->portal_records, entry);
    return entry;
}

static bool keep_result_formats(Protocol *protocol, const ExeclabPortal *portal, Formats formats)
{
    const ExeclabColumn *columns = NULL;
    int column_count = execlab_describe_portal(portal, &columns);
    if (column_count >= 0 && !formats_fit(formats, column_count)) {
        refuse_extended(protocol, SQLSTATE_PROTOCOL_VIOLATION,
                        arena_format(protocol->scratch,
                                     "bind message has %d result formats but query has %d columns",
                                     formats.count, column_count));
        return false;
    }

    PortalRecord *entry = find_record(protocol, portal);
    arena_reset(entry->arena);
    formats.each = arena_copy(entry->arena, formats.each, formats.count * sizeof(ExeclabFormat));
    entry->formats = formats;
    entry->is_spent = false;
    return true;
}

static ExeclabValue *read_parameters(Arena *arena, Message *message, Formats formats, int *count)
{
    *count = (int)message_number(message, 2);
    ExeclabValue *parameters = ARENA_NEW_ARRAY(arena, ExeclabValue, *count);
    for (int i = 0; i < *count && !message->is_malformed; i++) {
        uint32_t length = message_number(message, 4);
        if (length != UINT32_MAX) {
            const char *data = message_bytes(message, length);
            ExeclabFormat format =
                formats_fit(formats, *count) ? formats_get(formats, i) : EXECLAB_TEXT;
            parameters[i] = (ExeclabValue){data, length, format};
        }
    }
    return parameters;
}

static void handle_bind(Protocol *protocol, Message *message)
{
    const char *portal_name = message_string(message);
    const char *statement_name = message_string(message);
    int count = 0;
    int16_t bad_code = 0;
    Arena *scratch = protocol->scratch;
    Formats formats = read_formats(scratch, message, &bad_code);
    const ExeclabValue *parameters = read_parameters(scratch, message, formats, &count);
    Formats result_formats = read_formats(scratch, message, &bad_code);
    if (!channel_check_message(protocol->channel, message)) {
        return;
    }
    if (!formats_fit(formats, count)) {
        refuse_extended(protocol, SQLSTATE_PROTOCOL_VIOLATION,
                        arena_format(scratch,
                                     "bind message has %d parameter formats but %d parameters",
                                     formats.count, count));
        return;
    }
    if (bad_code != 0) {
        refuse_extended(protocol, SQLSTATE_INVALID_PARAMETER_VALUE,
                        arena_format(scratch, "unsupported format code: %d", bad_code));
        return;
    }

    ExeclabConnection *connection = protocol->connection;
    ExeclabStatement *statement = execlab_find_statement(connection, statement_name);
    ExeclabPortal *portal = NULL;
    if (statement != NULL) {
        portal = execlab_bind(connection, portal_name, statement, parameters, count);
    }
    if (portal == NULL) {
        fail_extended(protocol);
    } else if (keep_result_formats(protocol, portal, result_formats)) {
        channel_send_signal(protocol->channel, '2');
    }
}

static void describe_statement(Protocol *protocol, const char *name)
{
    Channel *channel = protocol->channel;
    const ExeclabStatement *statement = execlab_find_statement(protocol->connection, name);
    if (statement == NULL) {
        fail_extended(protocol);
        return;
    }
    channel_begin(channel, 't');
    channel_put_number(channel, execlab_parameter_count(statement), 2);
    for (int i = 0; i < execlab_parameter_count(statement); i++) {
        channel_put_number(channel, execlab_parameter_type(statement, i), 4);
    }
    channel_end(channel);

    const ExeclabColumn *columns = NULL;
    int count = execlab_describe_statement(statement, &columns);
    results_describe(channel, columns, count, (Formats){0});
}

static void describe_portal(Protocol *protocol, const char *name)
{
    const ExeclabPortal *portal = execlab_find_portal(protocol->connection, name);
    if (portal == NULL) {
        fail_extended(protocol);
        return;
    }
    const ExeclabColumn *columns = NULL;
    int count = execlab_describe_portal(portal, &columns);
    results_describe(protocol->channel, columns, count, find_record(protocol, portal)->formats);
}

/* Both name a statement or a portal in the same way. */
static void handle_describe_or_close(Protocol *protocol, Message *message)
{
    uint32_t kind = message_number(message, 1);
    const char *name = message_string(message);
    message->is_malformed |= kind != 'S' && kind != 'P';
    if (!channel_check_message(protocol->channel, message)) {
        return;
    }
    if (message->type == 'D') {
        (kind == 'S' ? describe_statement : describe_portal)(protocol, name);
        return;
    }
    (kind == 'S' ? execlab_close_statement : execlab_close_portal)(protocol->connection, name);
    channel_send_signal(protocol->channel, '3');
}

static void handle_execute(Protocol *protocol, Message *message)
{
    const char *name = message_string(message);
    uint32_t limit = message_number(message, 4);
    if (!channel_check_message(protocol->channel, message)) {
        return;
    }
    ExeclabPortal *portal = execlab_find_portal(protocol->connection, name);
    if (portal == NULL) {
        fail_extended(protocol);
        return;
    }

    PortalRecord *entry = find_record(protocol, portal);
    if (entry->is_spent && *execlab_command_tag(portal) != '\0') {
        refuse_extended(protocol, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        arena_format(protocol->scratch, "portal \"%s\" cannot be run", name));
        return;
    }
    const ExeclabColumn *columns = NULL;
    entry->is_spent = execlab_describe_portal(portal, &columns) < 0;
    if (!results_send(protocol->channel, protocol->connection, portal, entry->formats, limit)) {
        fail_extended(protocol);
    }
}

static void handle_sync(Protocol *protocol, Message *message)
{
    if (!channel_check_message(protocol->channel, message)) {
        return;
    }
    protocol->skips_to_sync = false;
    if (!execlab_sync(protocol->connection)) {
        send_error(protocol);
    }
    send_ready(protocol);
}

static void handle_flush(Protocol *protocol, UNUSED Message *message)
{
    channel_flush(protocol->channel);
}

static void handle_terminate(Protocol *protocol, UNUSED Message *message)
{
    protocol->channel->has_ended = true;
}

/* A client goes on sending these until it learns that its COPY has failed. */
static void handle_late_copy(UNUSED Protocol *protocol, UNUSED Message *message)
{
}

typedef void (*Handler)(Protocol *protocol, Message *message);

static const Handler HANDLERS[UINT8_MAX + 1] = {
    ['Q'] = handle_query,
    ['P'] = handle_parse,
    ['B'] = handle_bind,
    ['D'] = handle_describe_or_close,
    ['C'] = handle_describe_or_close,
    ['E'] = handle_execute,
    ['S'] = handle_sync,
    ['H'] = handle_flush,
    ['X'] = handle_terminate,
    ['d'] = handle_late_copy,
    ['c'] = handle_late_copy,
    ['f'] = handle_late_copy,
};

void protocol_serve(Channel *channel, ExeclabConnection *connection)
{
    Protocol protocol = {
        .channel = channel,
        .connection = connection,
        .scratch = arena_create_child(channel->arena),
    };
    results_attach(channel, connection);
    send_ready(&protocol);

    Message message;
    while (channel_read(channel, &message)) {
        unsigned char type = message.type;
        if (HANDLERS[type] == NULL) {
            channel_fail(channel, SQLSTATE_PROTOCOL_VIOLATION, "invalid frontend message type %d",
                         type);
        } else if (!protocol.skips_to_sync || type == 'S' || type == 'X') {
            HANDLERS[type](&protocol, &message);
            arena_reset(protocol.scratch);
        }
    }
}
