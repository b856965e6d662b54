/* boolean.c: the type boolean. In PostgreSQL: bool.c. */
#include "engine/types/hash.h"
#include "engine/types/methods.h"
#include "engine/types/scan.h"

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
    .compare = type_compare_integers,
    .hash = hash_integer_value,
};
