/* variable.c: pgbench's variables, which hold a number, text, or both. */
#include "bench/pgbench/formula.h"
#include "engine/types/integer.h"
#include "frontend/script/sql_text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const BOOLEANS[] = {"false", "true", "f", "t", "off", "on", "no", "yes"};

PgbenchVariable *variable_find(Arena *arena, List *variables, const char *name)
{
    list_for_each (PgbenchVariable, variable, variables) {
        if (strcmp(variable->name, name) == 0) {
            return variable;
        }
    }
    PgbenchVariable *variable = ARENA_NEW(arena, PgbenchVariable);
    variable->name = arena_copy_string(arena, name);
    variable->fetched = text_buffer(arena);
    list_append(arena, variables, variable);
    return variable;
}

void variable_set_number(PgbenchVariable *variable, Number number)
{
    variable->is_number = true;
    variable->number = number;
    variable->text = NULL;
}

void variable_set_text(PgbenchVariable *variable, const char *text)
{
    char *end;
    errno = 0;
    Number number = {.integer = strtoll(text, &end, 10)};
    if (*end != '\0' || errno != 0) {
        number = (Number){.is_real = true, .real = strtod(text, &end)};
    }
    variable->is_number = end != text && *end == '\0';
    for (int i = 0; i < ARRAY_LENGTH(BOOLEANS) && !variable->is_number; i++) {
        variable->is_number = strcasecmp(text, BOOLEANS[i]) == 0;
        number = (Number){.is_boolean = true, .integer = i % 2};
    }
    variable->number = number;
    variable->text = text;
}

const char *variable_text(PgbenchVariable *variable)
{
    if (variable->text != NULL || !variable->is_number) {
        return variable->text;
    }
    if (variable->number.is_boolean) {
        variable->text = BOOLEANS[variable->number.integer];
    } else if (variable->number.is_real) {
        snprintf(variable->digits, sizeof(variable->digits), "%.15g", variable->number.real);
        variable->text = variable->digits;
    } else {
        char *end = variable->digits + sizeof(variable->digits) - 1;
        *end = '\0';
        variable->text = integer_write_before(end, variable->number.integer);
    }
    return variable->text;
}

size_t variable_name_length(const char *text)
{
    size_t length = 0;
    while (is_word_character(text[length])) {
        length++;
    }
    return ascii_is_digit(*text) ? 0 : length;
}
