/* datetime_format_functions.c: to_char, to_date and to_timestamp. In PostgreSQL: formatting.c. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/interval.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

#include <inttypes.h>
#include <strings.h>

typedef enum PatternKind {
    PATTERN_NUMBER,
    PATTERN_CLOCK_HOUR, /* 1 to 12. */
    PATTERN_NAME,
    PATTERN_MERIDIEM,
    PATTERN_REFUSED, /* Listed so that it is not taken for a shorter one. */
} PatternKind;

typedef struct Pattern {
    const char *text;
    PatternKind kind;
    TimeUnit unit;
    int width;
    int modulus; /* 0 to keep all digits. */
} Pattern;

enum {
    ABBREVIATION_WIDTH = 3,
    NAME_WIDTH = 9,
};

/* A pattern comes before any other that it starts with. */
static const Pattern PATTERNS[] = {
    {"YYYY", PATTERN_NUMBER, UNIT_YEAR, 4, 0},
    {"YYY", PATTERN_NUMBER, UNIT_YEAR, 3, 1000},
    {"YY", PATTERN_NUMBER, UNIT_YEAR, 2, 100},
    {"IYYY", PATTERN_NUMBER, UNIT_ISO_YEAR, 4, 0},
    {"IW", PATTERN_NUMBER, UNIT_WEEK, 2, 0},
    {"Q", PATTERN_NUMBER, UNIT_QUARTER, 1, 0},
    {"MM", PATTERN_NUMBER, UNIT_MONTH, 2, 0},
    {"MONTH", PATTERN_NAME, UNIT_MONTH, NAME_WIDTH, 0},
    {"MON", PATTERN_NAME, UNIT_MONTH, ABBREVIATION_WIDTH, 0},
    {"DDD", PATTERN_NUMBER, UNIT_DAY_OF_YEAR, 3, 0},
    {"DD", PATTERN_NUMBER, UNIT_DAY, 2, 0},
    {"DAY", PATTERN_NAME, UNIT_DAY_OF_WEEK, NAME_WIDTH, 0},
    {"DY", PATTERN_NAME, UNIT_DAY_OF_WEEK, ABBREVIATION_WIDTH, 0},
    {"HH24", PATTERN_NUMBER, UNIT_HOUR, 2, 0},
    {"HH12", PATTERN_CLOCK_HOUR, UNIT_HOUR, 2, 0},
    {"HH", PATTERN_CLOCK_HOUR, UNIT_HOUR, 2, 0},
    {"AM", PATTERN_MERIDIEM, UNIT_HOUR, 2, 0},
    {"PM", PATTERN_MERIDIEM, UNIT_HOUR, 2, 0},
    {"MI", PATTERN_NUMBER, UNIT_MINUTE, 2, 0},
    {"SSSS", PATTERN_REFUSED, UNIT_NONE, 0, 0},
    {"SS", PATTERN_NUMBER, UNIT_SECOND, 2, 0},
    {"MS", PATTERN_NUMBER, UNIT_MILLISECOND, 3, 1000},
    {"US", PATTERN_NUMBER, UNIT_MICROSECOND, 6, 1000000},
};

/* One step through a format: a pattern, or else a byte that stands for itself. */
typedef struct FormatReader {
    Backend *backend;
    const char *cursor;
    bool is_quoted;
    const Pattern *pattern;
    const char *written; /* The pattern in its own letter case, or the byte. */
    bool is_unpadded;    /* FM came before it. */
} FormatReader;

/* In capitals or in small letters. A name may also have just its first letter capital. */
static bool is_written_at(const Pattern *pattern, const char *cursor)
{
    size_t length = strlen(pattern->text);
    if (strncasecmp(cursor, pattern->text, length) != 0) {
        return false;
    }
    bool is_small = true;
    for (size_t i = pattern->kind == PATTERN_NAME ? 1 : 0; i < length; i++) {
        is_small = is_small && cursor[i] == ascii_to_lower(cursor[i]);
    }
    return is_small || strncmp(cursor, pattern->text, length) == 0;
}

