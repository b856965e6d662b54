/*
 * pattern_functions.c: LIKE (~~) and regular expressions (~). In an operator's symbol, a ! negates
 * and a * ignores case. In PostgreSQL: like_match.c and regexp.c.
 *
 * PCRE2 matches the regular expressions. Its dialect differs from PostgreSQL's, so each pattern is
 * translated first, and whatever would mean something else there is refused.
 */
#include "engine/expression/builtins/builtins.h"

/* On whole code points and without its UTF mode, PCRE2 knows the case of ASCII alone, as C does. */
#define PCRE2_CODE_UNIT_WIDTH 32
#include <pcre2.h>

enum {
    MAX_REPETITIONS = 255,
    MAX_BACKTRACKING_STEPS = 10000000,
    MAX_BACKTRACKING_KILOBYTES = 64 * 1024,
};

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
static bool is_like(const FunctionCall *call, bool ignores_case)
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
    const char *symbol = call_function(call)->name;
    return value_from_boolean(is_like(call, strchr(symbol, '*') != NULL) != (symbol[0] == '!'));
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

typedef struct Translation {
    Backend *backend;
    const char *cursor;
    TextBuffer output;
} Translation;

_Noreturn static void raise_invalid(Backend *backend, const char *reason)
{
    error_raise(backend, SQLSTATE_INVALID_REGULAR_EXPRESSION, "invalid regular expression: %s",
                reason);
}

/* Copies `text` if it comes next. */
static bool pass(Translation *translation, const char *text)
{
    if (strncmp(translation->cursor, text, strlen(text)) != 0) {
        return false;
    }
    text_buffer_append(&translation->output, text);
    translation->cursor += strlen(text);
    return true;
}

static void pass_character(Translation *translation)
{
    text_buffer_append_character(&translation->output, *translation->cursor++);
}

static void translate_escape(Translation *translation, bool is_in_brackets)
{
    static const char *const CHARACTERS[] = {['b'] = "\\x08", ['B'] = "\\\\", ['v'] = "\\x0b"};
    static const char *const ANCHORS[] = {
        ['A'] = "\\A", ['Z'] = "\\z",        ['y'] = "\\b",
        ['Y'] = "\\B", ['m'] = "\\b(?=\\w)", ['M'] = "\\b(?<=\\w)",
    };
    char letter = *translation->cursor++;
    bool is_word_character = ascii_is_letter(letter) || ascii_is_digit(letter);
    if (letter == '\0') {
        raise_invalid(translation->backend, "invalid escape \\ sequence");
    } else if (!is_word_character || strchr("aefnrtdDsSwW", letter) != NULL) {
        text_buffer_format(&translation->output, "\\%c", letter);
    } else if (strchr("bBv", letter) != NULL) {
        text_buffer_append(&translation->output, CHARACTERS[(int)letter]);
    } else if (strchr("AZyYmM", letter) != NULL && !is_in_brackets) {
        text_buffer_append(&translation->output, ANCHORS[(int)letter]);
    } else if (letter >= '1' && letter <= '9' && !is_in_brackets &&
               !ascii_is_digit(*translation->cursor)) {
        text_buffer_format(&translation->output, "\\g{%c}", letter);
    } else if (ascii_is_digit(letter) || strchr("cuUx", letter) != NULL) {
        error_unsupported(translation->backend, "a character code in a regular expression");
    } else {
        raise_invalid(translation->backend, "invalid escape \\ sequence");
    }
}

/* From just inside the opening bracket. PCRE2 reports one that is never closed. */
static void translate_brackets(Translation *translation)
{
    pass(translation, "^");
    if (*translation->cursor != '\0' && strchr("]:.=", *translation->cursor) != NULL) {
        text_buffer_append_character(&translation->output, '\\');
        pass_character(translation);
    }
    bool is_in_class_name = false;
    while (*translation->cursor != '\0') {
        if (pass(translation, "[:")) {
            is_in_class_name = true;
        } else if (is_in_class_name && pass(translation, ":]")) {
            is_in_class_name = false;
        } else if (pass(translation, "]")) {
            return;
        } else if (scan_character(&translation->cursor, '\\')) {
            translate_escape(translation, true);
        } else {
            pass_character(translation);
        }
    }
}

/* Returns false if no quantifier comes next. */
static bool translate_quantifier(Translation *translation)
{
    const char *end = translation->cursor;
    if (end[0] == '{' && ascii_is_digit(end[1])) {
        int64_t least = 0;
        int64_t most = 0;
        end++;
        scan_digits(&end, &least);
        if (scan_character(&end, ',')) {
            scan_digits(&end, &most);
        }
        if (*end != '}' || least > MAX_REPETITIONS || most > MAX_REPETITIONS) {
            raise_invalid(translation->backend, "invalid repetition count(s)");
        }
    } else if (strchr("*+?", *end) == NULL) {
        return false;
    }
    while (translation->cursor <= end) {
        pass_character(translation);
    }
    pass(translation, "?");
    return true;
}

/* Returns whether a quantifier may follow. */
static bool translate_atom(Translation *translation)
{
    static const char *const OPENINGS[] = {"(?:", "(?=", "(?!", "(?<=", "(?<!"};
    for (int i = 0; i < ARRAY_LENGTH(OPENINGS); i++) {
        if (pass(translation, OPENINGS[i])) {
            return false;
        }
    }
    const char *start = translation->cursor;
    if (strncmp(start, "(?", 2) == 0 && (ascii_is_letter(start[2]) || start[2] == '#')) {
        error_unsupported(translation->backend, "an option or comment in a regular expression");
    }
    if (scan_character(&translation->cursor, '\\')) {
        translate_escape(translation, false);
        return strchr("AZyYmM", start[1]) == NULL;
    }
    if (scan_character(&translation->cursor, '{')) {
        text_buffer_append(&translation->output, "\\{");
    } else if (pass(translation, "[")) {
        translate_brackets(translation);
    } else {
        pass_character(translation);
    }
    return strchr("(|^$", *start) == NULL;
}

