/* coerce.h: what the builder's files share. */
#pragma once

#include "engine/expression/builder.h"

/*
 * The better of two types as the common type of both, where `first` wins a tie and TYPE_UNKNOWN
 * always loses. TYPE_INVALID if their categories differ. The cast to it may still not exist.
 */
TypeId coerce_common_type(TypeId first, TypeId second);

/* An implicit cast to the type without a modifier. */
const Expression *coerce_implicitly(const Builder *builder, const Expression *source, TypeId type);

/* Raises 42883. `left` is TYPE_INVALID for a prefix operator. */
_Noreturn void coerce_raise_no_operator(const Builder *builder, TypeId left, const char *symbol,
                                        TypeId right, int location);
