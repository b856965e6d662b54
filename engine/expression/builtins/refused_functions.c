/*
 * refused_functions.c: well-known functions of PostgreSQL that get 0A000. Without its row here, a
 * call of some would go to another overload, and give a slightly different answer.
 */
#include "engine/expression/builtins/builtins.h"

static const Function FUNCTIONS[] = {
    {"-", .arguments = {TYPE_JSONB, TYPE_INT4}},
    {"-", .arguments = {TYPE_JSONB, TYPE_TEXT_ARRAY}},
    {"#-", .arguments = {TYPE_JSONB, TYPE_TEXT_ARRAY}},
    {"?|", .arguments = {TYPE_JSONB, TYPE_TEXT_ARRAY}},
    {"?&", .arguments = {TYPE_JSONB, TYPE_TEXT_ARRAY}},
    {"width_bucket", .arguments = {TYPE_ANY}, .is_variadic = true},
    {"overlaps", .arguments = {TYPE_ANY}, .is_variadic = true},
    {"to_number", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"to_char", .arguments = {TYPE_FLOAT8, TYPE_TEXT}},
    {"to_char", .arguments = {TYPE_INTERVAL, TYPE_TEXT}},
    {"substring", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"substring", .arguments = {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT}},
    {"regexp_replace", .arguments = {TYPE_TEXT, TYPE_ANY}, .is_variadic = true},
};

const FunctionSet refused_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
