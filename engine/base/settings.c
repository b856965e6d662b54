/*
 * settings.c: SET, RESET and SHOW. A transaction's first change saves the values twice: as an abort
 * will leave them, and as a commit will. SET also writes to the second copy, and SET LOCAL does
 * not.
 */
#include "engine/base/settings.h"

#include "engine/base/setting_text.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* One setting's value: a string for SETTING_STRING, else a number. */
typedef struct FieldValue {
    int number;
    const char *string;
} FieldValue;

/*
 * An application's own setting, such as shop.tenant. In PostgreSQL: a placeholder variable. As
 * there, one that has been set stays known to its connection, and is empty after a rollback or a
 * RESET. It may be set in every transaction, so its values are kept in buffers that are used again,
 * and not in SettingValues, whose strings last as long as the connection.
 */
typedef struct CustomSetting {
    const char *name;
    const char *after_reset;
    TextBuffer current;
    TextBuffer after_commit;
    TextBuffer after_abort;
    struct CustomSetting *next;
} CustomSetting;

/* Whether it is two or more identifiers with dots between, of which the first is not execlab. */
static bool is_custom_name(const char *name)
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

static CustomSetting *find_custom(CustomSetting *setting, const char *name)
{
    while (setting != NULL && strcasecmp(setting->name, name) != 0) {
        setting = setting->next;
    }
    return setting;
}

