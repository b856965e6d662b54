/* study.c: reads study.ini. What [study] says is the default for every experiment after it. */
#include "bench/study/study.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "engine/base/sqlstate.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const int LONGEST_LINE = 16384;

typedef enum KeyKind {
    KEY_TEXT,
    KEY_SQL,
    KEY_PATH,
    KEY_CHOICE,
    KEY_YES_OR_NO,
    KEY_CLIENTS,
    KEY_AMOUNT,
    KEY_SQLSTATE,
    KEY_DEFINITION, /* May be repeated. */
    KEY_SIZES,
    KEY_NAMES,
    KEY_AXIS_SETTING,
    KEY_BASE,
} KeyKind;

typedef struct StudyKey {
    const char *name;
    KeyKind kind;
    size_t offset;
    const char *choices; /* In the order of the field's enum. */
} StudyKey;

static const StudyKey EXPERIMENT_KEYS[] = {
    {"title", KEY_TEXT, offsetof(Experiment, title), NULL},
    {"setup", KEY_PATH, offsetof(Experiment, setup), NULL},
    {"run", KEY_PATH, offsetof(Experiment, run), NULL},
    {"control", KEY_PATH, offsetof(Experiment, control), NULL},
    {"races", KEY_PATH, offsetof(Experiment, races), NULL},
    {"background", KEY_PATH, offsetof(Experiment, background), NULL},
    {"background_rate", KEY_AMOUNT, offsetof(Experiment, background_rate), NULL},
    {"background_language", KEY_CHOICE, offsetof(Experiment, background_language), "pgbench, psql"},
    {"time_limit", KEY_AMOUNT, offsetof(Experiment, time_limit), NULL},
    {"language", KEY_CHOICE, offsetof(Experiment, language), "pgbench, psql"},
    {"protocol", KEY_CHOICE, offsetof(Experiment, protocol), "prepared, extended, simple"},
    {"mode", KEY_CHOICE, offsetof(Experiment, mode), "repeat, once, rounds"},
    {"clients", KEY_CLIENTS, offsetof(Experiment, clients), NULL},
    {"operations", KEY_TEXT, offsetof(Experiment, operations), NULL},
    {"same_connection", KEY_YES_OR_NO, offsetof(Experiment, runs_on_setup_connection), "no, yes"},
    {"expect_error", KEY_SQLSTATE, offsetof(Experiment, expected_sqlstate), NULL},
    {"finish", KEY_SQL, offsetof(Experiment, finish), NULL},
    {"check", KEY_SQL, offsetof(Experiment, check), NULL},
    {"axis", KEY_TEXT, offsetof(Experiment, axis), NULL},
    {"axis_setting", KEY_AXIS_SETTING, offsetof(Experiment, axis), NULL},
    {"label", KEY_TEXT, offsetof(Experiment, axis_label), NULL},
    {"unit", KEY_TEXT, offsetof(Experiment, unit), NULL},
    {"sizes", KEY_SIZES, offsetof(Experiment, sizes), NULL},
    {"quick_sizes", KEY_SIZES, offsetof(Experiment, quick_sizes), NULL},
    {"set", KEY_DEFINITION, offsetof(Experiment, settings), NULL},
    {"variable", KEY_DEFINITION, offsetof(Experiment, variables), NULL},
    {"quick_variable", KEY_DEFINITION, offsetof(Experiment, quick_variables), NULL},
    {"show", KEY_NAMES, offsetof(Experiment, shown), NULL},
    {"ladder", KEY_YES_OR_NO, offsetof(Experiment, is_ladder), "no, yes"},
    {"variants", KEY_NAMES, offsetof(Experiment, variants), NULL},
    {0},
};

static const StudyKey VARIANT_KEYS[] = {
    {"description", KEY_TEXT, offsetof(Variant, description), NULL},
    {"thread_gain", KEY_TEXT, offsetof(Variant, thread_gain), NULL},
    {"base", KEY_BASE, 0, NULL},
    {"server", KEY_CHOICE, offsetof(Variant, server), "execlab, postgres"},
    {"set", KEY_DEFINITION, offsetof(Variant, settings), NULL},
    {"variable", KEY_DEFINITION, offsetof(Variant, variables), NULL},
    {0},
};

