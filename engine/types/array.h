/* array.h: one-dimensional arrays, packed into the flat bytes of one value. */
#pragma once

#include "engine/types/type.h"

Value array_build(Arena *arena, TypeId element_type, const Value *elements, int count);
int array_length(Value array);

/* Counts from 0 and takes constant time. The element borrows the array's bytes. */
Value array_element(Value array, int position);
