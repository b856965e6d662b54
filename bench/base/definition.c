#include "bench/base/definition.h"

#include "bench/base/tool.h"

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

void definition_add(Arena *arena, List *definitions, const char *name, const char *value)
{
    list_append(arena, definitions, definition_create(arena, name, value, NULL));
}

/* "1, j=2" and "1 # note" would each pass for one value, which was hardly meant. */
static void refuse_second_thought(const Definition *definition, const char *text)
{
    const char *value = definition->value;
    const char *gap = value + strcspn(value, " \t,;=(");
    const char *next = gap + strspn(gap, " \t,;");
    size_t name_length = definition_name_length(next);
    if (next > gap && name_length > 0 &&
        next[name_length + strspn(next + name_length, " ")] == '=') {
        tool_fail("%s: \"%s\" holds two definitions; give each on its own", definition->origin,
                  text);
    }
    const char *mark = gap + strspn(gap, " \t");
    if (gap > value && mark > gap && (*mark == '#' || *mark == ';')) {
        tool_fail("%s: \"%s\" ends in a comment, which needs a line of its own", definition->origin,
                  text);
    }
}

size_t definition_name_length(const char *text)
{
    const unsigned char *end = (const unsigned char *)text;
    while (isalnum(*end) || *end == '_' || *end == '.' || *end >= 0x80) {
        end++;
    }
    return (size_t)((const char *)end - text);
}

const Definition *definition_parse(Arena *arena, const char *text, const char *origin)
{
    const char *equals = strchr(text, '=');
    if (equals == NULL || equals == text) {
        tool_fail("%s: \"%s\" is not of the form NAME=VALUE", origin, text);
    }
    const char *name = definition_trim(arena, text, equals);
    if (name[definition_name_length(name)] != '\0') {
        tool_fail("%s: \"%s\" is not a name; write NAME=VALUE with no quotes or colon", origin,
                  name);
    }
    const Definition *definition = definition_create(
        arena, name, definition_trim(arena, equals + 1, strchr(equals, '\0')), origin);
    refuse_second_thought(definition, text);
    return definition;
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
    for (char *rest = arena_copy_string(arena, text); rest != NULL;) {
        const char *item = strsep(&rest, ",");
        item = definition_trim(arena, item, strchr(item, '\0'));
        if (*item != '\0') {
            list_append(arena, items, item);
        }
    }
}

int64_t definition_parse_number(const char *text, int64_t minimum, const char *origin)
{
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (end == text || *end != '\0' || errno != 0 || number < minimum) {
        tool_fail("%s: \"%s\" is not a whole number of at least %" PRId64, origin, text, minimum);
    }
    if (text[0] == '0' && text[1] != '\0') {
        tool_fail("%s: \"%s\" starts with 0; write a thousand as 1000", origin, text);
    }
    return number;
}

int definition_parse_count(const char *text, int most, const char *unit, const char *origin)
{
    int64_t count = definition_parse_number(text, 1, origin);
    if (count > most) {
        tool_fail("%s: there can be at most %d%s", origin, most, unit);
    }
    return (int)count;
}

double definition_parse_amount(const char *text, const char *origin)
{
    char *end;
    double amount = strtod(text, &end);
    if (text[strspn(text, "0123456789.")] != '\0' || *end != '\0' || amount < 0.001 ||
        amount > 1e6) {
        tool_fail("%s: \"%s\" is not a number from 0.001 to 1000000, without a unit", origin, text);
    }
    return amount;
}

int definition_parse_choice(Arena *arena, const char *text, const char *choices,
                            int (*compare)(const char *, const char *), const char *origin)
{
    List names = {0};
    definition_split_list(arena, choices, &names);
    for (int i = 0; i < names.count; i++) {
        if (compare(names.items[i], text) == 0) {
            return i;
        }
    }
    tool_fail("%s cannot be \"%s\"; the choices are %s", origin, text, choices);
}