typedef struct StudyReader {
    Arena *arena;
    const char *folder;
    const char *path;
    const char *rest; /* The lines still to be read. */
    int line_number;
    const char *origin; /* "path:line" of the line being read. */
    bool is_continuation;
    Study *study;
    Experiment defaults;
    void *section; /* The Experiment or Variant being filled in. */
    const StudyKey *keys;
    const StudyKey *last_key;
    uint64_t keys_given; /* In this section, a bit for each. */
} StudyReader;

const Experiment *study_find_experiment(const Study *study, const char *name)
{
    list_for_each (const Experiment, experiment, &study->experiments) {
        if (strcmp(experiment->name, name) == 0) {
            return experiment;
        }
    }
    return NULL;
}

const Variant *study_find_variant(const Study *study, const char *name)
{
    list_for_each (const Variant, variant, &study->variants) {
        if (strcmp(variant->name, name) == 0) {
            return variant;
        }
    }
    return NULL;
}

const char *study_origin(const Experiment *experiment, const char *key)
{
    const char *origin = definition_find(&experiment->keys, key);
    return origin != NULL ? origin : experiment->origin;
}

static List copy_list(Arena *arena, const List *list)
{
    List copy = {0};
    list_append_all(arena, &copy, list);
    return copy;
}

static void begin_experiment(StudyReader *reader, const char *name)
{
    Experiment *experiment = arena_copy(reader->arena, &reader->defaults, sizeof(Experiment));
    experiment->name = name;
    experiment->title = name;
    experiment->origin = reader->origin;
    experiment->keys = copy_list(reader->arena, &experiment->keys);
    experiment->settings = copy_list(reader->arena, &experiment->settings);
    experiment->variables = copy_list(reader->arena, &experiment->variables);
    experiment->quick_variables = copy_list(reader->arena, &experiment->quick_variables);
    list_append(reader->arena, &reader->study->experiments, experiment);
    reader->section = experiment;
}

/* inih reports no section that has no keys, and cuts long names, so headings are read here. */
static void begin_section(StudyReader *reader, const char *heading)
{
    const char *end = strrchr(heading, ']');
    size_t kind_length = strcspn(heading, " \t]");
    const char *kind = arena_copy_substring(reader->arena, heading, kind_length);
    const char *name =
        end == NULL ? "" : definition_trim(reader->arena, heading + kind_length, end);
    bool is_experiment = strcasecmp(kind, "experiment") == 0;
    bool is_variant = strcasecmp(kind, "variant") == 0;

    reader->keys = EXPERIMENT_KEYS;
    reader->keys_given = 0;
    if (end != NULL && strcasecmp(kind, "study") == 0 && reader->section == NULL) {
        reader->section = &reader->defaults;
    } else if (*name == '\0' || !(is_experiment || is_variant)) {
        tool_fail("%s: a section is [study], which comes first, [experiment NAME] or "
                  "[variant NAME]",
                  reader->origin);
    } else if (is_experiment && study_find_experiment(reader->study, name) == NULL) {
        begin_experiment(reader, name);
    } else if (is_variant && study_find_variant(reader->study, name) == NULL) {
        Variant variant = {name, .server = strcmp(name, "postgres") == 0 ? SERVER_POSTGRES
                                                                         : SERVER_EXECLAB};
        reader->section = arena_copy(reader->arena, &variant, sizeof(variant));
        list_append(reader->arena, &reader->study->variants, reader->section);
        reader->keys = VARIANT_KEYS;
    } else {
        tool_fail("%s: there is already a %s \"%s\"", reader->origin, kind, name);
    }
}

/* Any word before "=" is taken for a key, so that a misspelt one is refused. */
static bool starts_with_key(const StudyReader *reader, const char *text)
{
    size_t length = definition_name_length(text);
    char sign = text[length + strspn(text + length, " \t")];
    for (const StudyKey *key = reader->keys; key != NULL && key->name != NULL; key++) {
        if (strlen(key->name) == length && strncasecmp(key->name, text, length) == 0) {
            return sign == '=' || sign == ':';
        }
    }
    /* In SQL that goes on from the line before, only a lower-case word passes for one. */
    bool is_in_sql = reader->last_key != NULL && reader->last_key->kind == KEY_SQL;
    return sign == '=' && (!is_in_sql || strspn(text, "abcdefghijklmnopqrstuvwxyz_") == length);
}

