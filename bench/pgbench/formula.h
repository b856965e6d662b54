/* formula.h: the expressions of pgbench's \set and \if, and the variables that they use. */
#pragma once

#include "engine/base/list.h"
#include "engine/base/text_buffer.h"

typedef struct Number {
    bool is_real;
    bool is_boolean; /* Counts as the integer 1 or 0, but is written as true or false. */
    int64_t integer;
    double real;
} Number;

typedef struct PgbenchVariable {
    const char *name;
    bool is_number;
    Number number;
    const char *text; /* NULL until asked for, or if the variable is not set. */
    char digits[32];
    TextBuffer fetched; /* Holds what \gset gave it. */
} PgbenchVariable;

/* The PgbenchVariable of that name in the list, which is added, not set, if there is none. */
PgbenchVariable *variable_find(Arena *arena, List *variables, const char *name);

void variable_set_number(PgbenchVariable *variable, Number number);
void variable_set_text(PgbenchVariable *variable, const char *text);

/* NULL if it is not set. */
const char *variable_text(PgbenchVariable *variable);

/* The length of the variable's name at the start of the text; 0 if there is none. */
size_t variable_name_length(const char *text);

typedef struct Formula Formula;

/* Fails the program on a mistake, naming `origin`. */
const Formula *formula_parse(Arena *arena, const char *text, List *variables, const char *origin);

typedef struct Calculation {
    uint64_t random_state;
    const char *error; /* The first thing that went wrong, after which results mean nothing. */
} Calculation;

Number formula_evaluate(const Formula *formula, Calculation *calculation);

static inline double number_to_real(Number number)
{
    return number.is_real ? number.real : (double)number.integer;
}
