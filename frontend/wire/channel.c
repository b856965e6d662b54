/* channel.c: buffers that make a round trip one read and one write, and the checks on lengths. */
#include "frontend/wire/channel.h"

#include "engine/base/memory_budget.h"
#include "engine/base/sqlstate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 64 * 1024,
    LENGTH_SIZE = 4,
    ROOM_FOR_OTHERS = 32 * 1024 * 1024, /* Addresses that a long message must leave free. */
    LONGEST_SMALL_MESSAGE = 10000,
    LONGEST_MESSAGE = 256 * 1024 * 1024,
};

static void free_input(void *channel)
{
    free(((Channel *)channel)->input);
}

Channel *channel_create(Arena *arena, int input_descriptor, int output_descriptor)
{
    Channel *channel = ARENA_NEW(arena, Channel);
    channel->arena = arena;
    channel->input_descriptor = input_descriptor;
    channel->output_descriptor = output_descriptor;
    channel->output = text_buffer(arena);
    arena_on_reset(arena, free_input, channel);
    return channel;
}

/* The buffer grows only when full, so a length that no data follows costs no memory. */
static bool make_room(Channel *channel)
{
    if (channel->input_start > 0) {
        channel->input_end -= channel->input_start;
        memmove(channel->input, channel->input + channel->input_start, channel->input_end);
        channel->input_start = 0;
    }
    if (channel->input_end < channel->input_capacity) {
        return true;
    }
    size_t capacity = channel->input_capacity > 0 ? channel->input_capacity * 2 : BUFFER_SIZE;
    bool fits = capacity == BUFFER_SIZE || machine_has_addresses(capacity + ROOM_FOR_OTHERS);
    char *grown = fits ? realloc(channel->input, capacity) : NULL;
    if (grown == NULL) {
        channel_fail(channel, SQLSTATE_OUT_OF_MEMORY, "out of memory");
        return false;
    }
    channel->input = grown;
    channel->input_capacity = capacity;
    return true;
}

/* Hands out the next `length` bytes as the message's content. */
static bool take(Channel *channel, size_t length, Message *message)
{
    while (!channel->has_ended && channel->input_end - channel->input_start < length &&
           make_room(channel)) {
        ssize_t count = read(channel->input_descriptor, channel->input + channel->input_end,
                             channel->input_capacity - channel->input_end);
        channel->input_end += count > 0 ? count : 0;
        channel->has_ended = count == 0 || (count < 0 && errno != EINTR);
    }
    if (channel->has_ended) {
        return false;
    }
    message->cursor = channel->input + channel->input_start;
    message->end = message->cursor + length;
    channel->input_start += length;
    return true;
}

static bool read_content(Channel *channel, Message *message, uint32_t longest)
{
    uint32_t length = message_number(message, LENGTH_SIZE);
    if (length < LENGTH_SIZE || length > longest) {
        channel_fail(channel, SQLSTATE_PROTOCOL_VIOLATION,
                     "invalid message length %u: the limit is %u bytes", length, longest);
        return false;
    }
    return take(channel, length - LENGTH_SIZE, message);
}

bool channel_read_startup(Channel *channel, Message *message)
{
    *message = (Message){0};
    return take(channel, LENGTH_SIZE, message) &&
           read_content(channel, message, LONGEST_SMALL_MESSAGE);
}

bool channel_read(Channel *channel, Message *message)
{
    if (channel->input_capacity > BUFFER_SIZE && channel->input_start == channel->input_end) {
        free_input(channel);
        channel->input = NULL;
        channel->input_capacity = channel->input_start = channel->input_end = 0;
    }
    *message = (Message){0};
    if (!take(channel, 1 + LENGTH_SIZE, message)) {
        return false;
    }
    char type = (char)message_number(message, 1);
    bool holds_data = type == 'Q' || type == 'P' || type == 'B' || type == 'd';
    message->type = type;
    return read_content(channel, message, holds_data ? LONGEST_MESSAGE : LONGEST_SMALL_MESSAGE);
}

const char *message_bytes(Message *message, size_t length)
{
    if (length > (size_t)(message->end - message->cursor)) {
        message->is_malformed = true;
        return "";
    }
    message->cursor += length;
    return message->cursor - length;
}

const char *message_string(Message *message)
{
    return message_bytes(message, strnlen(message->cursor, message->end - message->cursor) + 1);
}

