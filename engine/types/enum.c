/*
 * enum.c: what all enum types share. A value is its label's position, so that it is compared and
 * hashed as an integer is, and only text needs the catalog. In PostgreSQL: enum.c.
 */
#include "engine/types/hash.h"
#include "engine/types/methods.h"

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
    .compare = type_compare_integers,
    .hash = hash_integer_value,
};
