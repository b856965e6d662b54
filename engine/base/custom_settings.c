/*
 * custom_settings.c: in PostgreSQL, placeholder variables. As there, one that has been set stays
 * known to its connection, and is empty after a rollback or a RESET.
 *
 * An application may set one in every transaction, so the values are kept in buffers that are used
 * again, and not in SettingValues, whose strings last as long as the connection.
 */
#include "engine/base/custom_settings.h"

#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef struct CustomSetting {
    const char *name;
    const char *after_reset;
    TextBuffer current;
    TextBuffer after_commit;
    TextBuffer after_abort;
    struct CustomSetting *next;
} CustomSetting;

bool custom_setting_name_is_valid(const char *name)
{
    bool starts_part = true;
    for (const unsigned char *letter = (const unsigned char *)name; *letter != '\0'; letter++) {
        bool may_start = *letter >= 0x80 || isalpha(*letter) || *letter == '_';
        bool may_follow = isdigit(*letter) || *letter == '$' || *letter == '.';
        if (!may_start && (starts_part || !may_follow)) {
            return false;
        }
        starts_part = *letter == '.';
    }
    return !starts_part && strchr(name, '.') != NULL &&
           strncasecmp(name, "execlab.", strlen("execlab.")) != 0;
}

static CustomSetting *find(CustomSetting *setting, const char *name)
{
    while (setting != NULL && strcasecmp(setting->name, name) != 0) {
        setting = setting->next;
    }
    return setting;
}

const char *custom_setting_value(const Backend *backend, const char *name)
{
    const CustomSetting *setting = find(backend->settings_history.custom, name);
    if (setting == NULL) {
        setting = find(backend->engine->custom_settings, name);
    }
    return setting == NULL ? NULL : setting->current.data;
}

static void assign(TextBuffer *buffer, const char *value)
{
    text_buffer_clear(buffer);
    text_buffer_append(buffer, value);
}

static void set_default(CustomSetting *setting, const char *value)
{
    setting->after_reset = arena_copy_string(setting->current.arena, value);
    assign(&setting->current, value);
    assign(&setting->after_commit, value);
    assign(&setting->after_abort, value);
}

static CustomSetting *find_or_add(Backend *backend, const char *name, SettingScope scope)
{
    bool is_server = scope == SCOPE_SERVER;
    CustomSetting **list =
        is_server ? &backend->engine->custom_settings : &backend->settings_history.custom;
    CustomSetting *setting = find(*list, name);
    if (setting != NULL) {
        return setting;
    }
    Arena *arena = is_server ? backend->engine->arena : backend->connection_arena;
    setting = ARENA_NEW(arena, CustomSetting);
    *setting = (CustomSetting){
        .name = arena_copy_string(arena, name),
        .current = text_buffer(arena),
        .after_commit = text_buffer(arena),
        .after_abort = text_buffer(arena),
        .next = *list,
    };
    const char *of_server = custom_setting_value(backend, name);
    set_default(setting, of_server != NULL ? of_server : "");
    *list = setting;
    return setting;
}

void custom_setting_change(Backend *backend, const char *name, const char *value,
                           SettingScope scope)
{
    CustomSetting *setting = find_or_add(backend, name, scope);
    value = value != NULL ? value : setting->after_reset;
    if (scope == SCOPE_SERVER || scope == SCOPE_DEFAULT) {
        set_default(setting, value);
        return;
    }
    assign(&setting->current, value);
    if (scope == SCOPE_CONNECTION) {
        assign(&setting->after_commit, value);
    }
}

void custom_settings_reset_all(Backend *backend)
{
    for (CustomSetting *each = backend->settings_history.custom; each != NULL; each = each->next) {
        assign(&each->current, each->after_reset);
        assign(&each->after_commit, each->after_reset);
    }
}

void custom_settings_end_transaction(Backend *backend, bool is_commit)
{
    for (CustomSetting *each = backend->settings_history.custom; each != NULL; each = each->next) {
        const TextBuffer *kept = is_commit ? &each->after_commit : &each->after_abort;
        assign(is_commit ? &each->after_abort : &each->after_commit, kept->data);
        assign(&each->current, kept->data);
    }
}
