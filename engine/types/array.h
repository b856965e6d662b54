/* array.h: one-dimensional arrays, packed into the flat bytes of one value. */
#pragma once

#include "engine/types/type.h"

Value array_build(Arena *arena, TypeId element_type, const Value *elements, int count);
int array_length(Value array);

/* Counts from 0 and takes constant time. The element borrows the array's bytes. */
Value array_element(Value array, int position);

/* NULL is equal to itself, and comes after everything else. */
int array_compare_elements(Comparator compare, Value left, Value right);

/* Collects elements when their number is not known beforehand. Start with the arena set. */
typedef struct ArrayBuilder {
    Arena *arena;
    Value *elements;
    int count;
    int capacity;
} ArrayBuilder;

/* Both borrow the bytes. */
void array_builder_add(ArrayBuilder *builder, Value element);
void array_builder_add_all(ArrayBuilder *builder, Value array);

Value array_builder_finish(const ArrayBuilder *builder, TypeId element_type);
