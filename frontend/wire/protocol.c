/*
 * protocol.c: one function for each message that a client sends, and the rows that go back. In
 * PostgreSQL: postgres.c and printtup.c.
 *
 * After start-up a connection is in one of three states. Normally each message is answered in turn,
 * and Query and Sync end with ReadyForQuery. After an error in an extended query the transaction is
 * aborted and all up to the next Sync is dropped, or a pipeline would run statements that rely on
 * the one that failed. During a COPY the statement itself reads or writes the data messages.
 *
 * A message is read and checked whole before anything is done for it. A malformed one ends the
 * connection, since the two sides may no longer agree on where the next begins.
 */
#include "frontend/wire/protocol.h"

#include "engine/base/list.h"
#include "engine/base/sqlstate.h"

#include <string.h>

enum {
    MOST_COLUMNS = 1664,
    LONGEST_ROW = INT32_MAX - 4,
};

/* As a Bind gives them: none for all text, one for all alike, or one for each. */
typedef struct FormatCodes {
    ExeclabFormat *each;
    int count;
} FormatCodes;

static ExeclabFormat formats_get(FormatCodes formats, int position)
{
    if (formats.count == 0) {
        return EXECLAB_TEXT;
    }
    return formats.each[formats.count == 1 ? 0 : position];
}

/* The library reuses its portals, so there are only as many of these as were ever open at once. */
typedef struct PortalRecord {
    const ExeclabPortal *portal;
    Arena *arena;
    FormatCodes formats;
    bool is_spent; /* It returns no rows, and has been run. */
} PortalRecord;

typedef struct Dialogue {
    Channel *channel;
    ExeclabConnection *connection;
    Arena *scratch; /* Reset after each message. */
    List portal_records;
    bool skips_to_sync;
} Dialogue;

/* RowDescription, or NoData if `count` is negative. */
static void send_description(Channel *channel, const ExeclabColumn *columns, int count,
                             FormatCodes formats)
{
    if (count < 0) {
        channel_send_signal(channel, 'n');
        return;
    }
    channel_begin(channel, 'T');
    channel_put_number(channel, count, 2);
    for (int column = 0; column < count; column++) {
        channel_put_string(channel, columns[column].name);
        channel_put_number(channel, 0, 4); /* The table and the column that it comes from. */
        channel_put_number(channel, 0, 2);
        channel_put_number(channel, columns[column].type, 4);
        channel_put_number(channel, columns[column].type_length, 2);
        channel_put_number(channel, columns[column].type_modifier, 4);
        channel_put_number(channel, formats_get(formats, column), 2);
    }
    channel_end(channel);
}

/* Returns false if the row is too long for a message. One whose value failed is not sent. */
static bool send_row(Channel *channel, ExeclabPortal *portal, int column_count, FormatCodes formats)
{
    assert(column_count <= MOST_COLUMNS);
    ExeclabValue values[MOST_COLUMNS];
    size_t length = 2;
    for (int column = 0; column < column_count; column++) {
        values[column] = execlab_value(portal, column, formats_get(formats, column));
        length += 4 + values[column].length;
    }
    if (length > LONGEST_ROW || execlab_has_failed(portal)) {
        return length <= LONGEST_ROW;
    }

    channel_begin_stream(channel, 'D', length);
    channel_put_number(channel, column_count, 2);
    for (int column = 0; column < column_count; column++) {
        ExeclabValue value = values[column];
        channel_put_number(channel, value.data != NULL ? value.length : UINT32_MAX, 4);
        channel_stream_bytes(channel, value.data, value.length);
    }
    return true;
}

static void send_tag(Channel *channel, const char *tag, bool has_rows, uint64_t rows_sent)
{
    if (*tag == '\0') {
        channel_send_signal(channel, 'I');
        return;
    }
    if (channel->is_copying_out) {
        channel->is_copying_out = false;
        channel_send_signal(channel, 'c');
    }
    channel_begin(channel, 'C');
    if (has_rows && strncmp(tag, "SELECT ", strlen("SELECT ")) == 0) {
        /* A portal that was suspended counts only the rows of its last Execute. */
        text_buffer_format(&channel->output, "SELECT %ju", (uintmax_t)rows_sent);
        tag = "";
    }
    channel_put_string(channel, tag);
    channel_end(channel);
}

