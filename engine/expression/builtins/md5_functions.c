/* md5_functions.c: md5(), which scripts use to make filler text. */
#include "engine/expression/builtins/builtins.h"

#include <md5.h>

static Value md5(const FunctionCall *call)
{
    Value data = call->arguments[0];
    char *digest = arena_allocate(call->arena, MD5_DIGEST_STRING_LENGTH);
    return value_from_string(MD5Data((const uint8_t *)data.bytes, data.length, digest));
}

static const Function FUNCTIONS[] = {
    {"md5", TYPE_TEXT, {TYPE_TEXT}, .call = md5},
};

const FunctionSet md5_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