static const Pattern *find_pattern(const FormatReader *reader)
{
    for (int i = 0; i < ARRAY_LENGTH(PATTERNS); i++) {
        if (is_written_at(&PATTERNS[i], reader->cursor)) {
            if (PATTERNS[i].kind == PATTERN_REFUSED) {
                break;
            }
            return &PATTERNS[i];
        }
    }
    error_unsupported(reader->backend, "the date pattern at \"%s\"", reader->cursor);
}

static bool read_format(FormatReader *reader)
{
    while (scan_character(&reader->cursor, '"')) {
        reader->is_quoted = !reader->is_quoted;
    }
    char first = *reader->cursor;
    reader->pattern = NULL;
    if (first == '\\' || (!reader->is_quoted && ascii_is_letter(first))) {
        reader->is_unpadded =
            strncmp(reader->cursor, "FM", 2) == 0 || strncmp(reader->cursor, "fm", 2) == 0;
        reader->cursor += reader->is_unpadded ? 2 : 0;
        reader->pattern = find_pattern(reader);
    }
    reader->written = reader->cursor;
    reader->cursor += reader->pattern != NULL ? strlen(reader->pattern->text) : 1;
    return first != '\0';
}

static FormatReader start_format(const FunctionCall *call)
{
    return (FormatReader){call->backend,
                          .cursor = value_to_string(call->arena, call->arguments[1])};
}

static const char *name_of(const Pattern *pattern, int64_t number)
{
    static const char *const DAYS[] = {"sunday",   "monday", "tuesday", "wednesday",
                                       "thursday", "friday", "saturday"};
    if (pattern->kind == PATTERN_MERIDIEM) {
        return number < 12 ? "am" : "pm";
    }
    return pattern->unit == UNIT_MONTH ? calendar_month_name(number) : DAYS[number];
}

static void print_name(const FormatReader *reader, const char *name, TextBuffer *output)
{
    int length = (int)strlen(name);
    for (int i = 0; i < reader->pattern->width && (i < length || !reader->is_unpadded); i++) {
        char model = reader->written[i == 0 ? 0 : 1];
        char letter = i < length ? name[i] : ' ';
        text_buffer_append_character(output, model == ascii_to_upper(model) ? ascii_to_upper(letter)
                                                                            : letter);
    }
}

static void print_pattern(const FormatReader *reader, int64_t timestamp, TextBuffer *output)
{
    const Pattern *pattern = reader->pattern;
    int64_t number = imaxabs(timestamp_whole_field(timestamp, pattern->unit));
    if (pattern->kind == PATTERN_NAME || pattern->kind == PATTERN_MERIDIEM) {
        print_name(reader, name_of(pattern, number), output);
        return;
    }
    if (pattern->kind == PATTERN_CLOCK_HOUR) {
        number = (number + 11) % 12 + 1;
    }
    bool is_padded = !reader->is_unpadded || pattern->unit < UNIT_SECOND;
    text_buffer_format(output, "%0*" PRId64, is_padded ? pattern->width : 1,
                       pattern->modulus == 0 ? number : number % pattern->modulus);
}

static Value to_char(const FunctionCall *call)
{
    int64_t timestamp = call->arguments[0].integer;
    if (call->arguments[1].length == 0 || !timestamp_is_finite(timestamp)) {
        return value_null();
    }
    TextBuffer output = text_buffer(call->arena);
    FormatReader reader = start_format(call);
    while (read_format(&reader)) {
        if (reader.pattern != NULL) {
            print_pattern(&reader, timestamp, &output);
        } else {
            text_buffer_append_character(&output, *reader.written);
        }
    }
    return text_from_buffer(&output);
}

