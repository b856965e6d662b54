/* startup.c: reads the start-up packet with its settings, and greets the client. */
#include "frontend/wire/startup.h"

#include "engine/base/sqlstate.h"
#include "engine/types/scan.h"

#include <string.h>

enum {
    PROTOCOL_MAJOR_VERSION = 3,
    CANCEL_REQUEST = 1234 << 16 | 5678,
    SSL_REQUEST = 1234 << 16 | 5679,
    GSS_REQUEST = 1234 << 16 | 5680,
    MOST_ENCRYPTION_REQUESTS = 2,
};

/* Blanks part the words of PGOPTIONS, and a backslash keeps one. Gives "" at the end. */
static char *next_word(Arena *arena, const char **cursor)
{
    TextBuffer word = text_buffer(arena);
    scan_spaces(cursor);
    const char *text = *cursor;
    for (; *text != '\0' && !ascii_is_space(*text); text++) {
        text += text[0] == '\\' && text[1] != '\0' ? 1 : 0;
        text_buffer_append_character(&word, *text);
    }
    *cursor = text;
    return word.data;
}

static void read_options(Channel *channel, const char *options, List *settings)
{
    for (char *word; *(word = next_word(channel->arena, &options)) != '\0';) {
        if (strncmp(word, "-c", 2) != 0 && strncmp(word, "--", 2) != 0) {
            channel_fail(channel, SQLSTATE_SYNTAX_ERROR,
                         "invalid option \"%s\": write -c NAME=VALUE", word);
            return;
        }
        char *setting = word[2] != '\0' ? word + 2 : next_word(channel->arena, &options);
        for (char *letter = setting; *letter != '\0' && *letter != '='; letter++) {
            *letter = *letter == '-' ? '_' : *letter;
        }
        list_append(channel->arena, settings, setting);
    }
}

static void read_parameters(Channel *channel, Message *message, int minor_version,
                            StartupRequest *request)
{
    Arena *arena = channel->arena;
    List extensions = {0};
    for (const char *name; *(name = message_string(message)) != '\0';) {
        const char *value = message_string(message);
        if (strcmp(name, "user") == 0) {
            request->user = arena_copy_string(arena, value);
        } else if (strcmp(name, "options") == 0) {
            read_options(channel, value, &request->settings);
        } else if (strncmp(name, "_pq_.", strlen("_pq_.")) == 0) {
            list_append(arena, &extensions, name);
        } else if (strcmp(name, "database") != 0) {
            list_append(arena, &request->settings, arena_format(arena, "%s=%s", name, value));
        }
    }
    list_append(arena, &request->settings, NULL);

    if (channel_check_message(channel, message) && request->user == NULL) {
        channel_fail(channel, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                     "no PostgreSQL user name specified in startup packet");
    }
    if (minor_version > 0 || extensions.count > 0) {
        /* Tells a newer client that this is protocol 3.0, without extensions. */
        channel_begin(channel, 'v');
        channel_put_number(channel, PROTOCOL_MAJOR_VERSION << 16, 4);
        channel_put_number(channel, extensions.count, 4);
        list_for_each (const char, extension, &extensions) {
            channel_put_string(channel, extension);
        }
        channel_end(channel);
    }
}

bool startup_read(Channel *channel, StartupRequest *request)
{
    *request = (StartupRequest){0};
    Message message;
    for (int declined = 0; channel_read_startup(channel, &message); declined++) {
        uint32_t code = message_number(&message, 4);
        if ((code == SSL_REQUEST || code == GSS_REQUEST) && declined < MOST_ENCRYPTION_REQUESTS) {
            channel_put_bytes(channel, "N", 1);
            channel_flush(channel);
            continue;
        }
        if (code == CANCEL_REQUEST) {
            request->is_cancel = true;
            request->process_id = (int)message_number(&message, 4);
            request->secret = message_number(&message, 4);
            channel_check_message(channel, &message);
        } else if (code >> 16 == PROTOCOL_MAJOR_VERSION) {
            read_parameters(channel, &message, (int)(code & 0xFFFF), request);
        } else {
            channel_fail(channel, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "unsupported frontend protocol %u.%u: server supports 3.0", code >> 16,
                         code & 0xFFFF);
        }
        break;
    }
    return !channel->has_ended;
}

static void greet(Channel *channel, ExeclabConnection *connection, uint32_t secret)
{
    static const char *const REPORTED[] = {
        "application_name",  "client_encoding", "DateStyle",
        "integer_datetimes", "IntervalStyle",   "is_superuser",
        "server_encoding",   "server_version",  "standard_conforming_strings",
        "TimeZone",
    };
    channel_begin(channel, 'R');
    channel_put_number(channel, 0, 4); /* No password is needed. */
    channel_end(channel);

    for (int i = 0; i < ARRAY_LENGTH(REPORTED); i++) {
        channel_begin(channel, 'S');
        channel_put_string(channel, REPORTED[i]);
        channel_put_string(channel, execlab_setting(connection, REPORTED[i]));
        channel_end(channel);
    }

    channel_begin(channel, 'K');
    channel_put_number(channel, execlab_process_id(connection), 4);
    channel_put_number(channel, secret, 4);
    channel_end(channel);
}

ExeclabConnection *startup_connect(Channel *channel, ExeclabEngine *engine,
                                   const StartupRequest *request, uint32_t secret)
{
    ExeclabReport *error = NULL;
    const char *const *settings = (const char *const *)request->settings.items;
    ExeclabConnection *connection = execlab_connect(engine, request->user, settings, &error);
    if (connection == NULL) {
        channel_send_report(channel, 'E', error);
        execlab_free_report(error);
        return NULL;
    }
    greet(channel, connection, secret);
    return connection;
}
