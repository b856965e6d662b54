/* number_format_functions.c: to_char of a whole number. In PostgreSQL: formatting.c. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/decimal.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

static const char *rounded_text(const FunctionCall *call)
{
    Value number = call->arguments[0];
    TypeId type = call_argument_type(call, 0);
    if (type == TYPE_NUMERIC) {
        Decimal whole =
            decimal_round(call->backend, decimal_from_value(number), 0, ROUND_TO_NEAREST);
        number = decimal_to_value(call->arena, whole);
    }
    return type_to_string(call->backend, call->arena, type, number);
}

/* A 9 is a digit or a blank, and from the first 0 on there are no blanks. FM leaves them out. */
static Value format_number(const FunctionCall *call)
{
    const char *format = value_to_string(call->arena, call->arguments[1]);
    bool is_unpadded = strncmp(format, "FM", 2) == 0 || strncmp(format, "fm", 2) == 0;
    format += is_unpadded ? 2 : 0;
    if (!ascii_is_digit(format[0]) || format[strspn(format, "09,")] != '\0') {
        error_unsupported(call->backend, "a number pattern other than FM, 0, 9 and commas");
    }
    int places = 0;
    for (const char *next = format; *next != '\0'; next++) {
        places += *next != ',';
    }

    const char *digits = rounded_text(call);
    const char *blank = is_unpadded ? "" : " ";
    const char *sign = scan_character(&digits, '-') ? "-" : blank;
    int spare = places - (int)strlen(digits);
    bool overflows = spare < 0;
    bool has_started = false;
    TextBuffer output = text_buffer(call->arena);
    for (; *format != '\0'; format++) {
        if (!has_started && *format != ',' && (spare <= 0 || *format == '0')) {
            text_buffer_append(&output, sign);
            has_started = true;
        }
        if (!has_started) {
            text_buffer_append(&output, blank);
        } else if (*format == ',' || overflows) {
            text_buffer_append_character(&output, *format == ',' ? ',' : '#');
        } else {
            text_buffer_append_character(&output, spare > 0 ? '0' : *digits++);
        }
        spare -= *format != ',';
    }
    return text_from_buffer(&output);
}

#define FORMATS .call = format_number, .volatility = VOLATILITY_STABLE

static const Function FUNCTIONS[] = {
    {"to_char", TYPE_TEXT, {TYPE_INT2, TYPE_TEXT}, FORMATS},
    {"to_char", TYPE_TEXT, {TYPE_INT4, TYPE_TEXT}, FORMATS},
    {"to_char", TYPE_TEXT, {TYPE_INT8, TYPE_TEXT}, FORMATS},
    {"to_char", TYPE_TEXT, {TYPE_NUMERIC, TYPE_TEXT}, FORMATS},
};

const FunctionSet number_format_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