/* PostgreSQL makes sense of much that does not fit its format. That is refused, and not guessed. */
_Noreturn static void refuse_loose_input(const FunctionCall *call)
{
    error_unsupported(call->backend, "reading \"%s\" by the format \"%s\"",
                      value_to_string(call->arena, call->arguments[0]),
                      value_to_string(call->arena, call->arguments[1]));
}

static bool read_month_name(const char **cursor, int width, int64_t *month)
{
    for (*month = 1; *month <= 12; (*month)++) {
        size_t length = strnlen(calendar_month_name(*month), width);
        if (strncasecmp(*cursor, calendar_month_name(*month), length) == 0) {
            *cursor += length;
            return true;
        }
    }
    return false;
}

static bool read_field(const FormatReader *reader, const char **cursor, int64_t *number)
{
    const Pattern *pattern = reader->pattern;
    TimeUnit unit = pattern->unit;
    if (pattern->kind == PATTERN_NAME && unit == UNIT_MONTH) {
        return read_month_name(cursor, pattern->width, number);
    }
    if (pattern->kind != PATTERN_NUMBER || pattern->modulus != 0 || unit > UNIT_YEAR ||
        unit == UNIT_WEEK || unit == UNIT_QUARTER) {
        return false;
    }
    int digits = 0;
    for (*number = 0; digits < pattern->width && ascii_is_digit(**cursor); digits++) {
        *number = *number * 10 + (*(*cursor)++ - '0');
    }
    bool may_be_short = !ascii_is_letter(*reader->cursor);
    return (digits == pattern->width || (digits > 0 && may_be_short)) &&
           (*number > 0 || unit < UNIT_DAY);
}

static Value to_timestamp(const FunctionCall *call)
{
    int64_t fields[UNIT_YEAR + 1] = {[UNIT_DAY] = 1, [UNIT_MONTH] = 1};
    bool is_read[UNIT_YEAR + 1] = {false};
    const char *text = value_to_string(call->arena, call->arguments[0]);
    const char *cursor = text;
    FormatReader reader = start_format(call);
    while (read_format(&reader) && *cursor != '\0') {
        int64_t number;
        if (reader.pattern == NULL && scan_character(&cursor, *reader.written)) {
            continue;
        }
        if (reader.pattern == NULL || !read_field(&reader, &cursor, &number) ||
            is_read[reader.pattern->unit]) {
            refuse_loose_input(call);
        }
        fields[reader.pattern->unit] = number;
        is_read[reader.pattern->unit] = true;
    }
    if (ascii_is_digit(*cursor)) {
        refuse_loose_input(call);
    }

    CalendarDay day = {fields[UNIT_YEAR], fields[UNIT_MONTH], fields[UNIT_DAY]};
    if (!calendar_is_valid(day) || fields[UNIT_HOUR] > 23 || fields[UNIT_MINUTE] > 59 ||
        fields[UNIT_SECOND] > 59) {
        error_raise(call->backend, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                    "date/time field value out of range: \"%s\"", text);
    }
    int64_t seconds = (fields[UNIT_HOUR] * 60 + fields[UNIT_MINUTE]) * 60 + fields[UNIT_SECOND];
    return value_from_integer(calendar_to_date(day) * MICROSECONDS_PER_DAY +
                              seconds * MICROSECONDS_PER_SECOND);
}

static Value to_date(const FunctionCall *call)
{
    return value_from_integer(timestamp_date(to_timestamp(call).integer));
}

static const Function FUNCTIONS[] = {
    {"to_char", TYPE_TEXT, {TYPE_TIMESTAMPTZ, TYPE_TEXT}, .call = to_char},
    {"to_date", TYPE_DATE, {TYPE_TEXT, TYPE_TEXT}, .call = to_date},
    {"to_timestamp", TYPE_TIMESTAMPTZ, {TYPE_TEXT, TYPE_TEXT}, .call = to_timestamp},
};

const FunctionSet datetime_format_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
