/*
 * refused_functions.c: well-known functions of PostgreSQL that get 0A000. Without its row here, a
 * call of some would go to another overload, and give a slightly different answer.
 */
#include "engine/expression/builtins/builtins.h"

static const Function FUNCTIONS[] = {
    {"exp", .arguments = {TYPE_NUMERIC}},
    {"ln", .arguments = {TYPE_NUMERIC}},
    {"log", .arguments = {TYPE_NUMERIC}},
    {"log", .arguments = {TYPE_NUMERIC, TYPE_NUMERIC}},
    {"log10", .arguments = {TYPE_NUMERIC}},
    {"@>", .arguments = {TYPE_ARRAY, TYPE_ARRAY}},
    {"<@", .arguments = {TYPE_ARRAY, TYPE_ARRAY}},
    {"&&", .arguments = {TYPE_ARRAY, TYPE_ARRAY}},
    {"array_position", .arguments = {TYPE_ARRAY, TYPE_ELEMENT}},
    {"div", .arguments = {TYPE_NUMERIC, TYPE_NUMERIC}},
    {"isfinite", .arguments = {TYPE_ANY}},
    {"make_timestamp", .arguments = {TYPE_ANY}, .is_variadic = true},
    {"num_nulls", .arguments = {TYPE_ANY}, .is_variadic = true},
    {"overlay", .arguments = {TYPE_TEXT, TYPE_ANY}, .is_variadic = true},
    {"stddev", .arguments = {TYPE_FLOAT8}},
    {"variance", .arguments = {TYPE_FLOAT8}},
    {"to_char", .arguments = {TYPE_FLOAT8, TYPE_TEXT}},
    {"to_char", .arguments = {TYPE_INTERVAL, TYPE_TEXT}},
    {"to_date", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"to_timestamp", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"substring", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"substring", .arguments = {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT}},
    {"~", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"~*", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"!~", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"!~*", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"regexp_replace", .arguments = {TYPE_TEXT, TYPE_ANY}, .is_variadic = true},
};

const FunctionSet refused_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
