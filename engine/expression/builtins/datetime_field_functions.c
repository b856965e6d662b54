/*
 * datetime_field_functions.c: takes a moment apart into its fields, by unit (extract, date_trunc,
 * date_bin) or by format (to_char, to_date, to_timestamp). In PostgreSQL: timestamp.c,
 * formatting.c.
 */
#include "engine/expression/builtins/builtins.h"

#include <inttypes.h>
#include <strings.h>

/* extract, date_part and date_trunc take the unit first, and then the value. */
_Noreturn static void raise_bad_unit(const FunctionCall *call, bool is_known)
{
    error_raise(call->backend,
                is_known ? SQLSTATE_FEATURE_NOT_SUPPORTED : SQLSTATE_INVALID_PARAMETER_VALUE,
                "unit \"%s\" not %s for type %s", value_to_string(call->arena, call->arguments[0]),
                is_known ? "supported" : "recognized", type_name(call_argument_type(call, 1)));
}

static TimeUnit unit_of(const FunctionCall *call)
{
    TimeUnit unit = time_unit_by_name(call->arguments[0]);
    if (unit == UNIT_NONE) {
        raise_bad_unit(call, false);
    }
    return unit;
}

static int64_t days_since_monday(int64_t date)
{
    return floor_remainder(date + 5, 7);
}

static int64_t day_of_year(int64_t date)
{
    return date - calendar_to_date((CalendarDay){calendar_from_date(date).year, 1, 1}) + 1;
}

/* An ISO week belongs to the year of its Thursday. */
static int64_t thursday_of(int64_t date)
{
    return date - days_since_monday(date) + 3;
}

/* Years, centuries and millennia count from 1 and from -1. */
static int64_t ordinal_period(int64_t year, int64_t length)
{
    int64_t period = floor_divide(year - 1, length);
    return period >= 0 ? period + 1 : period;
}

static int64_t date_field(int64_t date, TimeUnit unit)
{
    CalendarDay day = calendar_from_date(date);
    switch (unit) {
    case UNIT_DAY:
        return day.day;
    case UNIT_WEEK:
        return (day_of_year(thursday_of(date)) + 6) / 7;
    case UNIT_MONTH:
        return day.month;
    case UNIT_QUARTER:
        return (day.month + 2) / 3;
    case UNIT_DECADE:
        return floor_divide(day.year, 10);
    case UNIT_DAY_OF_WEEK:
        return (days_since_monday(date) + 1) % 7;
    case UNIT_ISO_DAY_OF_WEEK:
        return days_since_monday(date) + 1;
    case UNIT_DAY_OF_YEAR:
        return day_of_year(date);
    case UNIT_ISO_YEAR:
        return date_field(thursday_of(date), UNIT_YEAR);
    case UNIT_EPOCH:
        return (date - UNIX_EPOCH_DATE) * (MICROSECONDS_PER_DAY / MICROSECONDS_PER_SECOND);
    default:
        return ordinal_period(day.year, time_unit_length(unit).months / 12);
    }
}

static Decimal time_field(int64_t time, TimeUnit unit)
{
    if (unit == UNIT_HOUR) {
        return decimal_from_integer(time / MICROSECONDS_PER_HOUR);
    }
    if (unit == UNIT_MINUTE) {
        return decimal_from_integer(time / MICROSECONDS_PER_MINUTE % 60);
    }
    return (Decimal){time % MICROSECONDS_PER_MINUTE, 3 * (int)(unit - UNIT_MICROSECOND)};
}

/* What extract gives for a finite timestamp, without any fraction. */
static int64_t whole_field(int64_t timestamp, TimeUnit unit)
{
    if (unit >= UNIT_DAY) {
        return date_field(timestamp_date(timestamp), unit);
    }
    int64_t time = timestamp_time_of_day(timestamp);
    if (unit > UNIT_SECOND) {
        return (int64_t)time_field(time, unit).coefficient;
    }
    return time % MICROSECONDS_PER_MINUTE / time_unit_length(unit).microseconds;
}

static Decimal seconds_from(WideInteger microseconds)
{
    return (Decimal){microseconds, 6};
}

static Decimal interval_field(const FunctionCall *call, Interval interval, TimeUnit unit)
{
    if (unit < UNIT_DAY) {
        return time_field(interval.microseconds, unit);
    }
    int months = interval.months % 12;
    switch (unit) {
    case UNIT_DAY:
    case UNIT_WEEK:
        return decimal_from_integer(interval.days / time_unit_length(unit).days);
    case UNIT_MONTH:
        return decimal_from_integer(months);
    case UNIT_QUARTER:
        return decimal_from_integer(months / 3 + (interval.months < 0 ? -1 : 1));
    case UNIT_YEAR:
    case UNIT_DECADE:
    case UNIT_CENTURY:
    case UNIT_MILLENNIUM:
        return decimal_from_integer(interval.months / time_unit_length(unit).months);
    case UNIT_EPOCH:
        /* A year counts as 365.25 days, which is 126 hours more than its twelve months. */
        return seconds_from(interval_span(interval) +
                            (WideInteger)(interval.months / 12) * 126 * MICROSECONDS_PER_HOUR);
    default:
        raise_bad_unit(call, true);
    }
}

static Decimal field_of(const FunctionCall *call)
{
    TimeUnit unit = unit_of(call);
    TypeId type = call_argument_type(call, 1);
    if (type == TYPE_INTERVAL) {
        return interval_field(call, interval_from_value(call->arguments[1]), unit);
    }
    int64_t moment = call->arguments[1].integer;
    int64_t date = type == TYPE_DATE ? moment : date_from_timestamp(moment);
    if (!date_is_finite(date)) {
        error_unsupported(call->backend, "extracting a field from infinity");
    }
    if (unit == UNIT_EPOCH && type != TYPE_DATE) {
        return seconds_from((WideInteger)moment - UNIX_EPOCH_DATE * MICROSECONDS_PER_DAY);
    }
    if (unit >= UNIT_DAY) {
        return decimal_from_integer(date_field(date, unit));
    }
    if (type == TYPE_DATE) {
        raise_bad_unit(call, true);
    }
    return time_field(timestamp_time_of_day(moment), unit);
}