/* NULL if it was never set. The text lasts until the next change. */
static const char *custom_value(const Backend *backend, const char *name)
{
    const CustomSetting *setting = find_custom(backend->settings_history.custom, name);
    if (setting == NULL) {
        setting = find_custom(backend->engine->custom_settings, name);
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

static CustomSetting *find_or_add_custom(Backend *backend, const char *name, SettingScope scope)
{
    bool is_server = scope == SCOPE_SERVER;
    CustomSetting **list =
        is_server ? &backend->engine->custom_settings : &backend->settings_history.custom;
    CustomSetting *setting = find_custom(*list, name);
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
    const char *of_server = custom_value(backend, name);
    set_default(setting, of_server != NULL ? of_server : "");
    *list = setting;
    return setting;
}

static FieldValue read_field(const SettingValues *settings, const Setting *setting)
{
    const void *field = (const char *)settings + setting->offset;
    switch (setting->kind) {
    case SETTING_FIXED:
        return (FieldValue){.number = 0};
    case SETTING_STRING:
        return (FieldValue){.string = *(const char *const *)field};
    case SETTING_BOOLEAN:
        return (FieldValue){.number = *(const bool *)field};
    default:
        return (FieldValue){.number = *(const int *)field};
    }
}

static void write_field(SettingValues *settings, const Setting *setting, FieldValue value)
{
    void *field = (char *)settings + setting->offset;
    if (setting->kind == SETTING_STRING) {
        *(const char **)field = value.string;
    } else if (setting->kind == SETTING_BOOLEAN) {
        *(bool *)field = value.number != 0;
    } else if (setting->kind != SETTING_FIXED) {
        *(int *)field = value.number;
    }
}

/* Before a transaction's first change, saves what its end will go back to. */
static void begin_changing(Backend *backend)
{
    SettingsHistory *history = &backend->settings_history;
    if (!history->is_changed) {
        history->is_changed = true;
        history->after_abort = backend->settings;
        history->after_commit = backend->settings;
    }
}

/* The copies of the values that a change in this scope writes to. Returns how many. */
static int find_targets(Backend *backend, SettingScope scope, SettingValues *targets[3])
{
    SettingsHistory *history = &backend->settings_history;
    targets[0] = &backend->settings;
    if (scope == SCOPE_SERVER || scope == SCOPE_DEFAULT) {
        targets[1] = &history->defaults;
        targets[2] = &backend->engine->settings;
        return scope == SCOPE_SERVER ? 3 : 2;
    }
    begin_changing(backend);
    targets[1] = &history->after_commit;
    return scope == SCOPE_CONNECTION ? 2 : 1;
}

static bool is_same_value(FieldValue left, FieldValue right)
{
    if (left.string != NULL && right.string != NULL) {
        return strcmp(left.string, right.string) == 0;
    }
    return left.number == right.number && left.string == right.string;
}

static void store(Backend *backend, const Setting *setting, FieldValue value, SettingScope scope)
{
    SettingValues *targets[3];
    int count = find_targets(backend, scope, targets);
    bool replans = false;
    for (int i = 0; i < count; i++) {
        replans |= setting->shapes_plans && !is_same_value(read_field(targets[i], setting), value);
        write_field(targets[i], setting, value);
    }
    for (int i = 0; i < count && replans && scope != SCOPE_SERVER; i++) {
        targets[i]->planning_epoch = ++backend->settings_history.last_planning_epoch;
    }
}

static FieldValue parse(Backend *backend, const Setting *setting, const char *text,
                        SettingScope scope)
{
    if (text == NULL) {
        return read_field(&backend->settings_history.defaults, setting);
    }
    if (setting->kind != SETTING_STRING) {
        return (FieldValue){.number = setting_parse(backend, setting, text)};
    }
    Arena *owner = scope == SCOPE_SERVER ? backend->engine->arena : backend->connection_arena;
    return (FieldValue){.string = arena_copy_string(owner, text)};
}

static bool is_strategy(const Setting *setting)
{
    return setting->study != NULL && setting->kind != SETTING_PRESET;
}

/* A preset is only a list of values. NULL resets each strategy. */
static void store_preset(Backend *backend, const Setting *presets, const char *name,
                         SettingScope scope)
{
    int preset = name == NULL ? 0 : setting_parse(backend, presets, name);
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        if (is_strategy(setting) && (scope == SCOPE_SERVER || !setting->is_server)) {
            const char *text = name == NULL ? NULL : setting_value_in_preset(setting, preset);
            store(backend, setting, parse(backend, setting, text, scope), scope);
        }
    }
}

static const Setting *find_or_raise(Backend *backend, const char *name)
{
    const Setting *setting = setting_find(name);
    if (setting != NULL) {
        return setting;
    }

    TextBuffer hint = text_buffer(backend->arena);
    bool wants_strategy = strchr(name, '.') != NULL;
    for (int i = 0; setting_at(i) != NULL; i++) {
        setting = setting_at(i);
        if (setting->kind != SETTING_FIXED && (setting->study != NULL || !wants_strategy)) {
            text_buffer_format(&hint, "%s%s", i == 0 ? "Available settings: " : ", ",
                               setting->name);
        }
    }
    text_buffer_append_character(&hint, '.');
    ErrorReport report = {
        .sqlstate = SQLSTATE_UNDEFINED_OBJECT,
        .message =
            arena_format(backend->arena, "unrecognized configuration parameter \"%s\"", name),
        .hint = is_custom_name(name) ? NULL : hint.data,
    };
    error_raise_report(backend, &report);
}

static void check_right_to_change(Backend *backend, const Setting *setting, SettingScope scope)
{
    if (scope == SCOPE_SERVER) {
        return;
    }
    if (setting->is_server) {
        error_raise(backend, SQLSTATE_CANT_CHANGE_RUNTIME_PARAM,
                    "parameter \"%s\" cannot be changed without restarting the server",
                    setting->name);
    }
    if ((setting->study != NULL || setting->needs_superuser) && !backend->settings.is_superuser) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "permission denied to set parameter \"%s\"", setting->name);
    }
}

static void warn(Backend *backend, const char *message)
{
    error_notify(backend, SEVERITY_WARNING,
                 &(ErrorReport){.sqlstate = SQLSTATE_WARNING, .message = message});
}

/* A misspelt "execlab." makes a valid name too, and the strategy would silently stay as it was. */
static void change_custom(Backend *backend, const char *name, const char *value, SettingScope scope)
{
    const Setting *strategy =
        setting_find(arena_format(backend->arena, "execlab%s", strchr(name, '.')));
    if (strategy != NULL) {
        warn(backend,
             arena_format(backend->arena, "%s is not the setting %s", name, strategy->name));
    }
    CustomSetting *setting = find_or_add_custom(backend, name, scope);
    value = value != NULL ? value : setting->after_reset;
    if (scope == SCOPE_SERVER || scope == SCOPE_DEFAULT) {
        set_default(setting, value);
        return;
    }
    begin_changing(backend);
    assign(&setting->current, value);
    if (scope == SCOPE_CONNECTION) {
        assign(&setting->after_commit, value);
    }
}

