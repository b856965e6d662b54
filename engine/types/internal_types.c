/* internal_types.c: void and pg_node_tree, for output only. In PostgreSQL: pseudotypes.c. */
#include "engine/types/hash.h"
#include "engine/types/methods.h"
#include "engine/types/text.h"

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
    .compare = text_compare,
    .hash = hash_flat_value,
};