static Value extract(const FunctionCall *call)
{
    return decimal_to_value(call->arena, field_of(call));
}

static Value date_part(const FunctionCall *call)
{
    const char *text = type_to_string(call->backend, call->arena, TYPE_NUMERIC, extract(call));
    return type_read_text(call->backend, call->arena, type_plain(TYPE_FLOAT8), text, strlen(text));
}

static int64_t first_date_of_period(int64_t date, TimeUnit unit)
{
    if (unit <= UNIT_WEEK) {
        return unit == UNIT_WEEK ? date - days_since_monday(date) : date;
    }
    CalendarDay day = calendar_from_date(date);
    int64_t months = day.year * 12 + day.month - 1;
    int64_t origin = unit >= UNIT_CENTURY ? 12 : 0; /* The 21st century starts in 2001. */
    months -= floor_remainder(months - origin, time_unit_length(unit).months);
    return calendar_to_date((CalendarDay){0, months + 1, 1});
}

static Value date_trunc(const FunctionCall *call)
{
    TimeUnit unit = unit_of(call);
    if (unit >= UNIT_EPOCH) {
        raise_bad_unit(call, false);
    }
    int64_t timestamp = call->arguments[1].integer;
    if (!timestamp_is_finite(timestamp)) {
        return call->arguments[1];
    }
    if (unit < UNIT_DAY) {
        int64_t length = time_unit_length(unit).microseconds;
        return value_from_integer(timestamp - floor_remainder(timestamp, length));
    }
    WideInteger date = first_date_of_period(timestamp_date(timestamp), unit);
    return value_from_integer(timestamp_checked(call->backend, date * MICROSECONDS_PER_DAY));
}

static Value truncate_interval(const FunctionCall *call)
{
    TimeUnit unit = unit_of(call);
    if (unit >= UNIT_EPOCH || unit == UNIT_WEEK) {
        raise_bad_unit(call, unit == UNIT_WEEK);
    }
    Interval interval = interval_from_value(call->arguments[1]);
    Interval length = time_unit_length(unit);
    interval.microseconds -=
        unit < UNIT_DAY ? interval.microseconds % length.microseconds : interval.microseconds;
    if (unit > UNIT_DAY) {
        interval.days = 0;
        interval.months -= interval.months % length.months;
    }
    return interval_to_value(call->arena, interval);
}

static Value date_bin(const FunctionCall *call)
{
    Interval stride = interval_from_value(call->arguments[0]);
    int64_t timestamp = call->arguments[1].integer;
    int64_t origin = call->arguments[2].integer;
    if (!timestamp_is_finite(timestamp)) {
        return call->arguments[1];
    }
    if (stride.months != 0) {
        error_raise(call->backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "timestamps cannot be binned into intervals containing months or years");
    }
    WideInteger length = interval_span(stride);
    if (length <= 0 || !timestamp_is_finite(origin)) {
        error_raise(call->backend, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                    length <= 0 ? "stride must be greater than zero" : "origin out of range");
    }
    WideInteger excess = (((WideInteger)timestamp - origin) % length + length) % length;
    return value_from_integer(timestamp_checked(call->backend, timestamp - excess));
}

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
    int64_t number = imaxabs(whole_field(timestamp, pattern->unit));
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

static bool read_field(const FormatReader *reader, const char **cursor, int64_t *number)
{
    const Pattern *pattern = reader->pattern;
    TimeUnit unit = pattern->unit;
    if (pattern->kind == PATTERN_NAME && unit == UNIT_MONTH) {
        return calendar_scan_month(cursor, pattern->width, number);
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
    {"extract", TYPE_NUMERIC, {TYPE_TEXT, TYPE_DATE}, .call = extract},
    {"extract", TYPE_NUMERIC, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = extract},
    {"extract", TYPE_NUMERIC, {TYPE_TEXT, TYPE_INTERVAL}, .call = extract},
    {"date_part", TYPE_FLOAT8, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = date_part},
    {"date_part", TYPE_FLOAT8, {TYPE_TEXT, TYPE_INTERVAL}, .call = date_part},
    {"date_trunc", TYPE_TIMESTAMP, {TYPE_TEXT, TYPE_TIMESTAMP}, .call = date_trunc},
    {"date_trunc", TYPE_TIMESTAMPTZ, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = date_trunc},
    {"date_trunc", TYPE_INTERVAL, {TYPE_TEXT, TYPE_INTERVAL}, .call = truncate_interval},
    {"date_bin", TYPE_TIMESTAMP, {TYPE_INTERVAL, TYPE_TIMESTAMP, TYPE_TIMESTAMP}, .call = date_bin},
    {"date_bin",
     TYPE_TIMESTAMPTZ,
     {TYPE_INTERVAL, TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ},
     .call = date_bin},
    {"to_char", TYPE_TEXT, {TYPE_TIMESTAMPTZ, TYPE_TEXT}, .call = to_char},
    {"to_date", TYPE_DATE, {TYPE_TEXT, TYPE_TEXT}, .call = to_date},
    {"to_timestamp", TYPE_TIMESTAMPTZ, {TYPE_TEXT, TYPE_TEXT}, .call = to_timestamp},
    {"to_char", .arguments = {TYPE_INTERVAL, TYPE_TEXT}},
};

const FunctionSet datetime_field_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
