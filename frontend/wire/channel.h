/* channel.h: framed messages on a socket, read and written in bulk. In PostgreSQL: pqcomm.c. */
#pragma once

#include "engine/base/text_buffer.h"
#include "frontend/execlab.h"

typedef struct Channel {
    Arena *arena;
    int input_descriptor;
    int output_descriptor;
    bool has_ended; /* Nothing more is read: the client left, or broke the protocol. */
    bool is_mute;   /* Nothing more is written: that failed, or a FATAL report went out. */
    bool is_copying_out;

    char *input;
    size_t input_capacity;
    size_t input_start; /* The bytes between these two are read but not yet handed out. */
    size_t input_end;

    TextBuffer output;
    size_t message_start; /* Where the length of the message being built goes. */
} Channel;

/* It lasts until `arena` is reset, and leaves the descriptors open. */
Channel *channel_create(Arena *arena, int input_descriptor, int output_descriptor);

/* A message's unread bytes, which last until the next message is read. */
typedef struct Message {
    char type;
    const char *cursor;
    const char *end;
    bool is_malformed; /* A read went past the end, and gave zero or "". */
} Message;

/* Both return false once the channel has ended. A start-up packet has no type. */
bool channel_read(Channel *channel, Message *message);
bool channel_read_startup(Channel *channel, Message *message);

const char *message_bytes(Message *message, size_t length);
const char *message_string(Message *message);
uint32_t message_number(Message *message, int size);

/* Ends the channel, and returns false, unless the reads took exactly the whole message. */
bool channel_check_message(Channel *channel, const Message *message);

/* Output is sent at channel_flush, or when much of it has gathered. */
void channel_begin(Channel *channel, char type);
void channel_put_number(Channel *channel, uint32_t number, int size);
void channel_put_string(Channel *channel, const char *string);
void channel_put_bytes(Channel *channel, const char *bytes, size_t length);
void channel_end(Channel *channel);
void channel_flush(Channel *channel);

/* A message of known length needs no channel_end, and its long parts need no copy. */
void channel_begin_stream(Channel *channel, char type, size_t content_length);
void channel_stream_bytes(Channel *channel, const char *bytes, size_t length);

/* A message that is only its type. */
void channel_send_signal(Channel *channel, char type);

/* Sends an error ('E') or a notice ('N') at once. A FATAL one ends the channel. */
void channel_send_report(Channel *channel, char type, const ExeclabReport *report);
void channel_fail(Channel *channel, const char *sqlstate, const char *format, ...)
    PRINTF_FORMAT(3, 4);
