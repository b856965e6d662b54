/* script_variables.c: a script's variables, and their substitution. In PostgreSQL:
 * psql/variables.c. */
#include "frontend/script/state.h"

#include "engine/types/quote.h"

#include <string.h>

typedef struct Variable {
    const char *name;
    TextBuffer value;
    bool is_set;
} Variable;

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (is_word_character(text[length])) {
        length++;
    }
    return length;
}

static Variable *find_variable(const Script *script, const char *name)
{
    list_for_each (Variable, variable, &script->variables) {
        if (strcmp(variable->name, name) == 0) {
            return variable;
        }
    }
    return NULL;
}

const char *script_variable(const Script *script, const char *name)
{
    const Variable *variable = find_variable(script, name);
    return variable != NULL && variable->is_set ? variable->value.data : NULL;
}

bool variables_parse_boolean(Script *script, const char *text, bool *value)
{
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    size_t length = strlen(text);
    bool is_ambiguous = length == 0 || strcasecmp(text, "o") == 0;
    for (int word = 0; word < ARRAY_LENGTH(WORDS) && !is_ambiguous; word++) {
        if (strncasecmp(text, WORDS[word], length) == 0) {
            *value = word % 2 == 1;
            return true;
        }
    }
    return script_fail(script, "unrecognized value \"%s\": Boolean expected", text);
}

/* The variables that are switches are stored as "on" or "off". */
static bool is_switch(const char *name)
{
    return strcmp(name, "ON_ERROR_STOP") == 0 || strcmp(name, "QUIET") == 0;
}

bool variables_is_on(const Script *script, const char *name)
{
    const char *value = script_variable(script, name);
    return value != NULL && strcmp(value, "on") == 0;
}

bool script_set_variable(Script *script, const char *name, const char *value)
{
    if (*name == '\0' || name_length(name) != strlen(name)) {
        return script_fail(script, "invalid variable name: \"%s\"", name);
    }
    if (value != NULL && is_switch(name)) {
        bool is_on = true;
        if (*value != '\0' && !variables_parse_boolean(script, value, &is_on)) {
            return false;
        }
        value = is_on ? "on" : "off";
    }

    Variable *variable = find_variable(script, name);
    if (variable == NULL) {
        variable = ARENA_NEW(script->arena, Variable);
        variable->name = arena_copy_string(script->arena, name);
        variable->value = text_buffer(script->arena);
        list_append(script->arena, &script->variables, variable);
    }
    variable->is_set = value != NULL;
    text_buffer_clear(&variable->value);
    text_buffer_append(&variable->value, value != NULL ? value : "");
    return true;
}

void variables_print(Script *script)
{
    list_for_each (const Variable, variable, &script->variables) {
        if (variable->is_set) {
            script_say(script, "%s = '%s'\n", variable->name, variable->value.data);
        }
    }
}

const char *variables_expand(const Script *script, Arena *arena, const char **cursor)
{
    const char *name = *cursor + 1;
    char closer = '\0';
    if (*name == '\'' || *name == '"') {
        closer = *name++;
    } else if (strncmp(name, "{?", 2) == 0) {
        closer = '}';
        name += 2;
    }
    size_t length = name_length(name);
    if (length == 0 || (closer != '\0' && name[length] != closer)) {
        return NULL;
    }

    const char *value = script_variable(script, arena_copy_substring(arena, name, length));
    if (closer == '}') {
        value = value != NULL ? "TRUE" : "FALSE";
    } else if (value == NULL) {
        return NULL;
    } else {
        value =
            closer != '\0' ? quote_string(arena, value, closer) : arena_copy_string(arena, value);
    }
    *cursor = name + length + (closer != '\0' ? 1 : 0);
    return value;
}