static char *read_line(char *buffer, int size, void *stream)
{
    StudyReader *reader = stream;
    if (*reader->rest == '\0') {
        return NULL;
    }
    size_t length = strcspn(reader->rest, "\n");
    const char *line = arena_copy_substring(reader->arena, reader->rest, length);
    reader->rest += length + 1;
    reader->origin = arena_format(reader->arena, "%s:%d", reader->path, ++reader->line_number);
    if (length + 2 > (size_t)size) {
        tool_fail("%s: the line is longer than %d bytes", reader->origin, size - 2);
    }

    const char *text = line + strspn(line, " \t");
    if (*text == '[') {
        begin_section(reader, text + 1);
        text = "[]";
    }

    /* inih takes any indented line to go on with the last key. Here one with a key is its own. */
    reader->is_continuation = text != line && *text != '[' && !starts_with_key(reader, text);
    snprintf(buffer, size, "%s%s\n", reader->is_continuation ? " " : "", text);
    return buffer;
}

static const StudyKey *find_key(const StudyReader *reader, const char *name)
{
    if (reader->section == NULL) {
        tool_fail("%s: \"%s\" comes before any section", reader->origin, name);
    }
    TextBuffer valid = text_buffer(reader->arena);
    for (const StudyKey *key = reader->keys; key->name != NULL; key++) {
        if (strcasecmp(key->name, name) == 0) {
            return key;
        }
        text_buffer_format(&valid, "%s%s", valid.length == 0 ? "" : ", ", key->name);
    }
    tool_fail("%s: unknown key \"%s\"; the keys here are %s", reader->origin, name, valid.data);
}

static int parse_choice(const StudyReader *reader, const StudyKey *key, const char *value)
{
    const char *origin = arena_format(reader->arena, "%s: %s", reader->origin, key->name);
    return definition_parse_choice(reader->arena, value, key->choices, strcasecmp, origin);
}

static const char *parse_path(const StudyReader *reader, const char *value)
{
    const char *path =
        *value == '/' ? value : arena_format(reader->arena, "%s/%s", reader->folder, value);
    if (access(path, R_OK) != 0) {
        tool_fail("%s: cannot read %s: %s", reader->origin, path, strerror(errno));
    }
    return path;
}

static const char *parse_sqlstate(const StudyReader *reader, const char *value)
{
    char *sqlstate = arena_copy_string(reader->arena, value);
    size_t length = 0;
    for (; isalnum((unsigned char)sqlstate[length]); length++) {
        sqlstate[length] = (char)toupper((unsigned char)sqlstate[length]);
    }
    if (sqlstate[length] != '\0' || length != strlen(SQLSTATE_UNIQUE_VIOLATION) ||
        strpbrk(sqlstate, "0123456789") == NULL) {
        tool_fail("%s: expect_error needs a SQLSTATE, such as %s", reader->origin,
                  SQLSTATE_UNIQUE_VIOLATION);
    }
    return sqlstate;
}

static void store_list(const StudyReader *reader, const StudyKey *key, List *field,
                       const char *value)
{
    if (!reader->is_continuation) {
        *field = (List){0};
    }
    List items = {0};
    definition_split_list(reader->arena, value, &items);
    list_for_each (const char, item, &items) {
        if (key->kind == KEY_SIZES) {
            definition_parse_number(item, 0, reader->origin);
        }
        list_append(reader->arena, field,
                    definition_create(reader->arena, item, NULL, reader->origin));
    }
}

/* The base's definitions go first, wherever the key stands, so that the variant's own win. */
static void inherit(const StudyReader *reader, Variant *variant, const char *name)
{
    const Variant *base = study_find_variant(reader->study, name);
    if (base == NULL || base == variant) {
        tool_fail("%s: no variant \"%s\" is defined above", reader->origin, name);
    }
    Variant own = *variant;
    variant->base = base;
    variant->server = base->server == SERVER_POSTGRES ? base->server : own.server;
    variant->settings = copy_list(reader->arena, &base->settings);
    variant->variables = copy_list(reader->arena, &base->variables);
    list_append_all(reader->arena, &variant->settings, &own.settings);
    list_append_all(reader->arena, &variant->variables, &own.variables);
}

static void store_text(const StudyReader *reader, const char **field, const char *value)
{
    *field = reader->is_continuation ? arena_format(reader->arena, "%s %s", *field, value) : value;
}

/* A second value would silently take the place of the first. */
static void refuse_repetition(StudyReader *reader, const StudyKey *key)
{
    if (key->kind == KEY_AXIS_SETTING) {
        key = find_key(reader, "axis");
    }
    uint64_t bit = UINT64_C(1) << (key - reader->keys);
    bool can_continue = key->kind == KEY_TEXT || key->kind == KEY_SQL || key->kind == KEY_SIZES ||
                        key->kind == KEY_NAMES;
    if ((reader->keys_given & bit) != 0 && key->kind != KEY_DEFINITION &&
        !(reader->is_continuation && can_continue)) {
        tool_fail("%s: %s already has a value in this section", reader->origin, key->name);
    }
    reader->keys_given |= bit;
}