static Value translate(Backend *backend, Arena *arena, Value pattern)
{
    Translation translation = {backend, value_to_string(arena, pattern), text_buffer(arena)};
    if (strncmp(translation.cursor, "***", 3) == 0) {
        error_unsupported(backend, "a *** prefix in a regular expression");
    }
    pass(&translation, "(?i)");
    bool can_repeat = false;
    while (*translation.cursor != '\0') {
        if (!translate_quantifier(&translation)) {
            can_repeat = translate_atom(&translation);
        } else if (can_repeat) {
            can_repeat = false;
        } else {
            raise_invalid(backend, "quantifier operand invalid");
        }
    }
    return text_from_buffer(&translation.output);
}

/* They end in a zero, which text never holds. */
static const uint32_t *code_points(Arena *arena, Value text)
{
    uint32_t *points = ARENA_NEW_ARRAY(arena, uint32_t, text.length + 1);
    uint32_t *next = points;
    for (size_t done = 0; done < text.length; done += text_character_length(text.bytes[done])) {
        *next++ = text_decode_character(text.bytes + done);
    }
    return points;
}

_Noreturn static void raise_library_error(Backend *backend, Arena *arena, int code)
{
    PCRE2_UCHAR wide[128];
    TextBuffer reason = text_buffer(arena);
    int length = pcre2_get_error_message(code, wide, ARRAY_LENGTH(wide));
    for (int i = 0; i < length; i++) {
        text_encode_character(wide[i], &reason);
    }
    if (code == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH ||
        code == PCRE2_ERROR_POSIX_NO_SUPPORT_COLLATING) {
        error_unsupported(backend, "this regular expression (%s)", reason.data);
    }
    if (code < 0 || code == PCRE2_ERROR_PATTERN_TOO_LARGE ||
        code == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP) {
        error_raise(backend, SQLSTATE_STATEMENT_TOO_COMPLEX,
                    "regular expression is too complex: %s", reason.data);
    }
    raise_invalid(backend, reason.data);
}

/* All of the library's memory is in an arena, so an error may unwind through it. */
static void *allocate(size_t size, void *arena)
{
    return arena_allocate(arena, size);
}

static void leave_to_arena(void *memory UNUSED, void *arena UNUSED)
{
}

static int check_interrupts(pcre2_callout_block *step UNUSED, void *backend)
{
    backend_check_interrupts(backend);
    return 0;
}

static Value match(const FunctionCall *call)
{
    const char *symbol = call_function(call)->name;
    Backend *backend = call->backend;
    Arena *arena = arena_create_child(call->arena);
    pcre2_general_context *memory = pcre2_general_context_create(allocate, leave_to_arena, arena);

    uint32_t options = PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY | PCRE2_AUTO_CALLOUT |
                       (strchr(symbol, '*') != NULL ? PCRE2_CASELESS : 0);
    int status = 0;
    PCRE2_SIZE error_offset = 0;
    const uint32_t *pattern = code_points(arena, translate(backend, arena, call->arguments[1]));
    pcre2_code *code = pcre2_compile(pattern, PCRE2_ZERO_TERMINATED, options, &status,
                                     &error_offset, pcre2_compile_context_create(memory));
    if (code == NULL) {
        raise_library_error(backend, arena, status);
    }

    pcre2_match_context *limits = pcre2_match_context_create(memory);
    pcre2_set_callout(limits, check_interrupts, backend);
    pcre2_set_match_limit(limits, MAX_BACKTRACKING_STEPS);
    pcre2_set_heap_limit(limits, MAX_BACKTRACKING_KILOBYTES);
    status = pcre2_match(code, code_points(arena, call->arguments[0]), PCRE2_ZERO_TERMINATED, 0, 0,
                         pcre2_match_data_create(1, memory), limits);
    if (status < 0 && status != PCRE2_ERROR_NOMATCH) {
        raise_library_error(backend, arena, status);
    }
    arena_destroy(arena);
    return value_from_boolean((status >= 0) != (symbol[0] == '!'));
}

/* A char(n) value is matched with its padding. */
static const Function FUNCTIONS[] = {
    {"~~, !~~, ~~*, !~~*", TYPE_BOOL, {TYPE_TEXT, TYPE_TEXT}, .call = like},
    {"~~, !~~, ~~*, !~~*", TYPE_BOOL, {TYPE_BPCHAR, TYPE_TEXT}, .call = like},
    {"like_escape", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, .call = like_escape},
    {"~, !~, ~*, !~*", TYPE_BOOL, {TYPE_TEXT, TYPE_TEXT}, .call = match},
    {"~, !~, ~*, !~*", TYPE_BOOL, {TYPE_BPCHAR, TYPE_TEXT}, .call = match},
    {"substring", .arguments = {TYPE_TEXT, TYPE_TEXT}},
    {"substring", .arguments = {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT}},
    {"regexp_replace", .arguments = {TYPE_TEXT, TYPE_ANY}, .is_variadic = true},
};

const FunctionSet pattern_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
