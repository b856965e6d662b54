/* bytea_functions.c: bytes to text and back, and digests. In PostgreSQL: encode.c. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/text.h"

#include <md5.h>
#include <sha2.h>
#include <strings.h>

static Value md5(const FunctionCall *call)
{
    Value data = call->arguments[0];
    char *digest = arena_allocate(call->arena, MD5_DIGEST_STRING_LENGTH);
    return value_from_string(MD5Data((const uint8_t *)data.bytes, data.length, digest));
}

static Value sha256(const FunctionCall *call)
{
    uint8_t *digest = arena_allocate(call->arena, SHA256_DIGEST_LENGTH);
    SHA2_CTX state;
    SHA256Init(&state);
    SHA256Update(&state, (const uint8_t *)call->arguments[0].bytes, call->arguments[0].length);
    SHA256Final(digest, &state);
    return value_from_bytes(digest, SHA256_DIGEST_LENGTH);
}

static void require_encoding(const FunctionCall *call, const char *supported)
{
    const char *name = value_to_string(call->arena, call->arguments[1]);
    if (strcasecmp(name, supported) != 0) {
        error_unsupported(call->backend, "%s with an encoding other than '%s'",
                          call->expression->function->name, supported);
    }
}

static Value encode(const FunctionCall *call)
{
    require_encoding(call, "hex");
    Value text = call_argument_as_text(call, 0);
    return text_slice(text, strlen("\\x"), text.length);
}

static Value decode(const FunctionCall *call)
{
    require_encoding(call, "hex");
    Value digits = call->arguments[0];
    const char *text = arena_format(call->arena, "\\x%.*s", (int)digits.length, digits.bytes);
    return type_read_text(call->backend, call->arena, type_plain(TYPE_BYTEA), text, strlen(text));
}

static Value convert(const FunctionCall *call)
{
    require_encoding(call, "UTF8");
    text_check_encoding(call->backend, call->arguments[0].bytes, call->arguments[0].length);
    return call->arguments[0];
}

static const Function FUNCTIONS[] = {
    {"md5", TYPE_TEXT, {TYPE_TEXT}, .call = md5},
    {"md5", TYPE_TEXT, {TYPE_BYTEA}, .call = md5},
    {"sha256", TYPE_BYTEA, {TYPE_BYTEA}, .call = sha256},
    {"encode", TYPE_TEXT, {TYPE_BYTEA, TYPE_TEXT}, .call = encode},
    {"decode", TYPE_BYTEA, {TYPE_TEXT, TYPE_TEXT}, .call = decode},
    {"convert_to", TYPE_BYTEA, {TYPE_TEXT, TYPE_TEXT}, .call = convert},
    {"convert_from", TYPE_TEXT, {TYPE_BYTEA, TYPE_TEXT}, .call = convert},
};

const FunctionSet bytea_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