static void note_key(const StudyReader *reader, Experiment *experiment, const StudyKey *key)
{
    const char *name = key->name;
    if (key->offset == offsetof(Experiment, axis)) {
        experiment->axis_is_setting = key->kind == KEY_AXIS_SETTING;
        name = "axis";
    }
    definition_add(reader->arena, &experiment->keys, name, reader->origin);
}

static int store(void *context, const char *section UNUSED, const char *name, const char *text)
{
    StudyReader *reader = context;
    const StudyKey *key = find_key(reader, name);
    refuse_repetition(reader, key);
    reader->last_key = key;
    const char *value = arena_copy_string(reader->arena, text);
    void *field = (char *)reader->section + key->offset;
    switch (key->kind) {
    case KEY_TEXT:
    case KEY_SQL:
    case KEY_AXIS_SETTING:
        store_text(reader, field, value);
        break;
    case KEY_PATH:
        *(const char **)field = parse_path(reader, value);
        break;
    case KEY_CHOICE:
        *(int *)field = parse_choice(reader, key, value);
        break;
    case KEY_YES_OR_NO:
        *(bool *)field = parse_choice(reader, key, value) == 1;
        break;
    case KEY_CLIENTS:
        *(int *)field = definition_parse_count(value, MOST_CLIENTS, " clients", reader->origin);
        break;
    case KEY_AMOUNT:
        *(double *)field = definition_parse_amount(value, reader->origin);
        break;
    case KEY_SQLSTATE:
        *(const char **)field = parse_sqlstate(reader, value);
        break;
    case KEY_DEFINITION:
        list_append(reader->arena, field, definition_parse(reader->arena, value, reader->origin));
        break;
    case KEY_SIZES:
    case KEY_NAMES:
        store_list(reader, key, field, value);
        break;
    case KEY_BASE:
        inherit(reader, reader->section, value);
        break;
    }
    if (reader->keys == EXPERIMENT_KEYS && !reader->is_continuation) {
        note_key(reader, reader->section, key);
    }
    return 1;
}

static void check_complete(const Study *study, const Experiment *defaults, const char *path)
{
    if (study->experiments.count == 0) {
        tool_fail("%s: there is no [experiment NAME] section", path);
    }
    list_for_each (Experiment, experiment, &study->experiments) {
        if (experiment->run == NULL || experiment->sizes.count == 0) {
            tool_fail("%s: experiment \"%s\" needs the key \"%s\"", experiment->origin,
                      experiment->name, experiment->run == NULL ? "run" : "sizes");
        }
        if (experiment->background != NULL && experiment->background_rate == 0) {
            tool_fail("%s: a background script needs background_rate, its passes a second",
                      study_origin(experiment, "background"));
        }
        if (experiment->background == NULL && experiment->background_rate > 0 &&
            experiment->background_rate != defaults->background_rate) {
            tool_fail("%s: background_rate needs a script: background = FILE",
                      study_origin(experiment, "background_rate"));
        }
        if (experiment->axis_label == NULL) {
            experiment->axis_label = experiment->axis;
        }
    }
}

const Study *study_read(Arena *arena, const char *folder)
{
    const char *path = arena_format(arena, "%s/study.ini", folder);
    Study *study = ARENA_NEW(arena, Study);
    char *full_path = realpath(folder, NULL);
    study->name = arena_copy_string(arena, basename(full_path != NULL ? full_path : folder));
    free(full_path);

    StudyReader reader = {
        .arena = arena,
        .folder = folder,
        .path = path,
        .rest = io_read_text(arena, path),
        .study = study,
        .defaults =
            {.title = study->name, .clients = 1, .operations = "1", .axis = "n", .unit = ""},
    };
    ini_max_line = LONGEST_LINE;
    ini_allow_inline_comments = false; /* SQL has semicolons. */
    int bad_line = ini_parse_stream(read_line, &reader, store, &reader);
    if (bad_line != 0) {
        tool_fail("%s:%d: expected KEY = VALUE, a [section] or a # comment", path, bad_line);
    }
    study->title = reader.defaults.title;
    check_complete(study, &reader.defaults, path);
    return study;
}
