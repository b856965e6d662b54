#include "bench/base/definition.h"

#include "bench/base/program.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *definition_trim(Arena *arena, const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start)) {
        start++;
    }
    while (start < end && isspace((unsigned char)end[-1])) {
        end--;
    }
    return arena_copy_substring(arena, start, end - start);
}

const Definition *definition_create(Arena *arena, const char *name, const char *value,
                                    const char *origin)
{
    Definition definition = {name, value, origin};
    return arena_copy(arena, &definition, sizeof(definition));
}

const Definition *definition_parse(Arena *arena, const char *text, const char *origin)
{
    const char *equals = strchr(text, '=');
    if (equals == NULL || equals == text) {
        program_fail("%s: \"%s\" is not of the form NAME=VALUE", origin, text);
    }
    return definition_create(arena, definition_trim(arena, text, equals),
                             definition_trim(arena, equals + 1, strchr(equals, '\0')), origin);
}

const char *definition_find(const List *definitions, const char *name)
{
    const char *value = NULL;
    list_for_each (const Definition, definition, definitions) {
        if (strcmp(definition->name, name) == 0) {
            value = definition->value;
        }
    }
    return value;
}

void definition_split_list(Arena *arena, const char *text, List *items)
{
    while (*text != '\0') {
        const char *end = strchrnul(text, ',');
        const char *item = definition_trim(arena, text, end);
        if (*item != '\0') {
            list_append(arena, items, item);
        }
        text = *end == ',' ? end + 1 : end;
    }
}

int64_t definition_parse_number(const char *text, int64_t minimum, const char *origin)
{
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (end == text || *end != '\0' || errno != 0 || number < minimum) {
        program_fail("%s: \"%s\" is not a whole number of at least %" PRId64, origin, text,
                     minimum);
    }
    if (text[0] == '0' && text[1] != '\0') {
        program_fail("%s: \"%s\" starts with 0; write a thousand as 1000", origin, text);
    }
    return number;
}
