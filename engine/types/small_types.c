/* small_types.c: boolean, the enums, and void and pg_node_tree, which are for output only. */
#include "engine/types/methods.h"

#include <strings.h>

static const struct {
    const char *word;
    size_t shortest_prefix;
    bool truth;
} SPELLINGS[] = {
    {"true", 1, true}, {"false", 1, false}, {"yes", 1, true}, {"no", 1, false},
    {"on", 2, true},   {"off", 2, false},   {"1", 1, true},   {"0", 1, false},
};

static Value read_boolean(const Input *input)
{
    const char *start = input->bytes;
    scan_spaces(&start);
    size_t length = strlen(start);
    while (length > 0 && ascii_is_space(start[length - 1])) {
        length--;
    }
    for (int i = 0; i < ARRAY_LENGTH(SPELLINGS); i++) {
        if (length >= SPELLINGS[i].shortest_prefix &&
            strncasecmp(start, SPELLINGS[i].word, length) == 0) {
            return value_from_boolean(SPELLINGS[i].truth);
        }
    }
    input_raise_syntax_error(input);
}

static void write_boolean(const Output *output, Value value)
{
    text_buffer_append_character(output->buffer, value.integer != 0 ? 't' : 'f');
}

static Value read_binary_boolean(Input *input)
{
    return value_from_boolean(input_take_integer(input, 1) != 0);
}

const TypeMethods boolean_methods = {
    .read_text = read_boolean,
    .write_text = write_boolean,
    .read_binary = read_binary_boolean,
    ORDERED_AS_INTEGER,
};

/* An enum's value is its label's position, so that only its text needs the catalog. */
static Value read_enum(const Input *input)
{
    Backend *backend = input->backend;
    Value position = backend->engine->enum_labels->find(backend, input->type, input->bytes);
    if (position.is_null) {
        error_raise(backend, SQLSTATE_INVALID_TEXT_REPRESENTATION,
                    "invalid input value for enum %s: \"%s\"", type_describe(backend, input->type),
                    input->bytes);
    }
    return position;
}

static void write_enum(const Output *output, Value value)
{
    const EnumLabels *labels = output->backend->engine->enum_labels;
    text_buffer_append(output->buffer, labels->name(output->backend, output->type, value.integer));
}

const TypeMethods enum_methods = {
    .read_text = read_enum,
    .write_text = write_enum,
    .read_binary = input_take_as_text,
    .write_binary = write_enum,
    ORDERED_AS_INTEGER,
};

static Value refuse_text(const Input *input)
{
    error_raise(input->backend, SQLSTATE_FEATURE_NOT_SUPPORTED, "cannot accept a value of type %s",
                type_name(input->type));
}

static Value refuse_binary(Input *input)
{
    return refuse_text(input);
}

static void write_nothing(const Output *output UNUSED, Value value UNUSED)
{
}

const TypeMethods void_methods = {
    .read_text = refuse_text,
    .write_text = write_nothing,
    .read_binary = refuse_binary,
    .write_binary = write_nothing,
    .hash = hash_flat_value,
};

const TypeMethods node_tree_methods = {
    .read_text = refuse_text,
    .write_text = output_hexadecimal,
    .read_binary = refuse_binary,
    .write_binary = output_hexadecimal,
    ORDERED_AS_BYTES,
};
