#include "engine/base/setting_text.h"

#include "engine/base/backend.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct Unit {
    SettingKind kind;
    const char *name;
    double size; /* In milliseconds or pages. */
} Unit;

/* The largest first, so that a value prints in the largest unit that divides it. */
static const Unit UNITS[] = {
    {SETTING_MILLISECONDS, "d", 86400000}, {SETTING_MILLISECONDS, "h", 3600000},
    {SETTING_MILLISECONDS, "min", 60000},  {SETTING_MILLISECONDS, "s", 1000},
    {SETTING_MILLISECONDS, "ms", 1},       {SETTING_MILLISECONDS, "us", 0.001},
    {SETTING_PAGES, "GB", 131072},         {SETTING_PAGES, "MB", 128},
    {SETTING_PAGES, "kB", 0.125},
};

_Noreturn static void raise_invalid(Backend *backend, const Setting *setting, const char *text,
                                    const char *hint)
{
    ErrorReport report = {
        .sqlstate = SQLSTATE_INVALID_PARAMETER_VALUE,
        .message = arena_format(backend->arena, "invalid value for parameter \"%s\": \"%s\"",
                                setting->name, text),
        .hint = hint,
    };
    error_raise_report(backend, &report);
}

/* PostgreSQL reads only the letters and digits of an encoding's name, and some drivers quote it. */
static const char *clean_encoding_name(Arena *arena, const char *text)
{
    TextBuffer name = text_buffer(arena);
    for (; *text != '\0'; text++) {
        if (isalnum((unsigned char)*text) || *text == '_') {
            text_buffer_append_character(&name, *text);
        }
    }
    return name.data;
}

static int parse_choice(Backend *backend, const Setting *setting, const char *text)
{
    bool is_encoding = strcmp(setting->name, "client_encoding") == 0;
    const char *name = is_encoding ? clean_encoding_name(backend->arena, text) : text;
    for (int i = 0; i < setting->choice_count; i++) {
        if (strcasecmp(setting->choices[i].name, name) == 0) {
            return i;
        }
    }
    if (setting->is_ignored) {
        /* PostgreSQL says nothing here, and scripts that compare output depend on that. */
        ErrorReport report = {
            .sqlstate = SQLSTATE_SUCCESSFUL_COMPLETION,
            .message = arena_format(backend->arena, "%s has no effect here", setting->name),
        };
        error_notify(backend, SEVERITY_LOG, &report);
        return 0;
    }
    if (setting->kind == SETTING_FIXED) {
        error_unsupported(backend, "setting %s to \"%s\" rather than \"%s\"", setting->name, text,
                          setting->choices[0].name);
    }
    TextBuffer valid = text_buffer(backend->arena);
    for (int i = 0; i < setting->choice_count; i++) {
        text_buffer_format(&valid, "%s%s", i == 0 ? "" : ", ", setting->choices[i].name);
    }
    raise_invalid(backend, setting, text,
                  arena_format(backend->arena, "Available values: %s.", valid.data));
}

static int parse_boolean(Backend *backend, const Setting *setting, const char *text)
{
    static const char *const FALSE_THEN_TRUE[] = {"off", "on", "false", "true", "no", "yes",
                                                  "0",   "1",  "f",     "t",    "n",  "y"};
    for (int i = 0; i < ARRAY_LENGTH(FALSE_THEN_TRUE); i++) {
        if (strcasecmp(FALSE_THEN_TRUE[i], text) == 0) {
            return i % 2;
        }
    }
    raise_invalid(backend, setting, text, "Available values: on, off.");
}

static double parse_unit(Backend *backend, const Setting *setting, const char *text,
                         const char *unit)
{
    TextBuffer valid = text_buffer(backend->arena);
    for (int i = 0; i < ARRAY_LENGTH(UNITS); i++) {
        if (UNITS[i].kind != setting->kind) {
            continue;
        }
        if (strcmp(UNITS[i].name, unit) == 0) {
            return UNITS[i].size;
        }
        text_buffer_format(&valid, "%s%s", valid.length == 0 ? "Valid units: " : ", ",
                           UNITS[i].name);
    }
    text_buffer_append(&valid, valid.length == 0 ? "It takes a whole number." : ".");
    raise_invalid(backend, setting, text, valid.data);
}

static int parse_amount(Backend *backend, const Setting *setting, const char *text)
{
    char *unit;
    double amount = strtod(text, &unit);
    if (unit == text || !isfinite(amount)) {
        raise_invalid(backend, setting, text, "It takes a number.");
    }
    unit += strspn(unit, " ");
    if (*unit != '\0') {
        amount *= parse_unit(backend, setting, text, unit);
    }
    amount = rint(amount);
    if (amount < setting->minimum || amount > setting->maximum) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "%s is outside the valid range for parameter \"%s\" (%s .. %s)", text,
                    setting->name, setting_format(backend->arena, setting, setting->minimum),
                    setting_format(backend->arena, setting, setting->maximum));
    }
    return (int)amount;
}

int setting_parse(Backend *backend, const Setting *setting, const char *text)
{
    if (setting->choices != NULL) {
        return parse_choice(backend, setting, text);
    }
    if (setting->kind == SETTING_BOOLEAN) {
        return parse_boolean(backend, setting, text);
    }
    return parse_amount(backend, setting, text);
}

const char *setting_format(Arena *arena, const Setting *setting, int number)
{
    if (setting->choices != NULL) {
        return setting->choices[number].name;
    }
    if (setting->kind == SETTING_BOOLEAN) {
        return number != 0 ? "on" : "off";
    }
    for (int i = 0; i < ARRAY_LENGTH(UNITS) && number != 0; i++) {
        if (UNITS[i].kind == setting->kind && fmod(number, UNITS[i].size) == 0) {
            return arena_format(arena, "%.0f%s", number / UNITS[i].size, UNITS[i].name);
        }
    }
    return arena_format(arena, "%d", number);
}
