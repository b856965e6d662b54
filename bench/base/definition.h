/* definition.h: a NAME=VALUE, for a setting or a variable, and lists separated by commas. */
#pragma once

#include "engine/base/list.h"

typedef struct Definition {
    const char *name;
    const char *value;
    const char *origin; /* For messages: "study.ini:12" or "--set". */
} Definition;

/* The length of the name at the start of the text; 0 if there is none. */
size_t definition_name_length(const char *text);

/* Fails the program unless the text is one NAME=VALUE. */
const Definition *definition_parse(Arena *arena, const char *text, const char *origin);

const Definition *definition_create(Arena *arena, const char *name, const char *value,
                                    const char *origin);

/* Appends one that has no origin, since no message is about it. */
void definition_add(Arena *arena, List *definitions, const char *name, const char *value);

/* The last value that the list of Definition gives the name, or NULL. */
const char *definition_find(const List *definitions, const char *name);

/* A copy of the text from `start` up to `end`, without the blanks around it. */
const char *definition_trim(Arena *arena, const char *start, const char *end);

/* Appends each item of "a, b, c", trimmed. */
void definition_split_list(Arena *arena, const char *text, List *items);

/* Fails the program unless the text is a whole number of at least `minimum`. */
int64_t definition_parse_number(const char *text, int64_t minimum, const char *origin);

/* The same from 1 to `most`. The unit follows that in the message: " clients". */
int definition_parse_count(const char *text, int most, const char *unit, const char *origin);

/* The same for seconds or a rate, which may have a fraction. */
double definition_parse_amount(const char *text, const char *origin);

/* The text's place in "a, b, c", by strcmp or strcasecmp. Fails the program if it has none. */
int definition_parse_choice(Arena *arena, const char *text, const char *choices,
                            int (*compare)(const char *, const char *), const char *origin);