void settings_change(Backend *backend, const char *name, const char *value, SettingScope scope)
{
    if (is_custom_name(name)) {
        change_custom(backend, name, value, scope);
        return;
    }
    const Setting *setting = find_or_raise(backend, name);
    check_right_to_change(backend, setting, scope);
    if (setting->kind == SETTING_PRESET) {
        store_preset(backend, setting, value, scope);
        return;
    }
    FieldValue parsed = parse(backend, setting, value, scope);
    store(backend, setting, parsed, scope);
    if (setting->kind == SETTING_CHOICE && setting->choices[parsed.number].is_unsafe) {
        warn(backend, arena_format(backend->arena, "%s = %s is unsafe under concurrent DDL",
                                   setting->name, setting->choices[parsed.number].name));
    }
}

void settings_apply(Backend *backend, const char *assignment, SettingScope scope)
{
    const char *equals = strchr(assignment, '=');
    if (equals == NULL) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "setting \"%s\" is not of the form NAME=VALUE",
                    assignment);
    }
    const char *name = arena_copy_substring(backend->arena, assignment, equals - assignment);
    settings_change(backend, name, equals + 1, scope);
}

void settings_start(Backend *backend)
{
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        if (setting->kind != SETTING_FIXED && setting->kind != SETTING_PRESET) {
            settings_change(backend, setting->name, setting_default(setting), SCOPE_SERVER);
        }
    }
}

void settings_reset_all(Backend *backend)
{
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        bool may_change = setting->study == NULL || backend->settings.is_superuser;
        if (may_change && setting->kind != SETTING_PRESET) {
            store(backend, setting, parse(backend, setting, NULL, SCOPE_CONNECTION),
                  SCOPE_CONNECTION);
        }
    }
    for (CustomSetting *each = backend->settings_history.custom; each != NULL; each = each->next) {
        assign(&each->current, each->after_reset);
        assign(&each->after_commit, each->after_reset);
    }
}

void settings_change_role(Backend *backend, Oid role, bool is_superuser, SettingScope scope)
{
    SettingValues *targets[3];
    int count = find_targets(backend, scope, targets);
    for (int i = 0; i < count; i++) {
        targets[i]->role = role;
        targets[i]->is_superuser = is_superuser;
    }
}

static bool matches_preset(Backend *backend, int preset)
{
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        if (is_strategy(setting) && !setting->is_server &&
            read_field(&backend->settings, setting).number !=
                setting_parse(backend, setting, setting_value_in_preset(setting, preset))) {
            return false;
        }
    }
    return true;
}

bool settings_exists(const Backend *backend, const char *name)
{
    return custom_value(backend, name) != NULL || setting_find(name) != NULL;
}

const char *settings_show(Backend *backend, Arena *arena, const char *name)
{
    const char *custom = custom_value(backend, name);
    if (custom != NULL) {
        return arena_copy_string(arena, custom);
    }
    const Setting *setting = find_or_raise(backend, name);
    if (setting->kind == SETTING_PRESET) {
        for (int preset = 0; preset < setting->choice_count; preset++) {
            if (matches_preset(backend, preset)) {
                return setting->choices[preset].name;
            }
        }
        return "custom";
    }
    FieldValue value = read_field(&backend->settings, setting);
    return value.string != NULL ? value.string : setting_format(arena, setting, value.number);
}

void settings_end_transaction(Backend *backend, bool is_commit)
{
    SettingsHistory *history = &backend->settings_history;
    if (history->is_changed) {
        backend->settings = is_commit ? history->after_commit : history->after_abort;
        history->is_changed = false;
        for (CustomSetting *each = history->custom; each != NULL; each = each->next) {
            const TextBuffer *kept = is_commit ? &each->after_commit : &each->after_abort;
            assign(is_commit ? &each->after_abort : &each->after_commit, kept->data);
            assign(&each->current, kept->data);
        }
    }
}
