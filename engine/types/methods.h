/* methods.h: what each type's file supplies to the table in type.c. */
#pragma once

#include "engine/base/backend.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

/* A value on its way in. As text it is valid UTF-8, ends in a zero byte, and may be borrowed. */
typedef struct Input {
    Backend *backend;
    Arena *arena;
    TypeId type;
    const char *bytes;
    size_t length;
} Input;

typedef struct Output {
    Backend *backend;
    TypeId type;
    TextBuffer *buffer;
} Output;

typedef struct TypeMethods {
    Value (*read_text)(const Input *input);
    void (*write_text)(const Output *output, Value value);

    /* NULL for a type whose wire form is its type_width bytes. Reading consumes the input. */
    Value (*read_binary)(Input *input);
    void (*write_binary)(const Output *output, Value value);

    Comparator compare;
    uint64_t (*hash)(Value value, uint64_t seed);

    /* NULL for a type without modifiers. */
    int32_t (*encode_modifier)(Backend *backend, TypeId id, const int *numbers, int count);
    const char *(*format)(Arena *arena, Type type);
    Value (*apply_modifier)(Backend *backend, Arena *arena, Type type, Value value,
                            bool is_explicit);
} TypeMethods;

extern const TypeMethods array_methods;
extern const TypeMethods boolean_methods;
extern const TypeMethods bytea_methods;
extern const TypeMethods date_methods;
extern const TypeMethods enum_methods;
extern const TypeMethods float_methods;
extern const TypeMethods integer_methods;
extern const TypeMethods interval_methods;
extern const TypeMethods json_methods;
extern const TypeMethods jsonb_methods;
extern const TypeMethods letter_methods;
extern const TypeMethods node_tree_methods;
extern const TypeMethods numeric_methods;
extern const TypeMethods object_name_methods;
extern const TypeMethods oid_methods;
extern const TypeMethods padded_text_methods;
extern const TypeMethods real_methods;
extern const TypeMethods text_methods;
extern const TypeMethods tid_methods;
extern const TypeMethods timestamp_methods;
extern const TypeMethods uuid_methods;
extern const TypeMethods varchar_methods;
extern const TypeMethods void_methods;

/* PostgreSQL adds this to the lengths and precisions in its modifiers. */
enum {
    MODIFIER_OFFSET = 4
};

/* Raises 22P02. */
_Noreturn void input_raise_syntax_error(const Input *input);

/* These take from the front of binary input, or raise 22P03. Integers are signed and big-endian. */
const char *input_take_bytes(Input *input, size_t length);
int64_t input_take_integer(Input *input, int width);
void output_integer(const Output *output, int64_t integer, int width);

/* The read_binary of a type that is sent as its text. */
Value input_take_as_text(Input *input);

/* The write_binary, and for text the write_text, of a type that is sent as it is kept. */
void output_bytes(const Output *output, Value value);
void output_hexadecimal(const Output *output, Value value);

#define THREE_WAY_COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* For a date, a timestamp or a timestamptz. */
Value datetime_read(const Input *input);
Value interval_read(const Input *input);

/* Of a value's flat bytes, and of its `integer`. Equal numbers hash alike whatever their width. */
uint64_t hash_flat_value(Value value, uint64_t seed);
uint64_t hash_integer_value(Value value, uint64_t seed);

/* The `compare` and `hash` of most types. */
#define ORDERED_AS_INTEGER .compare = type_compare_integers, .hash = hash_integer_value
#define ORDERED_AS_BYTES .compare = text_compare, .hash = hash_flat_value