uint32_t message_number(Message *message, int size)
{
    const unsigned char *bytes = (const unsigned char *)message_bytes(message, size);
    uint32_t number = 0;
    for (int i = 0; i < size && !message->is_malformed; i++) {
        number = number << 8 | bytes[i];
    }
    return number;
}

bool channel_check_message(Channel *channel, const Message *message)
{
    if (message->is_malformed || message->cursor != message->end) {
        channel_fail(channel, SQLSTATE_PROTOCOL_VIOLATION, "invalid message format");
        return false;
    }
    return true;
}

static void encode_number(char *bytes, uint32_t number, int size)
{
    for (int i = 0; i < size; i++) {
        bytes[i] = (char)(number >> 8 * (size - 1 - i));
    }
}

void channel_put_bytes(Channel *channel, const char *bytes, size_t length)
{
    text_buffer_append_bytes(&channel->output, bytes, length);
}

void channel_put_number(Channel *channel, uint32_t number, int size)
{
    char bytes[sizeof number];
    encode_number(bytes, number, size);
    channel_put_bytes(channel, bytes, size);
}

void channel_put_string(Channel *channel, const char *string)
{
    channel_put_bytes(channel, string, strlen(string) + 1);
}

void channel_begin(Channel *channel, char type)
{
    const char header[1 + LENGTH_SIZE] = {type};
    channel->message_start = channel->output.length + 1;
    channel_put_bytes(channel, header, sizeof header);
}

void channel_end(Channel *channel)
{
    TextBuffer *output = &channel->output;
    size_t start = channel->message_start;
    encode_number(output->data + start, (uint32_t)(output->length - start), LENGTH_SIZE);
    if (output->length >= BUFFER_SIZE) {
        channel_flush(channel);
    }
}

static void send_bytes(Channel *channel, const char *bytes, size_t length)
{
    for (size_t sent = 0; sent < length && !channel->is_mute;) {
        ssize_t count = write(channel->output_descriptor, bytes + sent, length - sent);
        sent += count > 0 ? count : 0;
        channel->is_mute = count < 0 && errno != EINTR;
    }
    channel->has_ended |= channel->is_mute;
}

void channel_flush(Channel *channel)
{
    send_bytes(channel, channel->output.data, channel->output.length);
    text_buffer_clear(&channel->output);
}

void channel_begin_stream(Channel *channel, char type, size_t content_length)
{
    channel_put_number(channel, type, 1);
    channel_put_number(channel, LENGTH_SIZE + content_length, LENGTH_SIZE);
}

void channel_stream_bytes(Channel *channel, const char *bytes, size_t length)
{
    if (channel->output.length + length < BUFFER_SIZE) {
        channel_put_bytes(channel, bytes, length);
    } else {
        channel_flush(channel);
        send_bytes(channel, bytes, length);
    }
}

void channel_send_signal(Channel *channel, char type)
{
    channel_begin(channel, type);
    channel_end(channel);
}

static void put_field(Channel *channel, char code, const char *text)
{
    if (text != NULL) {
        channel_put_number(channel, code, 1);
        channel_put_string(channel, text);
    }
}

void channel_send_report(Channel *channel, char type, const ExeclabReport *report)
{
    channel_begin(channel, type);
    put_field(channel, 'S', report->severity);
    put_field(channel, 'V', report->severity);
    put_field(channel, 'C', report->sqlstate);
    put_field(channel, 'M', report->message);
    put_field(channel, 'D', report->detail);
    put_field(channel, 'H', report->hint);
    put_field(channel, 'W', report->context);
    put_field(channel, 's', report->schema_name);
    put_field(channel, 't', report->table_name);
    put_field(channel, 'c', report->column_name);
    put_field(channel, 'n', report->constraint_name);
    if (report->position > 0) {
        text_buffer_format(&channel->output, "P%d", report->position);
        channel_put_number(channel, 0, 1);
    }
    channel_put_number(channel, 0, 1);
    channel_end(channel);
    channel_flush(channel);
    if (strcmp(report->severity, "FATAL") == 0) {
        channel->is_mute = true;
        channel->has_ended = true;
    }
}

void channel_fail(Channel *channel, const char *sqlstate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_format_list(channel->arena, format, arguments);
    va_end(arguments);
    ExeclabReport report = {.severity = "FATAL", .sqlstate = sqlstate, .message = message};
    channel_send_report(channel, 'E', &report);
}