/* Sends rows up to `limit` (0 for all), then the tag or PortalSuspended. False on an error. */
static bool send_rows(Dialogue *dialogue, ExeclabPortal *portal, FormatCodes formats,
                      uint32_t limit)
{
    Channel *channel = dialogue->channel;
    const ExeclabColumn *columns = NULL;
    int column_count = execlab_describe_portal(portal, &columns);
    uint64_t rows_sent = 0;
    ExeclabStep step;
    channel->is_copying_out = false;
    while ((step = execlab_step(portal)) == EXECLAB_ROW) {
        if (!send_row(channel, portal, column_count, formats)) {
            channel_fail(channel, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a row of over 2 GB cannot be sent");
        }
        if (channel->is_mute) {
            execlab_terminate(dialogue->connection);
        }
        if (++rows_sent == limit && !execlab_has_failed(portal)) {
            channel_send_signal(channel, 's');
            return true;
        }
    }
    if (step == EXECLAB_DONE) {
        send_tag(channel, execlab_command_tag(portal), column_count >= 0, rows_sent);
    }
    return step == EXECLAB_DONE;
}

static void send_notice(void *channel, const ExeclabReport *notice)
{
    channel_send_report(channel, 'N', notice);
}

static void begin_copy(void *context, bool is_input, int column_count)
{
    Channel *channel = context;
    channel_begin(channel, is_input ? 'G' : 'H');
    channel_put_number(channel, EXECLAB_TEXT, 1);
    channel_put_number(channel, column_count, 2);
    for (int column = 0; column < column_count; column++) {
        channel_put_number(channel, EXECLAB_TEXT, 2);
    }
    channel_end(channel);
    channel->is_copying_out = !is_input;
    if (is_input) {
        channel_flush(channel);
    }
}

static ptrdiff_t read_copy_data(void *context, const char **data)
{
    Channel *channel = context;
    Message message;
    while (channel_read(channel, &message)) {
        switch (message.type) {
        case 'd':
            if (message.cursor == message.end) {
                break;
            }
            *data = message.cursor;
            return message.end - message.cursor;
        case 'c':
            return 0;
        case 'f':
            *data = message_string(&message);
            return -1;
        case 'H':
        case 'S':
            break; /* libpq sends these before it knows that the statement is a COPY. */
        default:
            channel_fail(channel, SQLSTATE_PROTOCOL_VIOLATION,
                         "unexpected message type 0x%02X during COPY from stdin",
                         (unsigned char)message.type);
        }
    }
    *data = "the client has gone";
    return -1;
}

static bool write_copy_data(void *context, const char *data, size_t length)
{
    Channel *channel = context;
    channel_begin_stream(channel, 'd', length);
    channel_stream_bytes(channel, data, length);
    return !channel->is_mute;
}

/* Ends a Query or a Sync, after its error if it had one. */
static void send_ready(Dialogue *dialogue, bool has_succeeded)
{
    assert(!dialogue->skips_to_sync);
    if (!has_succeeded) {
        channel_send_report(dialogue->channel, 'E', execlab_error(dialogue->connection));
    }
    channel_begin(dialogue->channel, 'Z');
    channel_put_number(dialogue->channel, execlab_transaction_status(dialogue->connection), 1);
    channel_end(dialogue->channel);
    channel_flush(dialogue->channel);
}

static void fail_extended(Dialogue *dialogue)
{
    assert(execlab_transaction_status(dialogue->connection) != 'T');
    channel_send_report(dialogue->channel, 'E', execlab_error(dialogue->connection));
    dialogue->skips_to_sync = true;
}

/* The same for a fault that the library cannot see. */
PRINTF_FORMAT(3, 4)
static void refuse_extended(Dialogue *dialogue, const char *sqlstate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_format_list(dialogue->scratch, format, arguments);
    va_end(arguments);
    ExeclabReport report = {.severity = "ERROR", .sqlstate = sqlstate, .message = message};
    execlab_abort(dialogue->connection);
    channel_send_report(dialogue->channel, 'E', &report);
    dialogue->skips_to_sync = true;
}

static void send_query_result(void *context, ExeclabPortal *portal)
{
    Dialogue *dialogue = context;
    const ExeclabColumn *columns = NULL;
    int count = execlab_describe_portal(portal, &columns);
    if (count >= 0) {
        send_description(dialogue->channel, columns, count, (FormatCodes){0});
    }
    send_rows(dialogue, portal, (FormatCodes){0}, 0);
}

static void handle_query(Dialogue *dialogue, Message *message)
{
    /* A copy, since a COPY reads further messages while the text is in use. */
    const char *sql = arena_copy_string(dialogue->scratch, message_string(message));
    if (channel_check_message(dialogue->channel, message)) {
        send_ready(dialogue, execlab_query(dialogue->connection, sql, send_query_result, dialogue));
    }
}

static void handle_parse(Dialogue *dialogue, Message *message)
{
    const char *name = message_string(message);
    const char *sql = message_string(message);
    int count = (int)message_number(message, 2);
    uint32_t *types = ARENA_NEW_ARRAY(dialogue->scratch, uint32_t, count);
    for (int i = 0; i < count; i++) {
        types[i] = message_number(message, 4);
    }
    if (!channel_check_message(dialogue->channel, message)) {
        return;
    }
    if (execlab_prepare(dialogue->connection, name, sql, types, count) == NULL) {
        fail_extended(dialogue);
    } else {
        channel_send_signal(dialogue->channel, '1');
    }
}

/* Sets `bad_code` if it meets a code that is neither text nor binary. */
static FormatCodes read_formats(Arena *arena, Message *message, int16_t *bad_code)
{
    FormatCodes formats = {.count = (int)message_number(message, 2)};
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

static bool formats_fit(FormatCodes formats, int count)
{
    return formats.count <= 1 || formats.count == count;
}

static PortalRecord *find_record(Dialogue *dialogue, const ExeclabPortal *portal)
{
    list_for_each (PortalRecord, entry, &dialogue->portal_records) {
        if (entry->portal == portal) {
            return entry;
        }
    }
    Arena *arena = dialogue->channel->arena;
    PortalRecord *entry = ARENA_NEW(arena, PortalRecord);
    *entry = (PortalRecord){.portal = portal, .arena = arena_create_child(arena)};
    list_append(arena, &dialogue->portal_records, entry);
    return entry;
}

static ExeclabValue *read_parameters(Arena *arena, Message *message, FormatCodes formats,
                                     int *count)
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

static void finish_bind(Dialogue *dialogue, const ExeclabPortal *portal, FormatCodes formats)
{
    const ExeclabColumn *columns = NULL;
    int count = execlab_describe_portal(portal, &columns);
    if (count >= 0 && !formats_fit(formats, count)) {
        refuse_extended(dialogue, SQLSTATE_PROTOCOL_VIOLATION,
                        "bind message has %d result formats but query has %d columns",
                        formats.count, count);
        return;
    }
    PortalRecord *entry = find_record(dialogue, portal);
    arena_reset(entry->arena);
    formats.each = arena_copy(entry->arena, formats.each, formats.count * sizeof(ExeclabFormat));
    entry->formats = formats;
    entry->is_spent = false;
    channel_send_signal(dialogue->channel, '2');
}

static void handle_bind(Dialogue *dialogue, Message *message)
{
    const char *portal_name = message_string(message);
    const char *statement_name = message_string(message);
    int count = 0;
    int16_t bad_code = 0;
    Arena *scratch = dialogue->scratch;
    FormatCodes formats = read_formats(scratch, message, &bad_code);
    const ExeclabValue *parameters = read_parameters(scratch, message, formats, &count);
    FormatCodes result_formats = read_formats(scratch, message, &bad_code);
    if (!channel_check_message(dialogue->channel, message)) {
        return;
    }
    if (!formats_fit(formats, count)) {
        refuse_extended(dialogue, SQLSTATE_PROTOCOL_VIOLATION,
                        "bind message has %d parameter formats but %d parameters", formats.count,
                        count);
        return;
    }
    if (bad_code != 0) {
        refuse_extended(dialogue, SQLSTATE_INVALID_PARAMETER_VALUE, "unsupported format code: %d",
                        bad_code);
        return;
    }

    ExeclabConnection *connection = dialogue->connection;
    ExeclabStatement *statement = execlab_find_statement(connection, statement_name);
    ExeclabPortal *portal =
        statement != NULL ? execlab_bind(connection, portal_name, statement, parameters, count)
                          : NULL;
    if (portal == NULL) {
        fail_extended(dialogue);
    } else {
        finish_bind(dialogue, portal, result_formats);
    }
}

static void describe_statement(Dialogue *dialogue, const char *name)
{
    Channel *channel = dialogue->channel;
    const ExeclabStatement *statement = execlab_find_statement(dialogue->connection, name);
    if (statement == NULL) {
        fail_extended(dialogue);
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
    send_description(channel, columns, count, (FormatCodes){0});
}

static void describe_portal(Dialogue *dialogue, const char *name)
{
    const ExeclabPortal *portal = execlab_find_portal(dialogue->connection, name);
    if (portal == NULL) {
        fail_extended(dialogue);
        return;
    }
    const ExeclabColumn *columns = NULL;
    int count = execlab_describe_portal(portal, &columns);
    send_description(dialogue->channel, columns, count, find_record(dialogue, portal)->formats);
}

/* Both name a statement or a portal in the same way. */
static void handle_describe_or_close(Dialogue *dialogue, Message *message)
{
    uint32_t kind = message_number(message, 1);
    const char *name = message_string(message);
    message->is_malformed |= kind != 'S' && kind != 'P';
    if (!channel_check_message(dialogue->channel, message)) {
        return;
    }
    if (message->type == 'D') {
        (kind == 'S' ? describe_statement : describe_portal)(dialogue, name);
        return;
    }
    (kind == 'S' ? execlab_close_statement : execlab_close_portal)(dialogue->connection, name);
    channel_send_signal(dialogue->channel, '3');
}

static void handle_execute(Dialogue *dialogue, Message *message)
{
    assert(!dialogue->skips_to_sync);
    const char *name = message_string(message);
    uint32_t limit = message_number(message, 4);
    if (!channel_check_message(dialogue->channel, message)) {
        return;
    }
    ExeclabPortal *portal = execlab_find_portal(dialogue->connection, name);
    if (portal == NULL) {
        fail_extended(dialogue);
        return;
    }

    PortalRecord *entry = find_record(dialogue, portal);
    if (entry->is_spent && *execlab_command_tag(portal) != '\0') {
        refuse_extended(dialogue, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "portal \"%s\" cannot be run", name);
        return;
    }
    const ExeclabColumn *columns = NULL;
    entry->is_spent = execlab_describe_portal(portal, &columns) < 0;
    if (!send_rows(dialogue, portal, entry->formats, limit)) {
        fail_extended(dialogue);
    }
}

/* The COPY messages are dropped: a client sends them until it learns that its COPY has failed. */
static void handle(Dialogue *dialogue, Message *message)
{
    switch (message->type) {
    case 'Q':
        handle_query(dialogue, message);
        break;
    case 'P':
        handle_parse(dialogue, message);
        break;
    case 'B':
        handle_bind(dialogue, message);
        break;
    case 'D':
    case 'C':
        handle_describe_or_close(dialogue, message);
        break;
    case 'E':
        handle_execute(dialogue, message);
        break;
    case 'H':
        channel_flush(dialogue->channel);
        break;
    default:
        assert(strchr("dcf", message->type) != NULL);
    }
}

void protocol_serve(Channel *channel, ExeclabConnection *connection)
{
    Dialogue dialogue = {
        .channel = channel,
        .connection = connection,
        .scratch = arena_create_child(channel->arena),
    };
    ExeclabCopyCallbacks copy = {begin_copy, read_copy_data, write_copy_data};
    execlab_on_copy(connection, &copy, channel);
    execlab_on_notice(connection, send_notice, channel);
    send_ready(&dialogue, true);

    Message message;
    while (channel_read(channel, &message) && message.type != 'X') {
        if (message.type == '\0' || strchr("QPBDCEHSdcf", message.type) == NULL) {
            channel_fail(channel, SQLSTATE_PROTOCOL_VIOLATION, "invalid frontend message type %d",
                         (unsigned char)message.type);
        } else if (message.type != 'S' && !dialogue.skips_to_sync) {
            handle(&dialogue, &message);
            arena_reset(dialogue.scratch);
        } else if (message.type == 'S' && channel_check_message(channel, &message)) {
            dialogue.skips_to_sync = false;
            send_ready(&dialogue, execlab_sync(connection));
        }
    }
}
