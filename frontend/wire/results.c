/* results.c: the messages that carry data. In PostgreSQL: printtup.c, and COPY's protocol. */
#include "frontend/wire/results.h"

#include "engine/base/sqlstate.h"

#include <string.h>

enum {
    MOST_COLUMNS = 1664,
    LONGEST_ROW = INT32_MAX - 4,
};

void results_describe(Channel *channel, const ExeclabColumn *columns, int count, Formats formats)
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
static bool send_row(Channel *channel, ExeclabPortal *portal, int column_count, Formats formats)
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

bool results_send(Channel *channel, ExeclabConnection *connection, ExeclabPortal *portal,
                  Formats formats, uint32_t limit)
{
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
            execlab_terminate(connection);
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

void results_attach(Channel *channel, ExeclabConnection *connection)
{
    ExeclabCopyCallbacks copy = {begin_copy, read_copy_data, write_copy_data};
    execlab_on_copy(connection, &copy, channel);
    execlab_on_notice(connection, send_notice, channel);
}
