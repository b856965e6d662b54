/* pattern_functions.c: LIKE and ILIKE. In PostgreSQL: like_match.c. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/scan.h"
#include "engine/types/text.h"

/* How many bytes of the text and of the pattern have been matched. */
typedef struct Progress {
    size_t text;
    size_t pattern;
} Progress;

/* Matches one element of the pattern other than "%", with some text left. */
static bool match_one(const FunctionCall *call, bool ignores_case, Progress *at)
{
    Value pattern = call->arguments[1];
    if (at->pattern == pattern.length) {
        return false;
    }
    char found = call->arguments[0].bytes[at->text];
    char wanted = pattern.bytes[at->pattern++];
    if (wanted == '_') {
        at->text += text_character_length(found);
        return true;
    }
    if (wanted == '\\') {
        if (at->pattern == pattern.length) {
            error_raise(call->backend, SQLSTATE_INVALID_ESCAPE_SEQUENCE,
                        "LIKE pattern must not end with escape character");
        }
        wanted = pattern.bytes[at->pattern++];
    }
    at->text++;
    return ignores_case ? ascii_to_lower(found) == ascii_to_lower(wanted) : found == wanted;
}

/* After a mismatch it is enough to let the latest "%" take one more character. */
static bool matches(const FunctionCall *call, bool ignores_case)
{
    Value text = call->arguments[0];
    Value pattern = call->arguments[1];
    Progress at = {0};
    Progress after_wildcard = {0};
    for (;;) {
        if (at.pattern < pattern.length && pattern.bytes[at.pattern] == '%') {
            at.pattern++;
            after_wildcard = at;
        } else if (at.text == text.length) {
            return at.pattern == pattern.length;
        } else if (!match_one(call, ignores_case, &at)) {
            if (after_wildcard.pattern == 0) {
                return false;
            }
            backend_check_interrupts(call->backend);
            after_wildcard.text += text_character_length(text.bytes[after_wildcard.text]);
            at = after_wildcard;
        }
    }
}

static Value like(const FunctionCall *call)
{
    return value_from_boolean(matches(call, false));
}

static Value not_like(const FunctionCall *call)
{
    return value_from_boolean(!matches(call, false));
}

static Value like_in_any_case(const FunctionCall *call)
{
    return value_from_boolean(matches(call, true));
}

static Value not_like_in_any_case(const FunctionCall *call)
{
    return value_from_boolean(!matches(call, true));
}

/* Rewrites a pattern that has its own ESCAPE character to use the backslash. */
static Value like_escape(const FunctionCall *call)
{
    Value pattern = call->arguments[0];
    Value escape = call->arguments[1];
    if (text_character_count(escape) > 1) {
        error_raise(call->backend, SQLSTATE_INVALID_ESCAPE_SEQUENCE, "invalid escape string");
    }
    TextBuffer result = text_buffer(call->arena);
    bool is_escaped = false;
    size_t done = 0;
    while (done < pattern.length) {
        size_t length = text_character_length(pattern.bytes[done]);
        Value character = text_slice(pattern, done, done + length);
        bool is_escape = !is_escaped && value_is_identical(character, escape);
        if (is_escape || (!is_escaped && character.bytes[0] == '\\')) {
            text_buffer_append_character(&result, '\\');
        }
        if (!is_escape) {
            text_buffer_append_bytes(&result, character.bytes, length);
        }
        is_escaped = is_escape;
        done += length;
    }
    return text_from_buffer(&result);
}

/* A char(n) value is matched with its padding. */
static const Function FUNCTIONS[] = {
    {"~~", TYPE_BOOL, {TYPE_TEXT, TYPE_TEXT}, .call = like},
    {"~~", TYPE_BOOL, {TYPE_BPCHAR, TYPE_TEXT}, .call = like},
    {"!~~", TYPE_BOOL, {TYPE_TEXT, TYPE_TEXT}, .call = not_like},
    {"!~~", TYPE_BOOL, {TYPE_BPCHAR, TYPE_TEXT}, .call = not_like},
    {"~~*", TYPE_BOOL, {TYPE_TEXT, TYPE_TEXT}, .call = like_in_any_case},
    {"~~*", TYPE_BOOL, {TYPE_BPCHAR, TYPE_TEXT}, .call = like_in_any_case},
    {"!~~*", TYPE_BOOL, {TYPE_TEXT, TYPE_TEXT}, .call = not_like_in_any_case},
    {"!~~*", TYPE_BOOL, {TYPE_BPCHAR, TYPE_TEXT}, .call = not_like_in_any_case},
    {"like_escape", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, .call = like_escape},
};

const FunctionSet pattern_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
