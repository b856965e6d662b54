/* integer.c: the integers, oid, regclass and its kin. In PostgreSQL: int.c and regproc.c. */
#include "engine/types/integer.h"

#include "engine/types/methods.h"

void integer_raise_out_of_range(Backend *backend, TypeId type)
{
    error_raise(backend, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "%s out of range", type_name(type));
}

void integer_check_divisor(Backend *backend, bool is_zero)
{
    if (is_zero) {
        error_raise(backend, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
    }
}

_Noreturn static void raise_input_out_of_range(const Input *input)
{
    error_raise(input->backend, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                "value \"%s\" is out of range for type %s", input->bytes, type_name(input->type));
}

/* Takes any prefix 0x, 0o or 0b. */
static int scan_base(const char **cursor)
{
    static const int BASES[UINT8_MAX + 1] = {['x'] = 16, ['o'] = 8, ['b'] = 2};
    int base = **cursor == '0' ? BASES[(uint8_t)ascii_to_lower((*cursor)[1])] : 0;
    *cursor += base == 0 ? 0 : 2;
    return base == 0 ? 10 : base;
}

static bool is_digit_in_base(char character, int base)
{
    int digit = ascii_digit_value(character);
    return digit >= 0 && digit < base;
}

/* Nearly every number is a few decimal digits and nothing else, which cannot overflow. */
static bool read_plain_digits(const char *text, int64_t *number)
{
    const int most_digits = 18;
    int64_t sum = 0;
    int count = 0;
    for (; count < most_digits && text[count] >= '0' && text[count] <= '9'; count++) {
        sum = sum * 10 + (text[count] - '0');
    }
    *number = sum;
    return count > 0 && text[count] == '\0';
}

OUT_OF_LINE static WideInteger read_number(const Input *input)
{
    const char *cursor = input->bytes;
    scan_spaces(&cursor);
    bool is_negative = scan_sign(&cursor);
    int base = scan_base(&cursor);
    WideInteger magnitude = 0;
    do {
        if (!is_digit_in_base(*cursor, base)) {
            input_raise_syntax_error(input);
        }
        magnitude = magnitude * base + ascii_digit_value(*cursor++);
        if (magnitude > UINT64_MAX) {
            raise_input_out_of_range(input);
        }
    } while (scan_character(&cursor, '_') || is_digit_in_base(*cursor, base));
    if (!scan_is_finished(cursor)) {
        input_raise_syntax_error(input);
    }
    return is_negative ? -magnitude : magnitude;
}

static Value read_integer(const Input *input)
{
    int64_t plain;
    WideInteger number = read_plain_digits(input->bytes, &plain) ? plain : read_number(input);
    if (!integer_fits(input->type, number)) {
        raise_input_out_of_range(input);
    }
    return value_from_integer((int64_t)number);
}

static void write_integer(const Output *output, Value value)
{
    char digits[sizeof "-9223372036854775808"];
    char *end = digits + sizeof digits;
    char *start = integer_write_before(end, value.integer);
    text_buffer_append_bytes(output->buffer, start, end - start);
}

const TypeMethods integer_methods = {
    .read_text = read_integer,
    .write_text = write_integer,
    ORDERED_AS_INTEGER,
};

static Value read_oid(const Input *input)
{
    WideInteger number = read_number(input);
    if (number < INT32_MIN || number > UINT32_MAX) {
        raise_input_out_of_range(input);
    }
    return value_from_integer((Oid)number);
}

static Value read_binary_oid(Input *input)
{
    return value_from_integer((Oid)input_take_integer(input, sizeof(Oid)));
}

const TypeMethods oid_methods = {
    .read_text = read_oid,
    .write_text = write_integer,
    .read_binary = read_binary_oid,
    ORDERED_AS_INTEGER,
};

static const ObjectNames *names_of(const Backend *backend, TypeId type)
{
    const Engine *engine = backend->engine;
    if (type == TYPE_REGCLASS) {
        return engine->relation_names;
    }
    return type == TYPE_REGTYPE ? engine->type_names : engine->schema_names;
}

static Value read_object_name(const Input *input)
{
    if (strcmp(input->bytes, "-") == 0) {
        return value_from_integer(INVALID_OID);
    }
    if (input->length > 0 && strspn(input->bytes, "0123456789") == input->length) {
        return read_oid(input);
    }
    const ObjectNames *names = names_of(input->backend, input->type);
    return value_from_integer(names->find(input->backend, input->bytes));
}

static void write_object_name(const Output *output, Value value)
{
    const ObjectNames *names = names_of(output->backend, output->type);
    Oid object = (Oid)value.integer;
    const char *name = "-";
    if (object != INVALID_OID) {
        name = names->describe(output->backend, output->buffer->arena, object);
    }
    if (name == NULL) {
        write_integer(output, value);
    } else {
        text_buffer_append(output->buffer, name);
    }
}

const TypeMethods object_name_methods = {
    .read_text = read_object_name,
    .write_text = write_object_name,
    .read_binary = read_binary_oid,
    ORDERED_AS_INTEGER,
};
